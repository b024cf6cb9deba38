"""Work spread over threads or an executor, with results in a fixed order."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from typing import TypeVar

from ..arguments import whole_number

T = TypeVar("T")
R = TypeVar("R")

# Each thread holds a block of pairs, and past this many they only wait for the disk.
_MOST_THREADS_BY_DEFAULT = 8


def thread_count(workers: int | None) -> int:
    """`workers`, or by default one for each core that this process may use, up to 8."""
    if workers is not None:
        return whole_number("workers", workers, 1)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _MOST_THREADS_BY_DEFAULT)


def in_threads(function: Callable[[T], R], items: Iterable[T], workers: int) -> Generator[R, None, None]:
    """Like `map`, but reading at most `workers` + 1 items ahead."""
    if workers == 1:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(workers) as threads:
        yield from in_executor(function, items, threads, workers + 1)


def in_executor(
    function: Callable[[T], R], items: Iterable[T], executor: Executor, ahead: int
) -> Generator[R, None, None]:
    """Like `map`, with at most `ahead` tasks in flight, and none once it has ended."""
    pending: deque[Future[R]] = deque()
    try:
        for item in items:
            pending.append(executor.submit(function, item))
            if len(pending) >= ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        wait([future for future in pending if not future.cancel()])
