"""Dask's futures as the standard library's."""

import pickle
import socket
from collections.abc import Callable
from concurrent.futures import ALL_COMPLETED, CancelledError, Future, InvalidStateError
from contextlib import ExitStack, suppress
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

import cloudpickle

from ..errors import PerformanceWarning, warn
from ..release import release
from ..tasks import Cluster, Needs, result_of, wait_for
from .connection import connect

if TYPE_CHECKING:
    import distributed

R = TypeVar("R")

THREADS, MEMORY = "syntactic-w2v-threads", "syntactic-w2v-memory"
USABLE = 0.8  # Past this share of its memory limit, Dask pauses a worker.


class DaskExecutor(Cluster):
    """A Dask cluster, to pass as `executor=` to the functions that can spread their work over machines.

    Use it in a `with` block, or call `shutdown` when you have finished. Before any work starts, it checks
    that each worker has this release of the library and can see the folder that the work needs. It gives a
    worker only as many of a study's trainings at once as its threads and memory allow.

    Args:
        scheduler: "local" starts workers on this machine, which listen on 127.0.0.1 only. You may instead
            give a scheduler's address, or a Dask client or cluster, which is left running at the end.
        workers: For "local", the number of processes. Each has one thread and a share of the memory. By
            default there is one for each core.

    Attributes:
        client: Dask's `distributed.Client`.

    Examples:
        >>> from syntactic_w2v import Corpus
        >>> from syntactic_w2v.cluster import DaskExecutor
        >>> with DaskExecutor("local", workers=4) as executor:  # doctest: +SKIP
        ...     corpus = Corpus.from_conllu("wiki/", out="wiki.corpus", executor=executor)
    """

    def __init__(
        self,
        scheduler: "str | distributed.Client | distributed.deploy.Cluster" = "local",
        *,
        workers: int | None = None,
    ) -> None:
        with ExitStack() as stack:
            self.client = connect(scheduler, workers, stack)
            self._stack = stack.pop_all()
        self._unfinished: set[Future[Any]] = set()
        self._declared = self._closed = False

    def submit(self, fn: Callable[..., R], /, *args: Any, **kwargs: Any) -> Future[R]:
        """Call a function on one of the workers.

        Args:
            fn: The function.
            *args: Its positional arguments.
            **kwargs: Its keyword arguments.

        Returns:
            A `concurrent.futures.Future` for its result.
        """
        return self._submit(partial(fn, *args, **kwargs))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Stop the workers and the client, as far as this executor started them.

        Args:
            wait: Whether to wait for unfinished tasks first. Otherwise they are cancelled.
            cancel_futures: Whether to cancel unfinished tasks, even with `wait`.
        """
        self._closed = True
        with self._stack:
            if wait and not cancel_futures:
                wait_for(self._unfinished.copy(), ALL_COMPLETED)
            for future in self._unfinished.copy():
                future.cancel()

    def on_every_worker(self, check: Callable[[], object]) -> None:
        call = _version_checked(check)

        def failure() -> Exception | None:
            try:
                call()
            except Exception as error:
                return error
            return None

        self._workers()
        # What is ignored is a worker that has just died. One that joins later checks itself in its first task.
        for error in filter(None, self.client.run(failure, on_error="ignore").values()):
            raise error

    def worker_threads(self) -> int:
        return min(worker["nthreads"] for worker in self._workers())

    def submit_needing(self, needs: Needs, call: Callable[[], R]) -> Future[R]:
        # Dask would keep a task that fits no worker waiting for ever.
        limits = [worker["memory_limit"] for worker in self._workers() if worker["nthreads"] >= needs.threads]
        if not limits:
            raise ValueError(
                f"A task needs {needs.threads} threads, and no worker has that many. Lower workers=, or "
                "start the workers with more --nthreads."
            )
        if all(limits) and needs.memory > int(USABLE * max(limits)):
            raise ValueError(
                f"A task needs about {needs.memory / 1e9:.3g} GB, and no worker can give over "
                f"{USABLE * max(limits) / 1e9:.3g} GB ({USABLE:.0%} of its limit). Start fewer workers on each "
                "machine, or raise their --memory-limit."
            )
        if not self._declared:
            _declare_resources(self.client)
            self._declared = True
        return self._submit(call, resources={THREADS: needs.threads, MEMORY: int(needs.memory)})

    def _workers(self) -> list[dict[str, Any]]:
        self._check_open()
        while not (workers := self.client.scheduler_info(n_workers=-1)["workers"]):
            warn("The Dask cluster has no worker yet. Waiting for one.", PerformanceWarning)
            result_of(self.submit(int))  # An adaptive cluster starts a worker only for a task.
        return list(workers.values())

    def _check_open(self) -> None:
        if self._closed:
            raise RuntimeError("This DaskExecutor has been shut down. Make a new one.")
        if self.client.status != "running":
            raise ConnectionError(_LOST)

    def _submit(self, call: Callable[[], R], **options: Any) -> Future[R]:
        self._check_open()
        remote = self.client.submit(_version_checked(call), pure=False, **options)
        future: Future[R] = Future()
        self._unfinished.add(future)

        def forget(_: Future[R]) -> None:
            self._unfinished.discard(future)
            remote.release()  # Cancels it, or stops Dask making the result again if its worker dies.
            if future.cancelled():
                future.set_running_or_notify_cancel()  # Wakes those who wait for it.

        future.add_done_callback(forget)
        remote.add_done_callback(partial(_settle, future))
        return future


_LOST = "The Dask scheduler has stopped or cannot be reached. Start it, and run this again."


def _version_checked(call: Callable[[], R]) -> Callable[[], R]:
    """`call` as a closure, which is pickled by value and so runs where this package is missing or differs."""
    expected, pickled = release(), cloudpickle.dumps(call)

    def syntactic_w2v_task() -> Any:
        try:
            from syntactic_w2v.release import check_release
        except ImportError:
            raise ModuleNotFoundError(
                f"The worker on {socket.gethostname()} lacks syntactic-w2v {expected}, which the client has. "
                "Install one version everywhere, then restart the workers."
            ) from None
        check_release(expected)
        return pickle.loads(pickled)()

    return syntactic_w2v_task


def _declare_resources(client: Any) -> None:
    """Declare them on every worker, present or to come, so that none needs `--resources`."""
    import distributed

    # What is defined in here is pickled by value, so a scheduler does not need this package.
    def resources(threads: int, limit: int | None) -> dict[str, int]:
        return {THREADS: threads, MEMORY: int(USABLE * limit) if limit else 2**62}

    class OnWorker(distributed.WorkerPlugin):
        name, idempotent = "syntactic-w2v", True

        async def setup(self, worker: Any) -> None:
            await worker.set_resources(**resources(worker.state.nthreads, worker.memory_manager.memory_limit))

    class OnScheduler(distributed.SchedulerPlugin):
        """A task that no worker can take is looked at again when one joins, which is before its own plugins run."""

        name, idempotent = "syntactic-w2v", True

        def add_worker(self, scheduler: Any, worker: str) -> None:
            state = scheduler.workers[worker]
            scheduler.add_resources(worker, resources(state.nthreads, state.memory_limit))

    client.register_plugin(OnWorker())
    client.register_plugin(OnScheduler())


def _settle(future: Future[Any], remote: Any) -> None:
    if future.done():
        return
    with suppress(InvalidStateError):  # It was cancelled meanwhile.
        try:
            result = remote.result()
        except BaseException as error:
            future.set_exception(_explained(error))
        else:
            future.set_result(result)


def _explained(error: BaseException) -> BaseException:
    from distributed import KilledWorker

    explained: Exception
    if isinstance(error, KilledWorker):
        explained = ChildProcessError(
            "Every worker that tried one of the tasks died, perhaps for want of memory. Start fewer workers on "
            "each machine, or raise their --memory-limit, and run this again."
        )
    elif isinstance(error, CancelledError):
        explained = ConnectionError(_LOST)
    else:
        return error
    explained.__cause__ = error
    return explained
