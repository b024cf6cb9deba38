"""Files of integer arrays: named for their content, mapped, and checked as each array is first read."""

import hashlib
import json
from collections.abc import Mapping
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


class SealedFile:
    """An open file. `checked` names the arrays known to be sound, from one opening to the next."""

    def __init__(self, path: Path, checked: set[str]) -> None:
        self.path = path
        self.checked = checked
        try:
            content, self._arrays = load_archive(path, CORPUS, mmap="r")
        except FileNotFoundError as error:
            raise FormatError(
                f"{path} is missing: the corpus was replaced, moved or damaged while open. Load it again."
            ) from error
        self._index = content.get("arrays", {})
        if not path.stem.endswith(f"-{digest_of(self._index)}"):
            raise self.damaged("it is not the file that the manifest names")

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self._index:
            raise self.damaged(f"it has no {name}")
        length, checksum = self._index[name]
        if checksum is None:
            return np.broadcast_to(np.uint8(0), length)
        values = self._arrays.get(name)
        if values is None or values.shape != (length,) or values.dtype.kind != "u":
            raise self.damaged(f"its {name} has the wrong shape or type")
        if name not in self.checked:
            if _checksum(values) != checksum:
                raise self.damaged(f"its {name} does not match its checksum")
            self.checked.add(name)
        return np.asarray(values)

    def check_all(self) -> None:
        for name in self._index:
            self[name]

    def damaged(self, cause: object) -> FormatError:
        return CORPUS.damaged(self.path, cause)


def _checksum(values: np.ndarray) -> str:
    return f"{values.dtype.str} {hashlib.sha256(np.ascontiguousarray(values).data).hexdigest()[:32]}"
