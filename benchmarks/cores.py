"""What more cores could give, from a run on two, and what they do give: `python -m benchmarks.cores wikipedia.corpus`.

The main thread's own processor time is serial, and is added to the time of each pool of threads that it starts. A pool
takes at least its work divided by the cores, and at least the time for which its threads hold Python's lock. It also
takes at least its longest task or, in training, its critical path: the longest chain of cells that wait for each other,
where a cell is taken to cost its pairs and takers. The bound leaves out what threads cost each other in memory traffic
and in handing the lock over, so a real machine stays below it.
"""

import argparse
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from unittest.mock import patch

import numpy as np

from syntactic_w2v import Corpus, SyntacticWord2Vec, train_recipe
from syntactic_w2v.corpus import open_corpus
from syntactic_w2v.models.word2vec.cpu import backend

from .contenders import OURS
from .measure import compiled, report, timed

CORES = (16, 64)


def critical_path(costs: np.ndarray) -> float:
    """Of one chunk's grid, in which cell (i, i + r) waits for its row's and its column's cells of round r - 1."""
    rows, finished = np.arange(len(costs)), np.zeros(len(costs))
    for number in rows:
        finished = np.maximum(finished, np.roll(finished, -1)) + costs[rows, (rows + number) % len(costs)]
    return float(finished.max())


@dataclass
class Pool:
    """What one pool of threads did.

    Attributes:
        tasks: The processor seconds of each.
        ticks, locked_ticks: How often each task was looked at, and how often it then held Python's lock.
        grids: The costs of each chunk's cells, if the pool trained.
    """

    tasks: list[float] = field(default_factory=list)
    ticks: list[int] = field(default_factory=list)
    locked_ticks: list[int] = field(default_factory=list)
    grids: list[np.ndarray] = field(default_factory=list)

    @property
    def locked_seconds(self) -> float:
        return sum(self.tasks) * sum(self.locked_ticks) / max(sum(self.ticks), 1)

    def least_seconds(self, n_cores: int) -> float:
        work = sum(self.tasks)
        longest = work * share_on_path(self.grids) if self.grids else max(self.tasks, default=0)
        return max(work / n_cores, longest, self.locked_seconds)


def share_on_path(grids: list[np.ndarray]) -> float:
    return sum(map(critical_path, grids)) / sum(each.sum() for each in grids)


def train(corpus: Corpus, name: str, workers: int) -> object:
    if name.startswith("blend"):
        return train_recipe(corpus, workers=workers, recipe=name)
    return SyntacticWord2Vec(corpus, context=name, **OURS | {"workers": workers})


def bound(job: Callable[[], object]) -> dict[str, Any]:
    pools: dict[ThreadPoolExecutor, Pool] = defaultdict(Pool)
    own = threading.local()
    timer, chunk, submit = compiled("lock_ticks.c"), backend.Chunk, ThreadPoolExecutor.submit

    def watched_chunk(grid: Any, slices: list[Any], *more: Any) -> Any:
        costs = np.diff(sum(each.starts.astype(np.int64) for each in slices)).sum(axis=0)
        next(reversed(pools.values())).grids.append(costs.reshape(round(len(costs) ** 0.5), -1))
        return chunk(grid, slices, *more)

    def watched_task(pool: Pool, task: Callable[..., Any], *arguments: Any) -> Any:
        """A task is charged with all that its thread has done since the one before, such as fetching it."""
        result = task(*arguments)
        readings = time.thread_time(), timer.all_ticks(), timer.locked_ticks()
        before, own.readings = getattr(own, "readings", (0, 0, 0)), readings
        for column, now, then in zip(
            (pool.tasks, pool.ticks, pool.locked_ticks), readings, before, strict=True
        ):
            column.append(now - then)
        return result

    def watched_submit(executor: ThreadPoolExecutor, *call: Any) -> Future[Any]:
        return submit(executor, watched_task, pools[executor], *call)

    main, process = time.thread_time(), time.process_time()
    with (
        patch.object(backend, "Chunk", watched_chunk),
        patch.object(ThreadPoolExecutor, "submit", watched_submit),
    ):
        timer.start_ticking()
        _kept, seconds = timed(job)  # Freeing the model is no part of training it.
        timer.stop_ticking()
    serial, work = time.thread_time() - main, time.process_time() - process
    least = {n: serial + sum(pool.least_seconds(n) for pool in pools.values()) for n in CORES}
    return {
        "seconds on two cores": seconds,
        "processor seconds": work,
        "serial seconds": serial,
        "seconds under the lock in other threads": sum(pool.locked_seconds for pool in pools.values()),
        "cells over their critical path": 1
        / share_on_path([grid for pool in pools.values() for grid in pool.grids]),
        **{f"speed-up allowed on {n}": work / least[n] for n in CORES},
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument(
        "--jobs", nargs="+", default=["window", "deps", "blend-3"], help="contexts or recipes"
    )
    parser.add_argument(
        "--workers", nargs="*", type=int, default=[], help="time these numbers of them instead"
    )
    options = parser.parse_args()
    opened = open_corpus(options.corpus)
    SyntacticWord2Vec(opened, context="head", epochs=1)  # The corpus's pages and strings are read once.
    for job in options.jobs:
        measured = {n: timed(lambda job=job, n=n: train(opened, job, n))[1] for n in options.workers}
        report({job: {"seconds by workers": measured} if measured else bound(partial(train, opened, job, 2))})
