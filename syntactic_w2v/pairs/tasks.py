"""The threads that work on pairs."""

from .. import tasks
from ..tasks import in_threads as in_threads

# Each thread holds a block of pairs, and past this many they only wait for the disk.
_MOST_THREADS_BY_DEFAULT = 8


def thread_count(workers: int | None) -> int:
    """`workers`, or by default one for each core that this process may use, up to 8."""
    return tasks.thread_count(workers, _MOST_THREADS_BY_DEFAULT)
