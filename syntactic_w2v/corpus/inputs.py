"""From what the user names to files, and from files to pieces that can be read in parallel."""

import glob
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from smart_open.compression import get_supported_extensions

from ..errors import InputError
from ..storage import StrPath, open_input
from .faults import Place
from .folder import is_corpus_folder

PIECE_BYTES = 8 << 20
MAX_SENTENCE_BYTES = 1 << 28
MAX_LINE_BYTES = 1 << 30  # Of plain text, where a whole corpus on one line is common.
_SUFFIXES = (".conllu", ".conll")


def find_files(source: StrPath | Iterable[StrPath]) -> list[Path]:
    """The files of a path, glob or folder, or of several. Only a glob's or a folder's files are sorted."""
    names = (
        [source]
        if isinstance(source, str | bytes | os.PathLike) or not isinstance(source, Iterable)
        else source
    )
    files = []
    for name in names:
        if not isinstance(name, str | os.PathLike):
            raise TypeError(f"Expected a path, a glob, a folder or a list of them; got {name!r:.80}.")
        files += _files_named(os.fspath(name))
    if not files:
        raise ValueError("The list of CoNLL-U files is empty.")
    return files


def _files_named(name: str) -> list[Path]:
    if not name or "\n" in name or "\t" in name:
        raise FileNotFoundError(
            f"{name!r:.80} is not a path. Write the CoNLL-U to a file, and give its name."
        )
    path = Path(name).expanduser()
    matches = [path] if path.exists() else sorted(map(Path, glob.glob(str(path), recursive=True)))
    if not matches:
        raise FileNotFoundError(f"No file or folder matches {name}.")
    # `data/**` matches a folder and also what is in it.
    return list(
        dict.fromkeys(file for match in matches for file in (_files_in(match) if match.is_dir() else [match]))
    )


def _files_in(folder: Path) -> list[Path]:
    if is_corpus_folder(folder):
        raise InputError(folder, None, "This is a saved corpus, not CoNLL-U. Open it with Corpus.load.")
    # Unlike Path.rglob, glob leaves out hidden files and folders, such as .ipynb_checkpoints.
    found = (folder / name for name in glob.iglob("**", root_dir=folder, recursive=True))
    files = sorted(
        file
        for file in found
        if (file.with_suffix("") if is_compressed(file) else file).suffix.lower() in _SUFFIXES
        and not file.is_dir()
    )
    if not files:
        raise FileNotFoundError(
            f"{folder} holds no .conllu file. For other names, give a glob such as {folder}/*.txt."
        )
    return files


def is_compressed(path: Path) -> bool:
    return path.suffix.lower() in get_supported_extensions()


@dataclass(frozen=True)
class Piece:
    """Whole sentences of a file: `size` bytes from `start`, all of a compressed file, or `data` already read."""

    before: Place
    size: int
    data: bytes | None = None

    @property
    def cost(self) -> int:
        """About how many bytes there are to parse."""
        packed = self.data is None and is_compressed(Path(self.before.path))
        return 8 * self.size if packed else self.size

    def read(self, plain: bool) -> Iterator[tuple[Place, bytes]]:
        path = Path(self.before.path)
        if self.data is not None:
            yield self.before, self.data
        elif is_compressed(path):
            yield from _stream(path, plain)
        else:
            with path.open("rb") as file:
                file.seek(self.before.start)
                data = file.read(self.size)
            if len(data) != self.size:
                raise InputError(path, None, "This file shrank while it was being read. Try again.")
            yield self.before, data


def is_streamed(path: Path, files: list[Path]) -> bool:
    """Whether the planner reads `path` itself and deals out its text: a pipe, or a lone compressed file."""
    return not path.is_file() or (is_compressed(path) and len(files) == 1)


def cut(files: list[Path], plain: bool) -> Iterator[Piece]:
    """The pieces of CoNLL-U files or, if `plain`, of files with a sentence on each line."""
    for path in files:
        if is_streamed(path, files):
            yield from (Piece(before, len(data), data) for before, data in _stream(path, plain))
        elif is_compressed(path):
            yield Piece(Place(str(path), 0, 0), path.stat().st_size)
        else:
            yield from _ranges(path, plain)


def _ranges(path: Path, plain: bool) -> Iterator[Piece]:
    start, size = 0, path.stat().st_size
    with path.open("rb") as file:
        while start < size:
            before, stop = Place(str(path), start, 0), start + PIECE_BYTES
            file.seek(stop)
            stop = min(size, stop + len(_rest_of_sentence(file, path, plain)))
            yield Piece(before, stop - start)
            start = stop


def _stream(path: Path, plain: bool) -> Iterator[tuple[Place, bytes]]:
    n_lines = 0
    with open_input(path) as stream:
        while data := stream.read(PIECE_BYTES):
            data += _rest_of_sentence(stream, path, plain)
            yield Place(str(path), 0, n_lines), data
            n_lines += data.count(b"\n")


def _rest_of_sentence(stream: IO[bytes], path: Path, plain: bool) -> bytearray:
    limit = MAX_LINE_BYTES if plain else MAX_SENTENCE_BYTES
    rest = bytearray(
        stream.readline(limit)
    )  # This may be only the end of a line, so it is never the blank one.
    while not plain and len(rest) < limit:
        line = stream.readline(limit)
        rest += line
        if not line.strip(b" \t\r\n") and b"\r" not in line.rstrip(b"\r\n"):
            break
    if len(rest) >= limit:
        ending = "line break" if plain else "blank line"
        raise InputError(
            path, None, f"Over {limit >> 20} MB pass without a {ending}. End each sentence with one."
        )
    return rest
