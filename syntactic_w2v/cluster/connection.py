"""From what the user names to a Dask client."""

import logging
from contextlib import ExitStack
from typing import Any

from ..extras import import_extra
from ..tasks import thread_count

_LOOPBACK = "127.0.0.1"


def connect(scheduler: Any, workers: int | None, stack: ExitStack) -> Any:
    """A client of `scheduler`. Whatever has to be started for it ends with `stack`."""
    import_extra("dask", "dask")
    distributed = import_extra("distributed", "dask")
    if isinstance(scheduler, str) and scheduler.lower() == "local":
        scheduler = stack.enter_context(
            distributed.LocalCluster(
                n_workers=thread_count(workers),
                threads_per_worker=1,
                host=_LOOPBACK,
                dashboard_address=f"{_LOOPBACK}:0",
                worker_dashboard_address=f"{_LOOPBACK}:0",
                silence_logs=logging.ERROR,
            )
        )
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
