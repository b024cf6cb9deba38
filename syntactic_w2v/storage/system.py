"""What differs between systems about files. Nearly all of it is Windows, which has these rules of its own.

- A file that is open or mapped, in any process, can be neither replaced nor deleted. Virus scanners and search
  indexers open every new file for a moment.
- Some names are forbidden, and some mean a device or a hidden part of another file.
- A path has at most 259 characters, unless it is spelled in a special way.
- Who may use a file is decided by a list that it takes from the folder in which it was made, and not by its mode.
"""

import errno
import filecmp
import gc
import io
import mmap
import os
import re
import secrets
import stat
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path, PureWindowsPath

WINDOWS = sys.platform == "win32"
IGNORES_CASE = sys.platform in ("win32", "darwin")  # As their disks are usually formatted.

_PAUSES = (0.01, 0.04, 0.15, 0.3, 0.5, 1, 1)  # The seconds between tries at a file that is in use.
_FORBIDDEN = re.compile(r'[<>:"|?*\0-\x1f]')
_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[1-9¹²³]) *(?:\.|$)")
_LONGEST_PATH = 259
_ROOM_FOR_DRAFTS = 130  # More than the characters that nested drafts and their files add to a path.
_OPEN_FILES = 4096
_NO_LOCKS = (errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOTSUP)
_NO_WINDOWS_LOCKS = (1, 50)  # ERROR_INVALID_FUNCTION and ERROR_NOT_SUPPORTED


class FileInUseError(PermissionError):
    """Windows will not replace or delete a file, because something has it open."""


def replace(draft: Path, target: Path) -> None:
    """Put `draft` in the place of `target` in one step, or else leave `target` as it is."""

    def attempt() -> None:
        try:
            draft.replace(target)
        except PermissionError:
            # As when a mapped model is saved over itself, or a task has run twice.
            if not (WINDOWS and target.is_file() and filecmp.cmp(draft, target, shallow=False)):
                raise
            discard(draft)

    _patiently(attempt, target)


def remove(path: Path) -> None:
    """Delete a file that must not stay, if it exists."""
    _patiently(partial(path.unlink, missing_ok=True), path)


def discard(path: Path) -> None:
    """Delete a file that only takes up room. Windows keeps one that is in use, for a later tidying to delete."""
    with suppress(PermissionError if WINDOWS else FileNotFoundError):
        path.unlink(missing_ok=True)


def check_not_in_use(path: Path) -> None:
    """Refuse a file that `replace` would refuse now."""
    if WINDOWS and path.is_file():
        _patiently(partial(path.replace, path), path)  # This changes nothing, but needs the same rights.


def _patiently(attempt: Callable[[], object], path: Path) -> None:
    for pause in (*_PAUSES, None):
        try:
            attempt()
            return
        except PermissionError as error:
            if not WINDOWS:
                raise
            if pause is None:
                raise FileInUseError(
                    f"{path} is in use, so Windows will not let it be replaced or deleted, and it is unchanged. Close "
                    "the program that has it open, or delete the object that was loaded from it, or give another name."
                ) from error
            gc.collect()  # An object that the user has deleted may still have the file mapped.
            time.sleep(pause)


def sync(path: Path) -> None:
    """Put a file, or a folder's list of names, on the disk. Windows's own journal does that for a folder."""
    if WINDOWS and path.is_dir():
        return
    descriptor = os.open(path, os.O_RDWR if WINDOWS else os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def check_name(path: Path) -> None:
    """Refuse a path to write that this system forbids, or would silently take for something else."""
    if not WINDOWS or str(path).lower() == "nul":
        return
    spelled = PureWindowsPath(path)
    if spelled.as_posix().startswith("/dev/"):
        raise ValueError(f"Windows has no {spelled.as_posix()}. Give the name of a file, or NUL for none.")
    for name in spelled.parts[bool(spelled.anchor) :]:
        if found := _FORBIDDEN.search(name):
            problem = f"allows no {found[0]!r} in a name"
        elif found := _DEVICE.match(name):
            problem = f"keeps the name {found[1]} for a device, whatever its suffix"
        elif name != ".." and name.endswith((".", " ")):
            problem = "drops a dot or a space at the end of a name"
        else:
            continue
        raise ValueError(f"Cannot write {path}: Windows {problem}. Give another name.")


def advice_on_length(path: Path) -> str:
    """What to add to the message of a write that failed, if the length of its path may be why."""
    if WINDOWS and len(str(path)) > _LONGEST_PATH:
        return f". Windows usually allows a path {_LONGEST_PATH} characters, so try a shorter one"
    return ""


def identity(path: Path) -> str:
    """What all the names of one file have in common, even before it exists."""
    real = str(path.resolve())
    return real.casefold() if IGNORES_CASE else real


def in_order(paths: Iterable[Path]) -> list[Path]:
    """Sorted alike on every system. Windows's own order ignores case, and would give a corpus other ids."""
    return sorted(paths, key=lambda path: path.parts)


def new_folder(parent: Path, prefix: str) -> Path:
    """A folder with a name of its own in `parent`, which is private where that does not outlast it.

    On Windows it has the permissions of `parent`, since its files would keep private ones after they had left it.
    """
    folder = parent.absolute() / f"{prefix}{secrets.token_hex(5)}"
    if WINDOWS and len(str(folder)) > _LONGEST_PATH - _ROOM_FOR_DRAFTS:
        folder = Path(_unlimited(os.path.abspath(folder)))
    folder.mkdir(0o777 if WINDOWS else 0o700)
    return folder


def _unlimited(path: str) -> str:
    """The spelling of an absolute Windows path that may have any length."""
    if path.startswith(("\\\\?\\", "\\\\.\\")):
        return path
    return f"\\\\?\\UNC{path[1:]}" if path.startswith("\\\\") else f"\\\\?\\{path}"


def can_write_in(folder: Path, prefix: str) -> bool:
    """Whether this user may. Windows only tells by letting us try, with a name that starts with `prefix`."""
    if not WINDOWS:
        return os.access(folder, os.W_OK)
    try:
        trial = new_folder(folder, prefix)
    except PermissionError:
        return False
    with suppress(OSError):
        trial.rmdir()
    return True


def copy_mode(source: Path, target: Path) -> None:
    """Give `target` the permissions of `source`. On Windows, they come from its folder."""
    if not WINDOWS:
        target.chmod(stat.S_IMODE(source.stat().st_mode))


def is_own_folder(path: Path) -> bool:
    """Whether it is a folder, and no link to one, that belongs to this user, as far as the system says."""
    status = path.lstat()
    return stat.S_ISDIR(status.st_mode) and (WINDOWS or status.st_uid == os.geteuid())


def lacks_locks(error: OSError) -> bool:
    """Whether this is how a file system says that it cannot lock."""
    return error.errno in _NO_LOCKS or getattr(error, "winerror", None) in _NO_WINDOWS_LOCKS


def allow_open_files() -> None:
    """Raise this process's limit, if it is low. macOS starts at 256, which a corpus for each year would use up."""
    if sys.platform != "win32":
        import resource

        allowed, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= allowed < _OPEN_FILES:
            with suppress(ValueError, OSError):
                wanted = _OPEN_FILES if ceiling == resource.RLIM_INFINITY else min(_OPEN_FILES, ceiling)
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, ceiling))


def prepare_output() -> None:
    """For a command: let its standard output take any word.

    Windows's console takes all of Unicode, but output that is sent to a file would be in a code page, with CRLF.
    """
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            if WINDOWS and not stream.isatty() and not os.environ.get("PYTHONIOENCODING"):
                stream.reconfigure(encoding="utf-8", newline="\n")
            stream.reconfigure(errors="backslashreplace")


def zeroed_pages(size: int) -> mmap.mmap:
    """Fresh memory that belongs to no file, and that a forked child does not share."""
    return mmap.mmap(-1, size, access=mmap.ACCESS_WRITE if WINDOWS else mmap.ACCESS_COPY)
