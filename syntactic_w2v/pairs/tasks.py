"""Work spread over threads or an executor, with results in a fixed order."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Executor, Future, wait
from typing import TypeVar

from .. import tasks
from ..tasks import in_threads as in_threads

T = TypeVar("T")
R = TypeVar("R")

# Each thread holds a block of pairs, and past this many they only wait for the disk.
_MOST_THREADS_BY_DEFAULT = 8


def thread_count(workers: int | None) -> int:
    """`workers`, or by default one for each core that this process may use, up to 8."""
    return tasks.thread_count(workers, _MOST_THREADS_BY_DEFAULT)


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
