"""Threads that run native code and can be stopped at once."""

from collections.abc import Iterator
from concurrent.futures import FIRST_EXCEPTION, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from ..tasks import wait_for

T = TypeVar("T")


@dataclass(frozen=True)
class Threads:
    """`workers` threads, and a flag that native loops read to learn that they should return."""

    workers: int
    pool: ThreadPoolExecutor
    stop: NDArray[np.int32]

    def halt(self) -> None:
        """Drop the waiting work, and return when no thread is running."""
        self.stop[0] = 1
        self.pool.shutdown(cancel_futures=True)


@contextmanager
def start_threads(workers: int) -> Iterator[Threads]:
    """However the block ends, Ctrl-C included, no thread is still running after it."""
    threads = Threads(workers, ThreadPoolExecutor(workers, "syntactic-w2v"), np.zeros(1, np.int32))
    try:
        yield threads
    finally:
        threads.halt()


def results(futures: list[Future[T]]) -> list[T]:
    """All results in order, or the first exception as soon as there is one."""
    for future in wait_for(futures, FIRST_EXCEPTION):
        future.result()
    return [future.result() for future in futures]


def derived_seed(*numbers: int) -> int:
    """A 64-bit seed for the stream that these numbers name."""
    return int(np.random.SeedSequence([len(numbers), *numbers]).generate_state(1, np.uint64)[0])
