"""Users' files, plain or compressed as their suffix says (.gz, .bz2, .xz)."""

import io
import lzma
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from smart_open.compression import compression_wrapper, get_supported_extensions

from ..errors import InputError
from .atomic import StrPath, atomic_path

_UNDECODED = re.compile("[\udc80-\udcff]")  # What "surrogateescape" makes of bytes that are not UTF-8.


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
        except (EOFError, lzma.LZMAError, zlib.error, OSError) as error:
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


def read_lines(path: StrPath) -> Iterator[tuple[int, str]]:
    """Each line of a UTF-8 file with its number, without a byte order mark or line ending."""
    with open_input(path) as stream:
        text = io.TextIOWrapper(stream, encoding="utf-8-sig", errors="surrogateescape")
        for number, line in enumerate(text, 1):
            if _UNDECODED.search(line):
                raise InputError(path, number, "This line is not UTF-8. Save the file as UTF-8.")
            yield number, line.removesuffix("\n")
