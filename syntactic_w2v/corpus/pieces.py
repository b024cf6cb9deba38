"""Files cut between sentences into pieces that can be read in parallel."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from ..errors import InputError
from ..storage import open_input
from ..storage.streams import is_compressed
from .faults import Place

PIECE_BYTES = 8 << 20
MAX_SENTENCE_BYTES = 1 << 28
MAX_LINE_BYTES = 1 << 30  # Of plain text, where a whole corpus on one line is common.


@dataclass(frozen=True)
class Piece:
    """Whole sentences: `size` bytes of a plain file, all of a compressed one, or `data` already read."""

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
    # This may be only the end of a line, so it is never the blank one.
    rest = bytearray(stream.readline(limit))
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
