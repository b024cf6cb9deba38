"""The files that a path, a glob or a folder names, and what kind of file each seems to be."""

import glob
import os
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any, Literal

from ..errors import InputError
from ..storage import StrPath, open_input
from ..storage.bundles import is_bundle, packed_files
from ..storage.delimited import looks_like_table
from ..storage.records import looks_like_json
from ..storage.streams import is_compressed, plain_suffix
from ..storage.system import in_order
from .folder import is_corpus_folder
from .provenance import InputFile
from .subtitles import are_subtitles

_CONLLU = (".conllu", ".conll")
_OTHER_TREEBANKS = (".conllup", ".cupt", ".conllx", ".conll09", ".conll2009", ".vert", ".vrt", ".tsv")

FileKind = Literal["JSON", "CoNLL", "a vertical file", "markup", "a table", "subtitles"]
FIRST_LINES = 30  # of a file, by which its kind is judged
_MARKUP_START = re.compile(r"(?i)<(\?xml|!doctype|(html|doc|text|corpus|tei|s|p)[ >])")
_NOTICE = re.compile(r"(?i)(read_?me|licen[cs]e|copying|citation)\.")
_NOTICES_ASIDE = "apart from any README or licence"
_TAG_OR_COMMENT = re.compile(r"<[^<>]+>$|#")


def find_treebanks(source: StrPath | Iterable[StrPath]) -> list[InputFile]:
    """`find_inputs` for treebanks. Other suffixes than CoNLL-U's count only in a folder that has none of those."""
    files = find_inputs(source, suffixes=_CONLLU, otherwise=_OTHER_TREEBANKS, kind="CoNLL-U")
    if bundles := [file.path for file in files if is_bundle(file.path)]:
        raise InputError(
            bundles[0], None, "Treebanks are not read from a zip or tar. Unpack it, and give the folder."
        )
    return files


def find_files(
    source: StrPath | Iterable[StrPath],
    *,
    suffixes: Collection[str] = _CONLLU,
    otherwise: Collection[str] = (),
    kind: str = "CoNLL-U",
) -> list[Path]:
    """The paths of `find_inputs`."""
    return [
        Path(file.path) for file in find_inputs(source, suffixes=suffixes, otherwise=otherwise, kind=kind)
    ]


def find_inputs(
    source: StrPath | Iterable[StrPath], *, suffixes: Collection[str], otherwise: Collection[str], kind: str
) -> list[InputFile]:
    """The files of each name in turn, sorted within it. A folder gives all below it with `suffixes`.

    A file is given once, however many links, names and compressed copies lead to it, unless the very same name
    is repeated. The files of several names are named from the deepest folder that holds all of those.
    """
    names: Any = source if isinstance(source, Iterable) and not isinstance(source, str | bytes) else [source]
    if isinstance(names, set | frozenset):
        # A set's order changes from run to run, and the ids would with it.
        names = sorted(names, key=lambda name: str(name).replace(os.sep, "/"))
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
    # Not `os.path.commonpath`, which refuses paths on two drives.
    depth = len(os.path.commonprefix([_folder_of(name).parts for name in by_name]))  # noqa: RUF071
    return [InputFile(file, _spelled(_absolute(file).parts[depth:])) for file in files]


def unpacked(
    files: list[InputFile], *, suffixes: Collection[str], otherwise: Collection[str] = ()
) -> Iterator[InputFile]:
    """The same files, with each zip or tar opened as a folder would be. Read one before asking for the next."""
    for file in files:
        if not is_bundle(file.path):
            yield file
            continue
        for wanted in filter(None, [suffixes, otherwise]):
            if _holds_data((member for _, member in _members(file)), wanted):
                break
        else:
            raise InputError(
                file.path,
                None,
                f"It holds no {' or '.join(suffixes)} file, {_NOTICES_ASIDE}. Tables in it are read by "
                "Corpus.from_table or `parse --text COLUMN`. For text under other names, unpack it and give a glob.",
            )
        folder = [file.name] if len(files) > 1 else []
        for name, member in _members(file):
            if _kind_suffix(member) in wanted:
                yield InputFile(member, _spelled([*folder, name]))


def _members(bundle: InputFile) -> Iterator[tuple[str, StrPath]]:
    return (each for each in packed_files(Path(bundle.path)) if not is_bundle(each[1]))


def _holds_data(files: Iterable[StrPath], suffixes: Collection[str]) -> bool:
    """Whether any has one of these suffixes. A dataset's README.txt must not be taken for the dataset."""
    return any(_kind_suffix(file) in suffixes and not _NOTICE.match(Path(file).name) for file in files)


def _kind_suffix(path: StrPath) -> str:
    """The suffix that says what a file holds. That of `posts.gz` can say no more than `.gz`."""
    return plain_suffix(path) or Path(path).suffix.lower()


def _folder_of(name: str) -> Path:
    """The folder that `name` is, or that holds its file or all that its glob can match."""
    path = _absolute(Path(name).expanduser())
    return next(folder for folder in [path, *path.parents] if folder.is_dir())


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # Links keep their own names.


def _spelled(parts: Iterable[str]) -> str:
    """A path as text on any system, even if its bytes are not Unicode."""
    return "/".join(parts).encode(errors="replace").decode()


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


def matching_paths(pattern: str) -> list[Path]:
    """The file or folder of this name or, if there is none, those that it matches as a glob."""
    path = Path(pattern).expanduser()
    return [path] if os.path.exists(path) else in_order(map(Path, glob.glob(str(path), recursive=True)))


def _matches(name: object, kind: str) -> list[Path]:
    if not isinstance(name, str | os.PathLike):
        raise TypeError(f"Expected a path, a glob, a folder or a list of them; got {name!r:.80}.")
    text = os.fspath(name)
    if not text or "\n" in text or "\t" in text:
        raise FileNotFoundError(f"{text!r:.80} is not a path. Write the {kind} to a file, and give its name.")
    if not (matches := matching_paths(text)):
        raise FileNotFoundError(f"No file or folder matches {text:.300}.")
    return matches


def _files_in(folder: Path, suffixes: Collection[str], otherwise: Collection[str], kind: str) -> list[Path]:
    found = in_order(_walk(folder))
    for wanted in suffixes, otherwise:
        if _holds_data(found, wanted):
            return [file for file in found if _kind_suffix(file) in wanted]
    if is_corpus_folder(folder):
        raise InputError(folder, None, f"This is a saved corpus, not {kind}. Open it with Corpus.load.")
    raise FileNotFoundError(
        f"{folder} holds no {' or '.join(suffixes)} file, {_NOTICES_ASIDE}. For other names, give a glob "
        f"such as {folder}/*."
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


def kind_of_file(lines: list[str], tokenized: bool) -> FileKind | None:
    """What a file that starts with these lines, none blank, is if it is not running text."""
    if are_subtitles(lines):
        return "subtitles"
    if looks_like_json("\n".join(lines)):
        return "JSON"
    rows = [line.split("\t", 50) for line in lines if not _TAG_OR_COMMENT.match(line)]
    widths = {len(row) for row in rows}
    if len(rows) > 1 and min(widths) >= 4 and all(re.fullmatch(r"[\d._-]+", row[0]) for row in rows):
        return "CoNLL"
    if _are_ids_and_texts(rows):
        return "a table"
    has_tags = len(rows) < len(lines) and lines[0].startswith("<")
    # Tokens may be separated by tabs, but then sentences differ in length.
    in_columns = len(widths) == 1 and min(widths) > 1 and len(rows) > (9 if tokenized else 2)
    if rows and (has_tags or in_columns) and not any(" " in cell for row in rows for cell in row[:2]):
        return "a vertical file"
    if _MARKUP_START.match(lines[0]) and not (tokenized and lines[0].startswith("<s> ")):  # That is a token.
        return "markup"
    if in_columns or looks_like_table(lines, ",;" + "\t" * (not tokenized)):
        return "a table"
    return None


def _are_ids_and_texts(rows: list[list[str]]) -> bool:
    """Some texts may be empty, a single word, or broken over lines. "1." and "(a)" number the clauses of prose."""

    def is_text(cell: str) -> bool:
        return " " in cell or (len(cell) > 12 and not cell.isascii())

    n_rows = sum(
        len(row) > 1 and len(row[0]) <= 80 and row[0][-1].isalnum() and is_text(row[-1]) for row in rows
    )
    return n_rows >= max(2, 0.6 * sum(len(row) > 1 or " " in row[0] for row in rows))
