"""Work spread over threads or an executor. Every stage that takes `executor=` goes through `run_tasks`."""

import hashlib
import os
import pickle
import secrets
import signal
import socket
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Generator, Iterable
from concurrent.futures import (
    FIRST_COMPLETED,
    FIRST_EXCEPTION,
    CancelledError,
    Executor,
    Future,
    ThreadPoolExecutor,
    wait,
)
from contextlib import closing, suppress
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from .arguments import whole_number
from .release import check_release, release
from .storage import system

T = TypeVar("T")
R = TypeVar("R")

_AHEAD = 256  # An executor does not say how many workers it has.
_WAKE_SECONDS = 0.1  # On Windows, Ctrl-C does not end a wait, and is noticed only after it.
_is_wanted: ContextVar[Callable[[], bool]] = ContextVar("is_wanted", default=lambda: True)
_is_sending: ContextVar[bool] = ContextVar("is_sending", default=False)


class Needs(NamedTuple):
    """What a task keeps for itself on a worker: threads, and memory in bytes."""

    threads: int = 1
    memory: int = 0


class Cluster(Executor, ABC):
    """An executor that knows its workers."""

    @abstractmethod
    def on_every_worker(self, check: Callable[[], object]) -> None:
        """Call `check` once on each worker, and raise what it raises."""

    @abstractmethod
    def worker_threads(self) -> int:
        """The threads of the worker that has the fewest."""

    @abstractmethod
    def submit_needing(self, needs: Needs, call: Callable[[], R]) -> Future[R]:
        """Run `call` on a worker once it has that much free."""


def thread_count(workers: int | None) -> int:
    """`workers`, or by default the cores that this process may use, by its affinity and its container's quota."""
    if workers is not None:
        return whole_number("workers", workers, 1)
    import loky

    return loky.cpu_count()


def threads_per_task(executor: Executor, wanted: int | None) -> int:
    """`wanted`, as far as a worker has them. By default a whole worker, or 1 if its size is unknown."""
    if not isinstance(executor, Cluster):
        return wanted or 1
    most = executor.worker_threads()
    return min(wanted or most, most)


def check_wanted() -> None:
    """For a long task to call now and then. Raises if its caller has stopped, by an error or Ctrl-C."""
    if not _is_wanted.get()():
        raise CancelledError


def is_sending() -> bool:
    """Whether what is being pickled goes to an executor's workers, and so will outlive its pickle."""
    return _is_sending.get()


def result_of(future: Future[R]) -> R:
    """`future.result()`, in a wait that Ctrl-C ends on every system."""
    while not future.done():
        with suppress(TimeoutError):
            future.exception(_WAKE_SECONDS)
    return future.result()


def wait_for(futures: Collection[Future[R]], until: str) -> set[Future[R]]:
    """The done futures of `concurrent.futures.wait`, in a wait that Ctrl-C ends on every system."""
    while True:
        done, pending = wait(futures, _WAKE_SECONDS, until)
        has_failed = until == FIRST_EXCEPTION and any(
            not each.cancelled() and each.exception() for each in done
        )
        if not pending or has_failed or (done and until == FIRST_COMPLETED):
            return done


def follow_parent(parent: int) -> None:
    """In a worker process: leave Ctrl-C to `parent`, which stops its workers, and end if that is killed."""

    def watch() -> None:
        if system.WINDOWS:  # There, a process keeps the id of its parent after that has died.
            import psutil

            with suppress(psutil.NoSuchProcess):
                psutil.Process(parent).wait()
        else:
            while os.getppid() == parent:
                time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def in_threads(function: Callable[[T], R], items: Iterable[T], workers: int) -> Generator[R, None, None]:
    """Like `map`, but reading at most `workers` + 1 items ahead."""
    with closing(run_tasks(function, items, workers=workers)) as results:
        yield from (result for _, result in results)


def run_tasks(
    function: Callable[[T], R],
    items: Iterable[T],
    *,
    workers: int = 1,
    executor: Executor | None = None,
    folder: Path | None = None,
    needs: Callable[[T], Needs] | None = None,
    ahead: int | None = None,
    ordered: bool = True,
) -> Generator[tuple[T, R], None, None]:
    """Each item with its `function(item)`. The first error, or closing this, stops the other tasks.

    On an executor a task may run twice, so it should write atomically and return a path.

    Args:
        workers: The threads to use if there is no executor. One means the caller's own, unless `ahead`
            is given.
        folder: With an executor, an existing folder that its workers must see. `function` reaches them
            through it, so it may be large, or defined in a notebook. Items should be small.
        needs: What an item's task takes of a worker. Only a `Cluster` can honour it.
        ahead: The most tasks in flight.
        ordered: Whether to keep the items' order, or to give each as it finishes.
    """
    if executor is not None:
        assert folder is not None
        yield from _on_executor(function, items, executor, folder, needs, ahead or _AHEAD, ordered)
    elif workers == 1 and ahead is None:
        yield from ((item, function(item)) for item in items)
    else:
        stopped, outer = threading.Event(), _is_wanted.get()
        task = partial(_while, lambda: not stopped.is_set() and outer(), function)
        with ThreadPoolExecutor(workers) as pool:
            try:
                yield from _results(partial(pool.submit, task), items, ahead or workers + 1, ordered)
            finally:
                stopped.set()


@dataclass(frozen=True)
class _Ticket:
    """Names a file that holds the tasks' function for as long as they are wanted."""

    path: Path
    checksum: str
    release: str

    def check(self) -> None:
        check_release(self.release)
        worker, folder = f"The worker on {socket.gethostname()}", self.path.parent
        if not os.path.exists(self.path):
            raise FileNotFoundError(
                f"{worker} cannot see {folder}. Keep the corpus and the output in a folder that all workers "
                "share, under the same path."
            )
        if not os.access(folder, os.W_OK):
            raise PermissionError(f"{worker} cannot write to {folder}. Run it as a user who can.")

    def run(self, item: Any) -> Any:
        self.check()
        content = self.path.read_bytes()
        if hashlib.sha256(content).hexdigest() != self.checksum:  # Unpickle only what this run wrote.
            raise OSError(f"{self.path} changed while the workers were using it. Repeat the call.")
        try:
            function = pickle.loads(content)
        except ModuleNotFoundError as error:
            raise ModuleNotFoundError(
                f"The worker on {socket.gethostname()} cannot import {error.name}. Install it there, or move "
                "your functions from it into the script or notebook, whose own are sent to the workers.",
                name=error.name,
            ) from error
        del content
        return _while(self.path.exists, function, item)


def _on_executor(
    function: Callable[[T], R],
    items: Iterable[T],
    executor: Executor,
    folder: Path,
    needs: Callable[[T], Needs] | None,
    ahead: int,
    ordered: bool,
) -> Generator[tuple[T, R], None, None]:
    import cloudpickle

    if not isinstance(executor, Executor):
        raise TypeError(
            f"executor must be a concurrent.futures.Executor; got {executor!r:.80}. For a Dask client, cluster "
            "or address, pass syntactic_w2v.cluster.DaskExecutor(...) of it."
        )
    sending = copy_context()
    sending.run(_is_sending.set, True)
    content = sending.run(cloudpickle.dumps, function)
    path = folder.absolute() / f".tasks-{secrets.token_hex(8)}"
    ticket = _Ticket(path, hashlib.sha256(content).hexdigest(), release())

    def submit(item: T) -> Future[R]:
        if needs is not None and isinstance(executor, Cluster):
            return executor.submit_needing(needs(item), partial(ticket.run, item))
        return executor.submit(partial(ticket.run, item))

    try:
        path.write_bytes(content)
        del content
        if isinstance(executor, Cluster):
            executor.on_every_worker(ticket.check)
        yield from _results(submit, items, ahead, ordered)
    finally:
        system.remove(path)


def _while(is_wanted: Callable[[], bool], function: Callable[[T], R], item: T) -> R:
    token = _is_wanted.set(is_wanted)
    try:
        return function(item)
    finally:
        _is_wanted.reset(token)


def _results(
    submit: Callable[[T], Future[R]], items: Iterable[T], ahead: int, ordered: bool
) -> Generator[tuple[T, R], None, None]:
    waiting: dict[Future[R], T] = {}

    def take() -> tuple[T, R]:
        future = next(iter(waiting if ordered else wait_for(waiting, FIRST_COMPLETED)))
        result = result_of(future)
        return waiting.pop(future), result

    try:
        for item in items:
            waiting[submit(item)] = item
            if len(waiting) >= ahead:
                yield take()
        while waiting:
            yield take()
    finally:
        for future in waiting:
            future.cancel()
