"""From what the user names to a Dask client."""

import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from ..extras import import_extra
from ..tasks import thread_count

_LOOPBACK = "127.0.0.1"
_LOCAL_SETTINGS = {
    # Workers hold no data that Dask could spill, so one that it paused would never go on.
    "distributed.worker.memory.pause": False,
    "distributed.worker.memory.spill": False,
    "distributed.worker.memory.target": False,
    # Dask's own value makes every large NumPy temporary a fresh mapping.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
}


def is_local(scheduler: Any) -> bool:
    return isinstance(scheduler, str) and scheduler.lower() == "local"


def connect(scheduler: Any, workers: int | None, stack: ExitStack) -> Any:
    """A client of `scheduler`. Whatever has to be started for it ends with `stack`."""
    dask, distributed = import_extra("dask", "dask"), import_extra("distributed", "dask")
    if is_local(scheduler):
        count = thread_count(workers)
        with dask.config.set(_LOCAL_SETTINGS), _environment_kept(), _naming_the_guard():
            cluster = distributed.LocalCluster(
                n_workers=count,
                threads_per_worker=1,
                memory_limit=distributed.system.MEMORY_LIMIT // count,
                host=_LOOPBACK,
                dashboard_address=f"{_LOOPBACK}:0",
                worker_dashboard_address=f"{_LOOPBACK}:0",
                silence_logs=logging.CRITICAL,  # A task's error is raised, and need not be logged too.
            )
        scheduler = stack.enter_context(cluster)
    elif workers is not None:
        raise ValueError("workers is the size of a 'local' cluster. Any other has its own, so leave it out.")
    if isinstance(scheduler, distributed.Client):
        return scheduler
    if not isinstance(scheduler, str | distributed.deploy.Cluster):
        raise TypeError(
            f"scheduler must be 'local', an address, or a Dask client or cluster; got {scheduler!r:.80}."
        )
    try:
        # As the default client, it would also take over the user's own Dask arrays and frames.
        return stack.enter_context(distributed.Client(scheduler, set_as_default=False))
    except (OSError, ValueError) as error:
        raise ConnectionError(
            f"Cannot reach a Dask scheduler at {scheduler!r} ({error}). Give the address that `dask scheduler` "
            "printed, such as tcp://host:8786, or 'local'."
        ) from error


@contextmanager
def _naming_the_guard() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise RuntimeError(
            f"The local workers did not start ({error}). Each imports your script, so put the script's work under "
            '`if __name__ == "__main__":`. A notebook needs no such guard.'
        ) from error


@contextmanager
def _environment_kept() -> Iterator[None]:
    """Dask sets variables such as OMP_NUM_THREADS=1 in this process, for its workers to inherit."""
    before = dict(os.environ)
    try:
        yield
    finally:
        for name in os.environ.keys() - before.keys():
            del os.environ[name]
        os.environ.update(before)
