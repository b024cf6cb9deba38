"""Users' files, plain or compressed as their suffix says (.gz, .bz2, .xz, .zst)."""

import io
import lzma
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO

from backports.zstd import ZstdError
from smart_open.compression import compression_wrapper, get_supported_extensions

from ..errors import InputError
from .atomic import StrPath, atomic_path

_NOT_TEXT = re.compile(
    "[\0\udc80-\udcff]"
)  # NUL, and what "surrogateescape" makes of bytes that are not UTF-8.


def is_compressed(path: StrPath) -> bool:
    """Whether the name of `path` says so."""
    return Path(path).suffix.lower() in get_supported_extensions()


def plain_suffix(path: StrPath) -> str:
    """The suffix, in lower case, that comes before any for compression."""
    return (Path(path).with_suffix("") if is_compressed(path) else Path(path)).suffix.lower()


@contextmanager
def open_input(path: StrPath) -> Iterator[IO[bytes]]:
    """The decompressed bytes of a local file. Damaged compression is an `InputError`."""
    with Path(path).expanduser().open("rb") as raw:
        try:
            with compression_wrapper(raw, "rb", filename=str(path).lower()) as stream:
                yield stream
        except (EOFError, lzma.LZMAError, zlib.error, ZstdError, OSError) as error:
            if getattr(error, "errno", None) is not None:
                raise
            raise InputError(
                path,
                None,
                f"Cannot decompress it ({error}). Check that it is whole and has the right suffix.",
            ) from error


@contextmanager
def open_output(path: StrPath) -> Iterator[IO[bytes]]:
    """A binary stream that replaces `path` atomically when it closes."""
    with (
        atomic_path(path) as draft,
        draft.open("wb") as raw,
        compression_wrapper(raw, "wb", filename=str(path).lower()) as stream,
    ):
        yield stream


@contextmanager
def open_text(path: StrPath, newline: str | None = None) -> Iterator[IO[str]]:
    """The text of a UTF-8 file, without its byte order mark. Give what is read from it to `check_text`."""
    with open_input(path) as stream:
        yield io.TextIOWrapper(stream, encoding="utf-8-sig", errors="surrogateescape", newline=newline)


def check_text(text: str, path: StrPath, line: int) -> None:
    """Refuse what is not text. `text` begins on `line` of `path`."""
    with suppress(UnicodeEncodeError):  # Many times as quick as the search.
        if b"\0" not in text.encode():
            return
    if found := _NOT_TEXT.search(text):
        problem = "holds a NUL, as binary and UTF-16 files do" if found[0] == "\0" else "is not UTF-8"
        line += text.count("\n", 0, found.start())
        raise InputError(path, line, f"This line {problem}. Save the file as UTF-8 text.")


def read_lines(path: StrPath, longest: int | None = None) -> Iterator[tuple[int, str]]:
    """Each line of a UTF-8 file with its number, without a line ending, and at most `longest` characters long.

    Any line may begin with a byte order mark, since files are joined with `cat`.
    """
    with open_text(path) as text:
        lines = text if longest is None else iter(partial(text.readline, longest + 1), "")
        for number, line in enumerate(lines, 1):
            check_text(line, path, number)
            line = line.removesuffix("\n")
            if longest is not None and len(line) > longest:
                raise InputError(
                    path,
                    number,
                    f"This line has over {longest:,} characters. Check that it is the right file.",
                )
            yield number, line.lstrip("\ufeff")
