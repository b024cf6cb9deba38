"""Workers' threads and memory as Dask resources, which its scheduler then shares out among tasks."""

from typing import Any

THREADS, MEMORY = "syntactic-w2v-threads", "syntactic-w2v-memory"
USABLE = 0.8  # Past this share of its memory limit, Dask pauses a worker.


def declare_resources(client: Any) -> None:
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
