"""The files that a path, a glob or a folder names."""

import glob
import os
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..storage import StrPath, open_input
from ..storage.streams import is_compressed, plain_suffix
from .folder import is_corpus_folder

_CONLLU = (".conllu", ".conll")
_OTHER_TREEBANKS = (".conllup", ".cupt", ".conllx", ".conll09", ".conll2009", ".vert", ".vrt", ".tsv")
_JSON_LINE = re.compile(r'\{\s*"[^"]*"\s*:|\["[^"]*"[],]')
_CSV_LINE = re.compile(r"[^\s\d][,;]\S")
_TAG = re.compile(r"<[^\t<]+>")
_STRUCTURE = re.compile(r"</?(s|p|doc|text|sentence)( [^\t<]*)?>$")
_CONLL_LINE = re.compile(r"\d+([-.]\d+)?(\t[^\t]*){5}")


def find_treebanks(source: StrPath | Iterable[StrPath]) -> list[Path]:
    """`find_files` for treebanks. Other suffixes than CoNLL-U's count only in a folder that has none of those."""
    return find_files(source, suffixes=_CONLLU, otherwise=_OTHER_TREEBANKS, kind="CoNLL-U")


def find_files(
    source: StrPath | Iterable[StrPath],
    *,
    suffixes: Collection[str] = _CONLLU,
    otherwise: Collection[str] = (),
    kind: str = "CoNLL-U",
) -> list[Path]:
    """The files of each name in turn, sorted within it. A folder gives all below it with `suffixes`.

    A file is given once, however many links, names and compressed copies lead to it, unless the very same name
    is repeated.
    """
    names: Any = source if isinstance(source, Iterable) and not isinstance(source, str | bytes) else [source]
    if isinstance(names, set | frozenset):
        names = sorted(names, key=str)  # A set's order changes from run to run, and the ids would with it.
    files: list[Path] = []
    by_name: dict[str, list[Path]] = {}
    seen: dict[Path, list[Path]] = {}
    for name in names:
        matches = _matches(name, kind)
        if os.fspath(name) not in by_name:
            found = (
                _files_in(each, suffixes, otherwise, kind) if each.is_dir() else [each] for each in matches
            )
            named = Path(name).expanduser()
            new = [file for group in found for file in group if _is_new(file, seen, file == named)]
            by_name[os.fspath(name)] = new
        files += by_name[os.fspath(name)]
    if not files:
        raise ValueError(f"The list of {kind} files is empty.")
    return files


def _is_new(file: Path, seen: dict[Path, list[Path]], named: bool) -> bool:
    """Whether `file` is neither one that was `seen` nor its copy. Notes it there, by its uncompressed name."""
    if not file.is_file():
        return True
    real = file.resolve()
    twins = seen.setdefault(real.with_suffix("") if is_compressed(real) else real, [])
    if any(twin == real or _same_text(twin, real) for twin in twins):
        return False
    if twins and not named:
        message = f"Its name says that it is a copy of {twins[0]}, but they differ. Rename or remove one."
        raise InputError(file, None, message)
    twins.append(real)
    return True


def _same_text(first: Path, second: Path) -> bool:
    with open_input(first) as one, open_input(second) as other:
        while (data := one.read(1 << 20)) == other.read(1 << 20):
            if not data:
                return True
    return False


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


def _files_in(folder: Path, suffixes: Collection[str], otherwise: Collection[str], kind: str) -> list[Path]:
    found = sorted(_walk(folder))
    for wanted in suffixes, otherwise:
        if files := [file for file in found if plain_suffix(file) in wanted]:
            return files
    if is_corpus_folder(folder):
        raise InputError(folder, None, f"This is a saved corpus, not {kind}. Open it with Corpus.load.")
    raise FileNotFoundError(
        f"{folder} holds no {' or '.join(suffixes)} file. For other names, give a glob such as {folder}/*."
    )


def _walk(folder: Path) -> Iterator[Path]:
    """The files below `folder`, less hidden ones such as those in .ipynb_checkpoints. Links may form a circle."""
    visited = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        if (real := os.path.realpath(parent)) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(parent, name) for name in names if not name.startswith("."))


def kind_of_file(path: StrPath, head: str) -> str | None:
    """What a file that starts with `head` is, if not running text: JSON Lines, a table, CoNLL or a vertical file."""
    lines = [line.strip() for line in head.splitlines() if line.strip() and not line.startswith("#")]
    lines = lines[:-1] or lines  # The last may have been cut short.
    words = [line for line in lines if not _TAG.fullmatch(line)]
    if not words:
        return None
    if all(map(_JSON_LINE.match, lines)):
        return "JSON Lines"
    if plain_suffix(path) == ".csv" and _CSV_LINE.search(lines[0]):
        return "a table"
    if words[0].startswith(("1\t", "1-")) and all(map(_CONLL_LINE.match, words)):
        return "CoNLL"
    has_tags = any(map(_STRUCTURE.match, lines)) and all("\t" in line or " " not in line for line in words)
    has_columns = (
        len(words) >= 20 and len({line.count("\t") for line in words}) == 1 and words[0].count("\t") > 1
    )
    return "a vertical file" if has_tags or has_columns else None
