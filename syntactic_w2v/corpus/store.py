"""An open corpus folder: its string tables, and a few of its shards mapped at a time."""

import functools
import shutil
import threading
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import FormatError
from ..storage import TemporaryFolder, atomic_path
from ..storage.system import allow_open_files
from ..tasks import is_sending
from ._tables import decode_strings, gather
from ._trees import check_trees
from .blocks import GROUPS, TABLE_OF, TOKEN_GROUPS, Arrays, encode_strings, grouped, offsets_of, ranges
from .manifest import MANIFEST, ArrayFile, Manifest, ShardEntry, write_arrays
from .provenance import Provenance, id_number, likely_numbers

_OPEN_SHARDS = 32  # Each holds a file descriptor.


class StoredShard:
    """One shard's arrays, checked so that no index read from disk is trusted."""

    def __init__(self, file: ArrayFile, entry: ShardEntry, n_strings: dict[str, int]) -> None:
        self.file, self.n_words = file, entry.n_words
        self._mapped, self._n_strings = file.mapped(), n_strings
        lengths = file.array("length", self._mapped)
        if len(lengths) != entry.n_sentences or lengths.min() < 1 or lengths.max() > self.n_words:
            raise file.damaged("its sentences do not match the manifest")
        self._arrays: Arrays = {"length": lengths}
        self.offsets = offsets_of(lengths)
        if self.offsets[-1] != self.n_words:
            raise file.damaged("its words do not match the manifest")

    def array(self, name: str) -> np.ndarray:
        """All of an array, whose ids `copy` checks. `GROUP.offsets` cuts a group's text into its rows."""
        if name not in self._arrays:
            group, _, field = name.partition(".")
            self._arrays |= self._rows(group) if field else {name: self._words(name)}
        return self._arrays[name]

    def copy(self, name: str, runs: np.ndarray, ids: np.ndarray | None, out: np.ndarray) -> None:
        """Copy each run (start, stop, place) of an array to that place in `out`, through `ids` if given."""
        limit = self._n_strings.get(TABLE_OF[name], 0) if name in TABLE_OF else 2**31
        if not gather(self.array(name), runs, limit, ids, out):
            raise self.file.damaged(f"its {name} has an id outside the table")

    def _words(self, name: str) -> np.ndarray:
        values = self.file.array(name, self._mapped)
        if len(values) != self.n_words:
            raise self.file.damaged(f"its {name} has the wrong length")
        if name == "head" and "trees" not in self.file.checked:
            try:
                check_trees(values.astype(np.int32), self.offsets)
            except ValueError as error:
                raise self.file.damaged(error) from error
            self.file.checked.add("trees")
        return values

    def _rows(self, group: str) -> Arrays:
        fields, stored = (GROUPS | TOKEN_GROUPS)[group], f"{group}.word" in self.file.index
        rows = {
            field: self.file.array(f"{group}.{field}", self._mapped) if stored else np.zeros(0, np.uint8)
            for field in fields
        }
        if f"{group} rows" not in self.file.checked:
            if not self._rows_fit(group, rows):
                raise self.file.damaged(f"its {group} rows do not fit its sentences")
            self.file.checked.add(f"{group} rows")
        if "text" in rows:
            rows["offsets"] = offsets_of(rows["size"])
        rows["word"] = rows["word"].astype(np.uint32, copy=False)  # So that any position can be looked up.
        return {f"{group}.{field}": values for field, values in rows.items()}

    def _rows_fit(self, group: str, rows: Arrays) -> bool:
        word = rows["word"]
        if any(len(values) != len(word) for field, values in rows.items() if field != "text"):
            return False
        if (word >= self.n_words).any() or (word[1:] < word[:-1]).any():
            return False
        if "text" in rows:
            return rows["text"].itemsize == 1 and int(rows["size"].sum()) == len(rows["text"])
        sentence = np.searchsorted(self.offsets, word.astype(np.int64), "right")
        start, stop = self.offsets[sentence - 1], self.offsets[sentence]
        if "size" in rows:
            return bool(((rows["size"] > 0) & (rows["size"] <= stop - word)).all())
        return "head" not in rows or bool(
            ((rows["head"] >= (group == "roles")) & (rows["head"] <= stop - start)).all()
        )


class Store:
    """Thread-safe. `owner` keeps a temporary folder for as long as anything reads it."""

    def __init__(self, folder: Path, owner: TemporaryFolder | None = None) -> None:
        allow_open_files()
        self.folder, self.owner = folder, owner
        self.manifest = manifest = Manifest.read(folder)
        # Columns after the tenth that name no predicate anywhere are not PropBank's.
        self.columns = frozenset(manifest.columns) - (set() if manifest.n_strings.get("frame") else {"roles"})
        self.fingerprint = manifest.fingerprint
        self.sentence_starts = offsets_of(np.array([shard.n_sentences for shard in manifest.shards]))
        self._strings: dict[str, list[str]] = {}
        self._lock = threading.Lock()
        self.frames: dict[tuple[bytes | None, int], Any] = {}  # Its documents, by their table and shift.

        # Closures, not methods: a cycle through `self` would keep a temporary folder until a collection.
        @functools.cache
        def file(name: str) -> ArrayFile:
            return ArrayFile(folder / name)

        @functools.lru_cache(_OPEN_SHARDS)
        def shard(number: int) -> StoredShard:
            entry = manifest.shards[number]
            return StoredShard(file(entry.name), entry, manifest.n_strings)

        self._file, self.shard = file, shard
        if owner is not None:
            owner.closers.append(shard.cache_clear)

    def strings(self, table: str) -> list[str]:
        with self._lock:
            if table not in self._strings:
                file = self._file(self.manifest.strings[0])
                text, offsets = file.array(f"{table}.text"), file.array(f"{table}.offsets")
                strings = _decoded(file, text, offsets)
                if len(strings) != self.manifest.n_strings.get(table):
                    raise file.damaged(f"its {table} table does not match the manifest")
                self._strings[table] = strings
            return self._strings[table]

    @property
    def phrases(self) -> bytes | None:
        """The JSON of the phrases that were merged to make this corpus, if any were."""
        return self.manifest.phrases and self._file(self.manifest.phrases[0]).array("json").tobytes()

    @functools.cached_property
    def _documents(self) -> tuple[np.ndarray, np.ndarray]:
        starts = [
            self.shard(number).offsets.searchsorted(self.shard(number).array("document.word")) + first
            for number, first in enumerate(self.sentence_starts[:-1])
        ]
        return np.concatenate(starts), offsets_of(np.fromiter(map(len, starts), np.int64))

    @property
    def document_starts(self) -> np.ndarray:
        """The first sentence of each stored document. One that has none starts where the next does."""
        return self._documents[0]

    def document_comments(self, rows: np.ndarray) -> list[str]:
        """The text of each of these stored documents, and "" for -1."""
        firsts, texts = self._documents[1], np.full(len(rows), "", object)
        for number, own in grouped(firsts.searchsorted(rows, "right") - 1):
            if number >= 0:
                shard, within = self.shard(number), rows[own] - firsts[number]
                starts, stops = (shard.array("document.offsets")[within + end] for end in (0, 1))
                text = shard.array("document.text")[ranges(starts, stops)]
                texts[own] = np.array(_decoded(shard.file, text, offsets_of(stops - starts)), object)
        return texts.tolist()

    @functools.cached_property
    def id_numbers(self) -> np.ndarray:
        """The `id_number` of the id that is stored with each document."""
        texts = self.document_comments(np.arange(len(self.document_starts)))
        return np.array([id_number(text.partition("\n")[0]) for text in texts], np.int64)

    @functools.cached_property
    def provenance(self) -> Provenance:
        """Of each stored document."""
        if self.manifest.provenance is None:
            return Provenance.of_numbers(likely_numbers(self.id_numbers, self.manifest.parser is not None))
        file = self._file(self.manifest.provenance[0])
        names = _decoded(file, file.array("names.text"), file.array("names.offsets"))
        found = Provenance(names, *(file.array(name).astype(np.int64) for name in Provenance._fields[1:]))
        fits = len(found.file) == len(found.number) == len(self.document_starts)
        if not fits or not found.file.max(initial=0) <= len(names) == len(found.keys):
            raise file.damaged("its files do not fit its documents")
        return found

    def document_table(self) -> bytes | None:
        """Parquet with a row for each stored document, if there is such a table."""
        entry = self.manifest.documents
        return None if entry is None else self._file(entry[0]).array("parquet").tobytes()

    def copy_files(self, folder: Path) -> None:
        """Copy all but the manifest."""
        for name in self.manifest.files:
            file = ArrayFile(self.folder / name)
            file.check()  # A damaged corpus must not replace a sound one.
            with atomic_path(folder / name) as draft:
                shutil.copyfile(file.path, draft)

    def __deepcopy__(self, memo: object) -> "Store":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        if self.owner and (len(self.manifest.shards) == 1 or not is_sending()):
            names = [MANIFEST, *self.manifest.files]
            return _unpack, ({name: (self.folder / name).read_bytes() for name in names},)
        return _reopen, (str(self.folder), self.fingerprint, self.owner is not None)


def write_provenance(folder: Path, provenance: Provenance | None) -> None:
    """Give the corpus in `folder` this provenance, in the place of any that it has."""
    if provenance is not None:
        arrays = provenance._asdict()
        arrays["names.text"], arrays["names.offsets"] = encode_strings(arrays.pop("names"))
        replace(Manifest.read(folder), provenance=write_arrays(folder, "provenance", arrays)).write(folder)


def _decoded(file: ArrayFile, text: np.ndarray, offsets: np.ndarray) -> list[str]:
    try:
        return decode_strings(text, offsets.astype(np.int64))
    except ValueError as error:
        raise file.damaged(error) from error


# Users' pickles name these two functions.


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
