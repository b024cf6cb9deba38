"""An open corpus folder: its string tables, and a few of its shards mapped at a time."""

import functools
import shutil
import threading
from collections import defaultdict
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import FormatError
from ..storage import atomic_path
from ._tables import decode_strings
from .blocks import offsets_of
from .folder import TemporaryFolder
from .manifest import MANIFEST, Manifest
from .sealed import Known, SealedFile
from .shard import Shard

_OPEN_SHARDS = 32  # Each holds a file descriptor, and macOS allows a process 256.


class Store:
    """Thread-safe. `owner` keeps a temporary folder for as long as anything reads it."""

    def __init__(self, folder: Path, owner: TemporaryFolder | None = None) -> None:
        self.folder = folder
        self.owner = owner
        self.manifest = manifest = Manifest.read(folder)
        self.columns = frozenset(manifest.columns)
        self.fingerprint = manifest.fingerprint
        self.sentence_starts = offsets_of(np.array([shard.n_sentences for shard in manifest.shards]))
        self.word_starts = offsets_of(np.array([shard.n_words for shard in manifest.shards]))
        self._strings: dict[str, list[str]] = {}
        self._lock = threading.Lock()
        known: dict[str, Known] = defaultdict(Known)

        # A closure, not a method: a cycle through `self` would keep a temporary folder until a collection.
        @functools.lru_cache(_OPEN_SHARDS)
        def shard(number: int) -> Shard:
            entry = manifest.shards[number]
            return Shard(folder, manifest, entry, known[entry.name])

        self.shard = shard

    def strings(self, table: str) -> list[str]:
        with self._lock:
            if table not in self._strings:
                self._strings[table] = self._read_strings(table)
            return self._strings[table]

    def _read_strings(self, table: str) -> list[str]:
        file = SealedFile(self.folder / self.manifest.strings.name)
        text, offsets = file[f"{table}.text"], file[f"{table}.offsets"]
        try:
            strings = decode_strings(np.ascontiguousarray(text), offsets.astype(np.int64))
        except ValueError as error:
            raise file.damaged(error) from error
        if len(strings) != self.manifest.n_strings.get(table):
            raise file.damaged(f"its {table} table does not match the manifest")
        return strings

    def bounds(self, step: int) -> np.ndarray:
        """The first sentence that starts at or after each multiple of `step` words, and then the end."""
        found = [self.sentence_starts[-1:]]
        for number, (start, stop) in enumerate(pairwise(self.word_starts.tolist())):
            if len(marks := np.arange(-start % step, stop - start, step)):
                within = np.unique(self.shard(number).offsets.searchsorted(marks))
                found.append(within + self.sentence_starts[number])
        bounds = np.unique(np.concatenate(found))
        bounds.flags.writeable = False
        return bounds

    def copy_to(self, folder: Path) -> None:
        for name in self.manifest.files:
            # A damaged corpus must not replace a sound one.
            SealedFile(self.folder / name).check_all()
            with atomic_path(folder / name) as draft:
                shutil.copyfile(self.folder / name, draft)
        self.manifest.write(folder)

    def __deepcopy__(self, memo: object) -> "Store":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        if self.owner and len(self.manifest.shards) == 1:
            return _unpack, (
                {name: (self.folder / name).read_bytes() for name in [MANIFEST, *self.manifest.files]},
            )
        return _reopen, (str(self.folder), self.fingerprint, self.owner is not None)


def _unpack(files: dict[str, bytes]) -> Store:
    owner = TemporaryFolder()
    for name, data in files.items():
        (owner.path / name).write_bytes(data)
    return Store(owner.path, owner)


def _reopen(folder: str, fingerprint: str, temporary: bool) -> Store:
    if not Path(folder).is_dir():
        cause = "It was temporary: give it `out=`, or save and load it." if temporary else "Was it moved?"
        raise FileNotFoundError(f"The pickled corpus is in {folder}, which this process cannot see. {cause}")
    store = Store(Path(folder))
    if store.fingerprint != fingerprint:
        raise FormatError(f"The corpus in {folder} was replaced after it was pickled. Load it again.")
    return store
