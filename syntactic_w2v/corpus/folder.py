"""Where a corpus lives: a folder of the user's, replaced atomically, or a temporary one."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import FormatError
from ..storage import StrPath, TemporaryFolder, exclusive, system
from ..storage.temporary import DRAFT_PREFIX
from .manifest import DATA_FILE, MANIFEST, ArrayFile, Manifest
from .store import Store

PARTS = ".parts"  # A parser's finished work, from which it can resume. Nothing here touches it.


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
    given = Path(out).expanduser()
    system.check_name(given)
    folder = given.resolve()
    if folder.exists() and not folder.is_dir():
        raise FileExistsError(f"{out} is a file, and a corpus is a folder. Give a new name.")
    if folder.exists() and not is_corpus_folder(folder):
        strangers = sorted(name for name in os.listdir(folder) if not name.startswith(DRAFT_PREFIX))
        if strangers:
            raise FileExistsError(
                f"{out} is not a corpus, and holds {strangers[0]}. Give a new or empty folder."
            )
    return folder


def build(out: StrPath | None, write: Callable[[Path], object], *, by_parser: bool = False) -> Store:
    """Call `write` on an empty folder, and open the corpus that it leaves, at `out` or as a temporary one.

    A parser's work may have taken days, so only a call `by_parser` may write where it is.
    """
    if out is not None:
        folder = check_destination(out)
        if not by_parser and any((folder / PARTS).glob("*.json")):
            raise FileExistsError(
                f"{out} holds a parser's work, which would be lost. Give another folder, or delete that one first."
            )
        with _replacing(folder) as draft:
            write(draft)
        return Store(folder)
    owner = TemporaryFolder()
    try:
        write(owner.path)
    except BaseException:
        owner.remove()  # A notebook keeps the traceback, and with it the folder.
        raise
    return Store(owner.path, owner)


@contextmanager
def _replacing(folder: Path) -> Iterator[Path]:
    """Yield an empty folder to write a corpus in. On success that corpus becomes the one in `folder`."""
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    busy = f"Another job is writing a corpus to {folder}. Wait, or give a new name."
    try:
        with exclusive(folder / f"{DRAFT_PREFIX}lock", busy), TemporaryFolder(folder, shared=True) as draft:
            yield draft.path
            _publish(draft.path, folder)
    finally:
        if is_new:
            with suppress(OSError):
                folder.rmdir()  # Succeeds only if nothing was published.


def _publish(draft: Path, folder: Path) -> None:
    """Data files are named for their content, so new and old stand together until the manifest is replaced."""
    manifest = Manifest.read(draft)
    files = manifest.files
    # A sound file of the same name stays. It has the same arrays, but an open corpus knows where in it they lie.
    if kept := {name: (folder / name).stat().st_size for name in files if _is_sound(folder / name)}:
        manifest.with_sizes(kept).write(draft)
    for names in files.keys() - kept.keys(), [MANIFEST]:
        for name in names:
            system.replace(draft / name, folder / name)
        system.sync(folder)
    for name in os.listdir(folder):
        if DATA_FILE.fullmatch(name) and name not in files:
            system.discard(folder / name)


def _is_sound(path: Path) -> bool:
    try:
        ArrayFile(path).check()
    except FormatError:
        return False
    return True
