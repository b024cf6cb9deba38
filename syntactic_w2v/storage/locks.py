"""Locks between processes, which end with their holder, however that ends."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from . import system


class NoLocksError(OSError):
    """The file system cannot lock, as on NFS without its lock service."""


def try_lock(path: Path) -> BaseFileLock | None:
    """A held lock on the file `path`, which any thread may release; or None if somebody has it.

    Raises:
        NoLocksError: Nobody can tell.
    """
    lock = FileLock(path, thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return None
    except OSError as error:
        if system.lacks_locks(error):
            raise NoLocksError(*error.args) from error
        raise
    return lock


@contextmanager
def exclusive(path: Path, if_busy: str) -> Iterator[None]:
    """Hold the lock file `path`, and remove it afterwards. If another job has it, raise `if_busy` at once.

    On a file system without locks the job goes ahead unguarded, since it could otherwise never run there.
    """
    try:
        if (lock := try_lock(path)) is None:
            raise FileExistsError(if_busy)
    except NoLocksError:
        lock = None
    try:
        yield
    finally:
        system.discard(path)  # Windows keeps it while it is held, and there releasing it removes it.
        if lock is not None:
            lock.release()
