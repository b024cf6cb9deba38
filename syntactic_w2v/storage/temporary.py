"""Temporary folders. One that a killed process left is removed when the next is made beside it."""

import os
import shutil
import socket
import tempfile
import weakref
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Self

from filelock import BaseFileLock

from . import system
from .locks import NoLocksError, try_lock

# In a folder of the user's, these are hidden, and are not taken for the user's own files.
DRAFT_PREFIX = ".draft-"
_PREFIX = "syntactic-w2v-"
_LOCK, _HOST = "lock", "host"


class TemporaryFolder:
    """An empty folder that is removed with this object, at the end of its `with` block, or at exit.

    Args:
        parent: Where to make it. By default in the system's folder for temporary files.
        shared: Give it the permissions of `parent`, for workers that run as another user. Otherwise it is private.

    Attributes:
        closers: What to call before it is removed, to let go of its files. Windows deletes none that is mapped.
    """

    def __init__(self, parent: Path | None = None, *, shared: bool = False) -> None:
        remove_abandoned(parent)
        root = system.new_folder(*_place(parent))
        lock = None
        with suppress(NoLocksError):  # The folder then has no host file, and is never taken for abandoned.
            lock = try_lock(root / _LOCK)
            (root / _HOST).write_bytes(_host())  # From here on, a free lock means that the owner is dead.
        self.closers: list[Callable[[], object]] = []
        self.remove = weakref.finalize(self, _remove, root, lock, os.getpid(), self.closers)
        self.path = root / "files"
        self.path.mkdir()
        if shared and parent is not None:
            for folder in root, self.path:
                system.copy_mode(parent, folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.remove()


def remove_abandoned(parent: Path | None = None) -> None:
    """Remove the temporary folders in `parent` of this user's dead processes.

    Another machine's are left, since a network file system may not share its locks.
    """
    folder, prefix = _place(parent)
    names: list[str] = []
    with suppress(OSError):  # A folder may take files and yet not be listed.
        names = [name for name in os.listdir(folder) if name.startswith(prefix)]
    for root in map(folder.joinpath, names):
        with suppress(OSError):  # It is not one of these folders, or has just gone.
            is_ours = system.is_own_folder(root) and (root / _HOST).read_bytes() == _host()
            if is_ours and (lock := try_lock(root / _LOCK)):
                _remove(root, lock, os.getpid(), [])


def _place(parent: Path | None) -> tuple[Path, str]:
    """Where such folders are, and how their names start."""
    return (Path(tempfile.gettempdir()), _PREFIX) if parent is None else (parent, DRAFT_PREFIX)


def _host() -> bytes:
    return socket.gethostname().encode()


def _remove(root: Path, lock: BaseFileLock | None, owner: int, closers: list[Callable[[], object]]) -> None:
    if os.getpid() != owner:  # A forked worker must not remove what its parent still reads.
        return
    for close in closers:
        close()
    # The files go first, so that a kill, or a file that is in use, leaves a folder that is known to be abandoned.
    shutil.rmtree(root / "files", ignore_errors=True)
    if is_empty := not os.path.exists(root / "files"):
        with suppress(OSError):
            (root / _HOST).unlink()
    if lock is not None:
        lock.release()
    if is_empty:
        shutil.rmtree(root, ignore_errors=True)
