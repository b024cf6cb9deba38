"""Locks between processes, which end with their holder, however that ends."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout


def try_lock(path: Path) -> BaseFileLock | None:
    """A held lock on the file `path`, which any thread may release; or None if somebody has it."""
    lock = FileLock(path, thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return None
    return lock


@contextmanager
def exclusive(path: Path, if_busy: str) -> Iterator[None]:
    """Hold the lock file `path`, and remove it afterwards. If another job has it, raise `if_busy` at once."""
    lock = try_lock(path)
    if lock is None:
        raise FileExistsError(if_busy)
    try:
        yield
    finally:
        path.unlink(missing_ok=True)
        lock.release()
