"""Writes that either finish or leave what was there."""

import os
import re
import secrets
import stat
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

StrPath = str | os.PathLike[str]


def check_writable(path: StrPath) -> Path:
    """`path`, if a file can be written there. Call it before long work whose result goes to `path`."""
    if re.match(r"\w\w+://", str(path)):
        raise ValueError(f"{path} is a URL, and only local files can be written. Save here, then upload.")
    given = Path(path).expanduser()
    if given.is_dir():
        raise IsADirectoryError(f"{path} is a folder. Give the name of a file to write.")
    if given.is_file() or not given.exists():
        folder = next(parent for parent in given.resolve().parents if parent.exists())
        if not folder.is_dir():
            raise NotADirectoryError(f"Cannot write {path}: {folder} is not a folder.")
        if not os.access(folder, os.W_OK):
            raise PermissionError(f"Cannot write {path}: {folder} is read-only. Choose another folder.")
    return given


@contextmanager
def atomic_path(path: StrPath) -> Iterator[Path]:
    """Yield a path to write, with the same suffixes as `path`, which it replaces on success."""
    given = check_writable(path)
    if given.exists() and not given.is_file():
        yield given  # A pipe or a device, such as /dev/stdout, is written to and never replaced.
        return
    target = given.resolve()
    draft = _draft_beside(target, given.name)
    try:
        yield draft
        if target.exists():
            draft.chmod(stat.S_IMODE(target.stat().st_mode))
        _sync(draft)
        draft.replace(target)
        _sync(target.parent)
    finally:
        draft.unlink(missing_ok=True)


def remove_drafts(path: StrPath) -> None:
    """Delete what killed writers of the file `path` left. Only for a caller that is its one writer."""
    target = Path(path).expanduser().resolve()
    for draft in target.parent.glob(f"{_draft_prefix(target)}*"):
        draft.unlink(missing_ok=True)


def _draft_prefix(target: Path) -> str:
    return f".draft-{zlib.crc32(os.fsencode(target.name)):08x}-"


def _draft_beside(target: Path, name: str) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    return target.with_name(f"{_draft_prefix(target)}{secrets.token_hex(4)}-{name[-50:]}")


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
