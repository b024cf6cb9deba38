"""Files of integer arrays: named for their content, mapped, and checked as each array is first read."""

import hashlib
import json
import mmap
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..errors import FormatError
from ..storage import Format, load_archive, save_archive
from .blocks import narrowed

CORPUS = Format("corpus", 1)


class Seal(NamedTuple):
    """What a manifest knows of a file."""

    name: str
    size: int


def digest_of(content: Any) -> str:
    """A hash of anything that JSON holds."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:32]


def write_sealed(folder: Path, kind: str, arrays: Mapping[str, np.ndarray]) -> Seal:
    """Write `arrays` to a new file in `folder`. An array of zeros takes no room."""
    stored = {name: narrowed(values) for name, values in arrays.items() if values.any()}
    index = {
        name: [len(values), _checksum(stored[name]) if name in stored else None]
        for name, values in arrays.items()
    }
    path = folder / f"{kind}-{digest_of(index)}.npz"
    save_archive(path, CORPUS, {"arrays": index}, stored)
    return Seal(path.name, path.stat().st_size)


class _Layout(NamedTuple):
    size: int
    index_of_arrays: dict[str, Any]  # Each one's length and checksum.
    places: dict[str, tuple[slice, np.dtype]]


@dataclass
class Known:
    """What one opening of a file saves the next: where its arrays lie, and which are sound."""

    layout: _Layout | None = None
    checked: set[str] = field(default_factory=set)


class SealedFile:
    """An open file."""

    def __init__(self, path: Path, known: Known | None = None) -> None:
        known = known or Known()
        self.path, self.checked = path, known.checked
        try:
            known.layout = known.layout or self._read_layout()
            size, self._index, self._places = known.layout
            with path.open("rb") as file:
                if os.fstat(file.fileno()).st_size != size:
                    raise self.damaged("its size changed while it was open")
                self._bytes = np.frombuffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), np.uint8)
        except FileNotFoundError as error:
            raise FormatError(
                f"{path} is missing: the corpus was replaced, moved or damaged while open. Load it again."
            ) from error

    def _read_layout(self) -> _Layout:
        content, arrays = load_archive(self.path, CORPUS, mmap="r")
        index, places = content.get("arrays", {}), {}
        if not self.path.stem.endswith(f"-{digest_of(index)}"):
            raise self.damaged("it is not the file that the manifest names")
        for name, values in arrays.items():
            whole = values
            while isinstance(whole.base, np.ndarray):
                whole = whole.base
            if isinstance(whole, np.memmap) and values.ndim == 1 and values.dtype.kind == "u":
                start = values.ctypes.data - whole.ctypes.data
                places[name] = slice(start, start + values.nbytes), values.dtype
        return _Layout(self.path.stat().st_size, index, places)

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self._index:
            raise self.damaged(f"it has no {name}")
        length, checksum = self._index[name]
        if checksum is None:
            return np.broadcast_to(np.uint8(0), length)
        place, dtype = self._places.get(name, (slice(0), np.dtype(np.uint8)))
        values = self._bytes[place].view(dtype)
        if len(values) != length:
            raise self.damaged(f"its {name} has the wrong shape or type")
        if name not in self.checked:
            if _checksum(values) != checksum:
                raise self.damaged(f"its {name} does not match its checksum")
            self.checked.add(name)
        return values

    def check_all(self) -> None:
        for name in self._index:
            self[name]

    def damaged(self, cause: object) -> FormatError:
        return CORPUS.damaged(self.path, cause)


def _checksum(values: np.ndarray) -> str:
    return f"{values.dtype.str} {hashlib.sha256(np.ascontiguousarray(values).data).hexdigest()[:32]}"
