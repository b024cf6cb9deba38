"""Blocks, in order, to the files of a corpus.

Ids are given, and shards are cut, by the sentences alone: how they were divided into blocks leaves no trace.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from ..storage import StrPath
from ._tables import StringTable
from .blocks import TABLE_OF, Arrays, Block, Flag, concatenate, narrowed, offsets_of, split
from .folder import TemporaryFolder, check_destination, refuse_parsed, replacing
from .manifest import Manifest, ShardEntry
from .sealed import write_sealed
from .store import Store

SHARD_WORDS = 1 << 20


class Writer:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.n_words = 0
        self._tables: dict[str, StringTable] = defaultdict(StringTable)
        self._shards: list[ShardEntry] = []
        self._columns = {"form"}
        self._waiting: list[Arrays] = []
        self._n_waiting = 0

    def add(self, block: Block) -> None:
        ids = {name: narrowed(self._tables[name].merge(*table)) for name, table in block.tables.items()}
        self._waiting.append(
            {
                name: ids[TABLE_OF[name]].take(values) if name in TABLE_OF else values
                for name, values in block.arrays.items()
            }
        )
        self.n_words += len(block.arrays["form"])
        self._n_waiting += len(block.arrays["form"])
        while self._n_waiting >= SHARD_WORDS:
            self._write_shard()

    def finish(self, n_skipped: int = 0) -> None:
        """Write the last shard, the tables and the manifest. There must be a word."""
        if self._n_waiting:
            self._write_shard()
        arrays, n_strings = {}, {}
        for name, table in self._tables.items():
            text, offsets = arrays[f"{name}.text"], arrays[f"{name}.offsets"] = table.contents()
            n_strings[name] = len(offsets) - 1
            if name in ("upos", "xpos", "feats", "relation") and not np.array_equal(text, [ord("_")]):
                self._columns.add(name)
        strings = write_sealed(self.folder, "strings", arrays)
        parsed = "lemma" in self._tables
        Manifest(parsed, sorted(self._columns), n_skipped, n_strings, strings, self._shards).write(
            self.folder
        )

    def _write_shard(self) -> None:
        arrays = concatenate(self._waiting) if len(self._waiting) > 1 else self._waiting[0]
        offsets = offsets_of(arrays["length"])
        shard, rest = split(arrays, int(np.searchsorted(offsets, min(SHARD_WORDS, self._n_waiting))))
        self._waiting, self._n_waiting = [rest], len(rest["form"])
        self._columns.update(_columns_in(shard))
        seal = write_sealed(self.folder, "shard", shard)
        self._shards.append(ShardEntry(*seal, len(shard["length"]), len(shard["form"])))


def _columns_in(shard: Arrays) -> Iterable[str]:
    if "flags" not in shard:
        return []
    present = {
        "lemma": not (shard["flags"] & Flag.NO_LEMMA.value).all(),
        "head": (shard["flags"] & Flag.HAS_TREE.value).any(),
        "roles": (shard["flags"] & Flag.HAS_ROLES.value).any(),
        **{group: len(shard[f"{group}.word"]) > 0 for group in ("enhanced", "multiword", "document")},
    }
    return [column for column, found in present.items() if found]


def build(out: StrPath | None, write: Callable[[Path], object], *, by_parser: bool = False) -> Store:
    """Call `write` on an empty folder, and open the corpus that it leaves, at `out` or as a temporary one."""
    if out is not None:
        folder = check_destination(out)
        if not by_parser:
            refuse_parsed(out)
        with replacing(folder) as draft:
            write(draft)
        return Store(folder)
    owner = TemporaryFolder()
    try:
        write(owner.path)
    except BaseException:
        owner.remove()  # A notebook keeps the traceback, and with it the folder.
        raise
    return Store(owner.path, owner)
