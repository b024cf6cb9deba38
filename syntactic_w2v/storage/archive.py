"""Settings and arrays in one file, without pickle.

The file is an uncompressed zip of `manifest.json` and one `.npy` member for each array, so `numpy.load` opens
it too. One file can be replaced atomically, and has a checksum for each member. A name that ends in
.gz, .bz2 or .xz has the whole file compressed.
"""

import io
import json
import math
import os
import pickle
import pickletools
import re
import shutil
import struct
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from itertools import islice
from pathlib import Path
from typing import IO, Any, Literal, TypeGuard, cast

import numpy as np

from ..arguments import switch
from ..errors import FormatError, InputError
from .atomic import StrPath, atomic_path, check_writable
from .formats import Format
from .streams import is_compressed, open_input, open_output

MapMode = Literal["r", "c"]
PathOrFile = StrPath | IO[bytes]
Stored = tuple[dict[str, Any], dict[str, np.ndarray]]

_MANIFEST = "manifest.json"
_ALIGNMENT = 64
_HEAD = 4096
_LOCAL_HEADER = struct.Struct("<26xHH")  # A zip member's header, down to the lengths of its name and extras.
_ZIP64_FIELD = 20
_PADDING_FIELD = struct.Struct("<HH")
_PADDING_ID = 0xD935
_UNIX = 3


def save_archive(
    target: PathOrFile, kind: Format, content: Mapping[str, Any], arrays: Mapping[str, np.ndarray]
) -> None:
    """Write `content` (anything JSON holds, lists of keys too) and `arrays`. A path is replaced atomically."""
    manifest = json.dumps(kind.stamp(content), allow_nan=False)
    with _seekable_output(target) as file, zipfile.ZipFile(file, "w") as archive:
        first = _member(_MANIFEST)
        first.comment = b"%d" % len(arrays)  # A zip's directory has no checksum, and damage can hide members.
        archive.writestr(first, manifest)
        for name, array in arrays.items():
            member = _member(f"{name}.npy")
            # Padded so that a mapped array is aligned, without which NumPy does not hand it to BLAS.
            header = _LOCAL_HEADER.size + len(member.filename.encode()) + _ZIP64_FIELD + _PADDING_FIELD.size
            padding = -(file.tell() + header) % _ALIGNMENT
            member.extra = _PADDING_FIELD.pack(_PADDING_ID, padding) + bytes(padding)
            with archive.open(member, "w", force_zip64=True) as stream:
                rows = np.asarray(array, order="C") if array.flags.f_contiguous else array
                np.lib.format.write_array(stream, rows, allow_pickle=False)


def _member(name: str) -> zipfile.ZipInfo:
    member = zipfile.ZipInfo(name)
    member.create_system = _UNIX  # So that every system writes the same bytes.
    return member


def load_archive(source: PathOrFile, kind: Format, mmap: MapMode | None = None) -> Stored:
    """Read what `save_archive` wrote. Mapped arrays are not read, so their checksums are not checked."""
    if mmap not in (None, "r", "c"):
        raise ValueError(f'mmap must be None, "r" or "c", since the file has checksums; got {mmap!r}.')
    path = name_of(source)
    if mmap and not is_path(source):
        raise ValueError("An open file cannot be mapped. Give its path, or load it with mmap=None.")
    if mmap and is_compressed(path):
        raise ValueError(f"{path} is compressed, so it cannot be mapped. Load it with mmap=None.")
    with _seekable_input(source) as stream:
        if is_pickle(stream.read(_HEAD)):
            raise FormatError(f"{path} is a pickle, which can run any code, and not a saved {kind.name}.")
        try:
            mapped = None if mmap is None else np.memmap(stream, np.uint8, mmap)
            with zipfile.ZipFile(stream) as archive:
                if archive.getinfo(_MANIFEST).header_offset:  # A zip is read from its end.
                    raise FormatError(f"{path} holds more than one saved thing. Give each a file of its own.")
                manifest = kind.check(json.loads(archive.read(_MANIFEST)), path)
                arrays = {
                    member.filename.removesuffix(".npy"): _read_array(archive, member, mapped)
                    for member in archive.infolist()
                    if member.filename != _MANIFEST
                }
                if archive.getinfo(_MANIFEST).comment not in (b"", b"%d" % len(arrays)):
                    raise ValueError("an array is missing")
        except (FormatError, MemoryError):
            raise
        except Exception as error:  # zipfile and NumPy raise a dozen unrelated types on damaged bytes.
            raise kind.damaged(path, error) from error
    return manifest, arrays


def format_name(path: StrPath) -> str:
    """The name of the `Format` of the archive at `path`."""
    try:
        with (
            _seekable_input(path) as file,
            zipfile.ZipFile(file) as archive,
            archive.open(_MANIFEST) as manifest,
        ):
            found = re.match(rb'{"format": "syntactic-w2v ([^"]+)"', manifest.read(200))
    except (zipfile.BadZipFile, KeyError):
        found = None
    if found is None:
        raise FormatError(
            f"{path} is truncated, damaged or not saved by syntactic-w2v. Restore it or make it again."
        )
    return found[1].decode()


def is_path(where: object) -> TypeGuard[StrPath]:
    """Whether it is a path, and not an open file."""
    return isinstance(where, str | os.PathLike)


def name_of(where: PathOrFile) -> str:
    """What a message calls it."""
    name = where if is_path(where) else getattr(where, "name", None)
    return str(name) if is_path(name) else "The open file"


def is_pickle(head: bytes) -> bool:
    """Whether a file that starts so is one, of any protocol. Nothing is unpickled to find out."""
    if re.match(rb"\x80[\x02-\x05]", head):
        return True
    if not re.match(rb"c[\w.]+\n|[(}\]]", head) or re.match(rb"[ -~]+?([ \t][-+.\de]+)+ ?\r?\n", head[:4096]):
        return False
    try:  # The first two protocols have no magic number, so their opening instructions are parsed.
        return bool(list(islice(pickletools.genops(head), 8)))
    except ValueError:
        return False


def is_allowed_pickle(source: PathOrFile, allow_pickle: bool) -> bool:
    """Whether `source` holds a pickle, whatever it is called. One that is not allowed is an error."""
    allowed = switch("allow_pickle", allow_pickle)
    if not is_pickle(_head(source)):
        return False
    if not allowed:
        raise FormatError(
            f"{name_of(source)} is a pickle, which can run any code when it is opened. "
            "If you trust it, pass allow_pickle=True."
        )
    return True


def read_pickle(source: PathOrFile, kind: Format) -> Any:
    """Run the pickle in `source`, which `is_allowed_pickle` has passed."""
    with _reading(source) as stream:
        try:
            return pickle.load(stream)
        except (EOFError, pickle.UnpicklingError) as error:
            raise kind.damaged(name_of(source), error) from error


def _head(source: PathOrFile) -> bytes:
    """Its first bytes. This leaves an open file where it was."""
    with _reading(source) as stream:
        if hasattr(stream, "peek"):
            return bytes(stream.peek(_HEAD))
        if not stream.seekable():
            return b""
        start, head = stream.tell(), stream.read(_HEAD)
        stream.seek(start)
        return head


def _binary(file: Any, mode: str) -> IO[bytes]:
    if isinstance(file, io.TextIOBase) or not hasattr(file, "read" if mode == "rb" else "write"):
        raise TypeError(f'Expected a path, or a file opened with "{mode}"; got {file!r:.80}.')
    return cast(IO[bytes], file)


@contextmanager
def _reading(source: PathOrFile) -> Iterator[IO[bytes]]:
    try:
        with open_input(source) if is_path(source) else nullcontext(_binary(source, "rb")) as stream:
            yield stream
    except InputError as error:
        raise FormatError(f"{name_of(source)} is truncated, damaged or misnamed. {error.message}") from error


@contextmanager
def _seekable_output(target: PathOrFile) -> Iterator[IO[bytes]]:
    if is_path(target) and not (is_compressed(target) or check_writable(target).is_fifo()):
        with atomic_path(target) as draft, draft.open("wb") as file:
            yield file
        return
    opening = open_output(target) if is_path(target) else nullcontext(_binary(target, "wb"))
    with opening as stream, tempfile.TemporaryFile() as plain:
        yield plain
        plain.seek(0)
        shutil.copyfileobj(plain, stream)


@contextmanager
def _seekable_input(source: PathOrFile) -> Iterator[IO[bytes]]:
    if is_path(source) and not is_compressed(source):
        with Path(source).expanduser().open("rb") as file:
            yield file
        return
    with tempfile.TemporaryFile() as plain:
        with _reading(source) as stream:
            shutil.copyfileobj(stream, plain)
        plain.seek(0)
        yield plain


def _read_array(archive: zipfile.ZipFile, member: zipfile.ZipInfo, mapped: np.ndarray | None) -> np.ndarray:
    with archive.open(member) as stream:
        np.lib.format.read_magic(stream)
        shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
        start, size = stream.tell(), math.prod(shape) * dtype.itemsize
        if dtype.hasobject or start + size != member.file_size:
            raise ValueError(f"{member.filename} does not match its header")
        if mapped is None or size == 0 or member.compress_type != zipfile.ZIP_STORED:
            stream.seek(0)
            return np.lib.format.read_array(stream, allow_pickle=False)
    start += (
        member.header_offset
        + _LOCAL_HEADER.size
        + sum(_LOCAL_HEADER.unpack_from(mapped.data, member.header_offset))
    )
    return mapped[start : start + size].view(dtype).reshape(shape)
