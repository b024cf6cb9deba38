"""The executor."""

import pickle
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack
from functools import partial
from typing import Any, TypeVar

from ..tasks import Cluster, Needs
from .connection import connect

R = TypeVar("R")


class DaskExecutor(Cluster):
    """A Dask cluster, to pass as `executor=`. Use it in a `with` block, or call `shutdown`."""

    def __init__(self, scheduler: Any = "local", *, workers: int | None = None) -> None:
        with ExitStack() as stack:
            self.client = connect(scheduler, workers, stack)
            self._stack = stack.pop_all()

    def submit(self, fn: Callable[..., R], /, *args: Any, **kwargs: Any) -> Future[R]:
        return self._submit(partial(fn, *args, **kwargs))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._stack.close()

    def on_every_worker(self, check: Callable[[], object]) -> None:
        self.client.run(check)

    def worker_threads(self) -> int:
        return min(worker["nthreads"] for worker in self._workers())

    def submit_needing(self, needs: Needs, call: Callable[[], R]) -> Future[R]:
        from .resources import MEMORY, THREADS, Declaration

        self.client.register_plugin(Declaration())
        return self._submit(call, resources={THREADS: needs.threads, MEMORY: needs.memory})

    def _workers(self) -> list[dict[str, Any]]:
        self.client.wait_for_workers(1)
        return list(self.client.scheduler_info(n_workers=-1)["workers"].values())

    def _submit(self, call: Callable[[], R], **options: Any) -> Future[R]:
        import cloudpickle

        return self.client.get_executor(pure=False, **options).submit(task, cloudpickle.dumps(call))


def task(pickled: bytes) -> Any:
    return pickle.loads(pickled)()
