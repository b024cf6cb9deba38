"""Where a corpus lives: a folder of the user's, replaced atomically, or a temporary one."""

import fcntl
import os
import shutil
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..storage import StrPath
from .manifest import DATA_FILE, MANIFEST, Manifest

PARTS = ".parts"  # A parser's finished work, from which it can resume. Nothing here touches it.
_DRAFT = ".draft-"


class TemporaryFolder:
    """A folder that is removed with this object, or at exit."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="syntactic-w2v-"))
        self.remove = weakref.finalize(self, _remove, self.path, os.getpid())


def _remove(path: Path, owner: int) -> None:
    if os.getpid() == owner:  # A forked worker must not remove what its parent still reads.
        shutil.rmtree(path, ignore_errors=True)


def is_corpus_folder(path: Path) -> bool:
    """Whether `path` holds a corpus, even a damaged or unfinished one."""
    return path.is_dir() and any(
        DATA_FILE.fullmatch(name) or name == PARTS or (name == MANIFEST and _has_stamp(path / name))
        for name in os.listdir(path)
    )


def _has_stamp(path: Path) -> bool:
    with path.open("rb") as file:
        return b'"syntactic-w2v corpus"' in file.read(100)


def check_destination(out: StrPath) -> Path:
    """`out` as an absolute path, if it is missing, an empty folder or a corpus."""
    folder = Path(out).expanduser().resolve()
    if folder.exists() and not folder.is_dir():
        raise FileExistsError(f"{out} is a file, and a corpus is a folder. Give a new name.")
    if folder.exists() and not is_corpus_folder(folder):
        strangers = sorted(name for name in os.listdir(folder) if not name.startswith(_DRAFT))
        if strangers:
            raise FileExistsError(
                f"{out} is not a corpus, and holds {strangers[0]}. Give a new or empty folder."
            )
    return folder


def refuse_parsed(out: StrPath) -> None:
    """A parser's work may have taken days, so only that parser's run may write where it is."""
    if any((Path(out).expanduser() / PARTS).glob("*.json")):
        raise FileExistsError(
            f"{out} holds a parser's work, which would be lost. Give another folder, or delete that one first."
        )


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """Yield an empty folder to write a corpus in. On success that corpus becomes the one in `folder`.

    Data files are named for their content, so new and old stand together until the manifest is replaced.
    """
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    with _locked(folder) as descriptor:
        for abandoned in folder.glob(f"{_DRAFT}corpus-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        draft = Path(tempfile.mkdtemp(prefix=f"{_DRAFT}corpus-", dir=folder))
        try:
            draft.chmod(folder.stat().st_mode)  # Workers may run as another user of the same group.
            yield draft
            _publish(draft, folder, descriptor)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
            if is_new:
                with suppress(OSError):
                    folder.rmdir()  # Succeeds only if nothing was published.


def _publish(draft: Path, folder: Path, descriptor: int) -> None:
    files = Manifest.read(draft).files
    for name in files:
        (draft / name).replace(folder / name)
    os.fsync(descriptor)
    (draft / MANIFEST).replace(folder / MANIFEST)
    os.fsync(descriptor)
    for name in os.listdir(folder):
        if DATA_FILE.fullmatch(name) and name not in files:
            (folder / name).unlink()


@contextmanager
def _locked(folder: Path) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise FileExistsError(
                f"Another job is writing a corpus to {folder}. Wait, or give a new name."
            ) from None
        except OSError:
            pass  # Some network file systems cannot lock a folder.
        yield descriptor
    finally:
        with suppress(OSError):  # Closing would not release the lock if a worker was forked meanwhile.
            fcntl.flock(descriptor, fcntl.LOCK_UN)
        os.close(descriptor)
