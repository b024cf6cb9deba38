"""Writes that either finish or leave what was there."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from . import system
from .temporary import DRAFT_PREFIX, TemporaryFolder

StrPath = str | os.PathLike[str]


def check_writable(path: StrPath) -> Path:
    """`path`, if a file can be written there. Call it before long work whose result goes to `path`."""
    if re.match(r"\w\w+://", str(path)):
        raise ValueError(f"{path} is a URL, and only local files can be written. Save here, then upload.")
    given = Path(path).expanduser()
    system.check_name(given)
    if given.is_dir():
        raise IsADirectoryError(f"{path} is a folder. Give the name of a file to write.")
    # The mode is asked too, since root may write anything.
    if given.is_file() and not (os.access(given, os.W_OK) and given.stat().st_mode & 0o222):
        raise PermissionError(f"{path} is write-protected. Give another name, or make it writable.")
    if given.is_file() or not given.exists():
        folder = next(parent for parent in given.resolve().parents if parent.exists())
        if not folder.is_dir():
            raise NotADirectoryError(f"Cannot write {path}: {folder} is not a folder.")
        if not system.can_write_in(folder, DRAFT_PREFIX):
            raise PermissionError(f"Cannot write {path}: {folder} is read-only. Choose another folder.")
    return given


@contextmanager
def atomic_path(path: StrPath) -> Iterator[Path]:
    """Yield a path to write, with the same suffixes as `path`, which it replaces on success."""
    given = check_writable(path)
    target = given.resolve()
    try:
        if given.exists() and not given.is_file():
            yield given  # A pipe or a device, such as /dev/stdout, is written to and never replaced.
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryFolder(target.parent) as folder:  # Private, since the target may be.
            draft = folder.path / given.name
            yield draft
            if target.exists():
                system.copy_mode(target, draft)
            system.sync(draft)
            system.replace(draft, target)
        system.sync(target.parent)
    except OSError as error:
        # A failed write names no file, or a draft that the user has never heard of.
        if error.errno is None or not (error.filename is None or DRAFT_PREFIX in str(error.filename)):
            raise
        problem = f"Cannot write it ({error.strerror}){system.advice_on_length(target)}"
        raise OSError(error.errno, problem, str(path)) from error


def write_text(path: StrPath, text: str) -> None:
    """Replace `path` atomically with `text`, as UTF-8 and with the same line endings on every system."""
    with atomic_path(path) as draft:
        draft.write_bytes(text.encode(errors="replace"))
