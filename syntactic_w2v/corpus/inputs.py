"""The files that a path, a glob or a folder names."""

import glob
import os
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..storage import StrPath
from ..storage.streams import plain_suffix
from .folder import is_corpus_folder

_CONLLU = (".conllu", ".conll")


def find_files(
    source: StrPath | Iterable[StrPath],
    *,
    suffixes: Collection[str] = _CONLLU,
    kind: str = "CoNLL-U",
) -> list[Path]:
    """The files of each name in turn, sorted within it. A folder gives all below it with `suffixes`."""
    names: Any = source if isinstance(source, Iterable) and not isinstance(source, str | bytes) else [source]
    if isinstance(names, set | frozenset):
        names = sorted(names, key=str)  # A set's order changes from run to run, and the ids would with it.
    files: list[Path] = []
    for name in names:
        found = (
            _files_in(match, suffixes, kind) if match.is_dir() else [match] for match in _matches(name, kind)
        )
        files += dict.fromkeys(file for group in found for file in group)  # `data/**` names files twice.
    if not files:
        raise ValueError(f"The list of {kind} files is empty.")
    return files


def is_named_conllu(path: StrPath) -> bool:
    return plain_suffix(path) in _CONLLU


def _matches(name: object, kind: str) -> list[Path]:
    if not isinstance(name, str | os.PathLike):
        raise TypeError(f"Expected a path, a glob, a folder or a list of them; got {name!r:.80}.")
    text = os.fspath(name)
    if not text or "\n" in text or "\t" in text:
        raise FileNotFoundError(f"{text!r:.80} is not a path. Write the {kind} to a file, and give its name.")
    path = Path(text).expanduser()
    matches = [path] if os.path.exists(path) else sorted(map(Path, glob.glob(str(path), recursive=True)))
    if not matches:
        raise FileNotFoundError(f"No file or folder matches {text:.300}.")
    return matches


def _files_in(folder: Path, suffixes: Collection[str], kind: str) -> list[Path]:
    # Unlike Path.rglob, glob leaves out hidden files and folders, such as .ipynb_checkpoints.
    found = (folder / name for name in glob.iglob("**", root_dir=folder, recursive=True))
    files = sorted(file for file in found if plain_suffix(file) in suffixes and not file.is_dir())
    if files:
        return files
    if is_corpus_folder(folder):
        raise InputError(folder, None, f"This is a saved corpus, not {kind}. Open it with Corpus.load.")
    raise FileNotFoundError(
        f"{folder} holds no {' or '.join(suffixes)} file. For other names, give a glob such as {folder}/*."
    )
