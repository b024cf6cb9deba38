"""A corpus's files: corpus.json, and the files of integer arrays that it lists.

Those are named for their content, mapped, and checked as each array is first read.
"""

import hashlib
import json
import mmap
import os
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..errors import FormatError
from ..keys import has_dotless_i
from ..storage import Format, load_archive, save_archive
from .blocks import narrowed

CORPUS = Format("corpus", 3)
MANIFEST = "corpus.json"
DATA_FILE = re.compile(r"(shard|strings|documents|phrases|provenance)-[0-9a-f]{32}\.npz")


class ShardEntry(NamedTuple):
    name: str
    size: int
    n_sentences: int
    n_words: int


@dataclass(frozen=True)
class Manifest:
    """`strings`, `documents`, `phrases` and `provenance` are each a file's name and size.

    Version 1 lacks the fields from `lang` on, and version 2 those from `cleaned` on.
    """

    parsed: bool
    columns: list[str]
    n_skipped: int
    n_strings: dict[str, int]
    strings: tuple[str, int]
    shards: list[ShardEntry]
    lang: str | None = None
    parser: str | None = None
    documents: tuple[str, int] | None = None
    phrases: tuple[str, int] | None = None
    cleaned: bool = False
    provenance: tuple[str, int] | None = None

    @property
    def files(self) -> dict[str, int]:
        """The size of each file that the corpus needs."""
        return dict(
            [
                self.strings,
                *(shard[:2] for shard in self.shards),
                *filter(None, [self.documents, self.phrases, self.provenance]),
            ]
        )

    @property
    def fingerprint(self) -> str:
        """A hash of all that a model can learn from. Of the language, that is only how it lowers I."""
        content = [self.parsed, self.columns, self.strings[0], [shard.name for shard in self.shards]]
        return digest_of([*content, "turkic"] if has_dotless_i(self.lang) else content)

    def with_sizes(self, sizes: Mapping[str, int]) -> "Manifest":
        """The same corpus, in files of which these have other sizes."""

        def resized(file: Any) -> Any:
            return file and (file[0], sizes.get(file[0], file[1]))

        others = {
            kind: resized(getattr(self, kind)) for kind in ("strings", "documents", "phrases", "provenance")
        }
        shards = [shard._replace(size=sizes.get(shard.name, shard.size)) for shard in self.shards]
        return replace(self, shards=shards, **others)

    def write(self, folder: Path) -> None:
        content = asdict(self)
        CORPUS.write_json(folder / MANIFEST, {"checksum": digest_of(content), **content})

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        """The manifest of `folder`, if it is sound and its files are there, each at its size."""
        if not folder.exists():
            raise FileNotFoundError(
                f"There is no saved corpus at {folder}. Give the folder that was passed as out= or to "
                "Corpus.save."
            )
        if not (folder / MANIFEST).is_file():
            raise FormatError(
                f"{folder} is not a saved corpus, or was never finished: it has no {MANIFEST}. "
                "To read CoNLL-U, use Corpus.from_conllu."
            )
        content = CORPUS.read_json(folder / MANIFEST)
        try:
            del content["format"], content["version"]
            if content.pop("checksum") != digest_of(content):
                raise ValueError("it does not match its checksum")
            manifest = cls(
                parsed=bool(content["parsed"]),
                columns=[str(column) for column in content["columns"]],
                n_skipped=int(content["n_skipped"]),
                n_strings={table: int(n) for table, n in content["n_strings"].items()},
                strings=tuple(content["strings"]),
                shards=[ShardEntry(name, *map(int, counts)) for name, *counts in content["shards"]],
                lang=content.get("lang"),
                parser=content.get("parser"),
                documents=tuple(content["documents"]) if content.get("documents") else None,
                phrases=tuple(content["phrases"]) if content.get("phrases") else None,
                cleaned=bool(content.get("cleaned")),
                provenance=tuple(content["provenance"]) if content.get("provenance") else None,
            )
            manifest._check_files(folder)
        except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
            raise CORPUS.damaged(folder / MANIFEST, error) from error
        return manifest

    def _check_files(self, folder: Path) -> None:
        if not self.shards or not all(
            0 < shard.n_sentences <= shard.n_words < 2**31 for shard in self.shards
        ):
            raise ValueError("its counts are impossible")
        for name, size in self.files.items():
            if not DATA_FILE.fullmatch(name) or not (folder / name).is_file():
                raise ValueError(f"{name} is missing")
            if (found := (folder / name).stat().st_size) != size:
                raise ValueError(f"{name} has {found:,} bytes, not {size:,}")


def digest_of(content: Any) -> str:
    """A hash of anything that JSON holds."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:32]


def write_arrays(folder: Path, kind: str, arrays: Mapping[str, np.ndarray]) -> tuple[str, int]:
    """Write `arrays` to a new file in `folder`, and return its name and size. Zeros take no room."""
    stored = {name: narrowed(values) for name, values in arrays.items() if values.any()}
    index = {
        name: [len(values), _checksum(stored[name]) if name in stored else None]
        for name, values in arrays.items()
    }
    path = folder / f"{kind}-{digest_of(index)}.npz"
    save_archive(path, CORPUS, {"arrays": index}, stored)
    return path.name, path.stat().st_size


class ArrayFile:
    """A file from `write_arrays`. It remembers where its arrays lie and which are sound, but holds nothing open.

    Attributes:
        index: Each array's length and checksum.
        checked: The arrays whose checksums hold, and whatever else its reader has checked.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.checked: set[str] = set()
        try:
            content, arrays = load_archive(path, CORPUS, mmap="r")
            self._size = path.stat().st_size
        except FileNotFoundError as error:
            raise self._missing() from error
        self.index: dict[str, Any] = content.get("arrays", {})
        if not path.stem.endswith(f"-{digest_of(self.index)}"):
            raise self.damaged("it is not the file that the manifest names")
        self._places: dict[str, tuple[slice, np.dtype]] = {}
        for name, values in arrays.items():
            whole = values
            while isinstance(whole.base, np.ndarray):
                whole = whole.base
            if isinstance(whole, np.memmap) and values.ndim == 1 and values.dtype.kind == "u":
                start = values.ctypes.data - whole.ctypes.data
                self._places[name] = slice(start, start + values.nbytes), values.dtype

    def mapped(self) -> np.ndarray:
        """The file's bytes, for `array`. They hold a file descriptor."""
        try:
            with self.path.open("rb") as file:
                if os.fstat(file.fileno()).st_size != self._size:
                    raise self.damaged("its size changed while it was open")
                return np.frombuffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), np.uint8)
        except FileNotFoundError as error:
            raise self._missing() from error

    def array(self, name: str, mapped: np.ndarray | None = None) -> np.ndarray:
        if name not in self.index:
            raise self.damaged(f"it has no {name}")
        length, checksum = self.index[name]
        if checksum is None:
            return np.zeros(length, np.uint8)
        place, dtype = self._places.get(name, (slice(0), np.dtype(np.uint8)))
        values = (self.mapped() if mapped is None else mapped)[place].view(dtype)
        if len(values) != length:
            raise self.damaged(f"its {name} has the wrong shape or type")
        if name not in self.checked:
            if _checksum(values) != checksum:
                raise self.damaged(f"its {name} does not match its checksum")
            self.checked.add(name)
        return values

    def check(self) -> None:
        """Read every array, and so raise if any is damaged."""
        for name in self.index:
            self.array(name)

    def damaged(self, cause: object) -> FormatError:
        return CORPUS.damaged(self.path, cause)

    def _missing(self) -> FormatError:
        return FormatError(
            f"{self.path} is missing: the corpus was replaced, moved or damaged while open. Load it again."
        )


def _checksum(values: np.ndarray) -> str:
    return f"{values.dtype.str} {hashlib.sha256(np.ascontiguousarray(values).data).hexdigest()[:32]}"
