"""Work on large matrices that uses many cores, and gives the same bits on any number of them.

BLAS divides a sum among its threads, so its last bits depend on how many it has. Here it has one. Our own threads take
blocks of rows that are cut by the matrix alone, and their results are used in order.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from itertools import chain
from typing import TypeVar

from threadpoolctl import threadpool_limits

from ..tasks import in_threads

T = TypeVar("T")

_BLOCK_ROWS = 2048
_BLOCKS_A_TASK = 8  # At most. Handing a task to a thread takes about as long as reading a block.


def one_blas_thread() -> AbstractContextManager[object]:
    """Inside this block, the results of BLAS and LAPACK do not depend on the number of cores."""
    return threadpool_limits(1)


def blocks(n_rows: int) -> list[slice]:
    """Runs of rows, few enough at a time that a copy stays in the cache."""
    return [slice(start, start + _BLOCK_ROWS) for start in range(0, n_rows, _BLOCK_ROWS)]


def map_blocks(work: Callable[[slice], T], n_rows: int, workers: int) -> Iterator[T]:
    """What `work` gives for each of the `blocks`, in order."""
    runs = blocks(n_rows)
    step = min(max(len(runs) // (2 * workers), 1), _BLOCKS_A_TASK)
    tasks = [runs[start : start + step] for start in range(0, len(runs), step)]
    done = in_threads(lambda task: list(map(work, task)), tasks, min(workers, len(tasks) or 1))
    return chain.from_iterable(done)


def for_blocks(work: Callable[[slice], None], n_rows: int, workers: int) -> None:
    """Do `work` on each of the `blocks`."""
    list(map_blocks(work, n_rows, workers))
