"""Workers' threads and memory as Dask resources, which its scheduler then shares out among tasks."""

from typing import Any

import distributed

THREADS, MEMORY = "syntactic-w2v-threads", "syntactic-w2v-memory"
_USABLE = 0.8  # Past this share of its limit, Dask pauses a worker.


def usable_memory(limit: int | None) -> float:
    return _USABLE * limit if limit else 2.0**62


class Declaration(distributed.WorkerPlugin):  # type: ignore[misc]
    """Declares them on every worker, present or to come, so that none needs `--resources`."""

    name = "syntactic-w2v-resources"
    idempotent = True

    async def setup(self, worker: Any) -> None:
        memory = usable_memory(worker.memory_manager.memory_limit)
        await worker.set_resources(**{THREADS: worker.state.nthreads, MEMORY: memory})
