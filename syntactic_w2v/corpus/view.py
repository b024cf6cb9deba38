"""What a corpus is made of: runs of sentences over stored shards. Selecting and joining change only the runs.

A view numbers its strings by their first occurrence in it, as a corpus compiled from its sentences would. So
the two give the same ids, and the same vectors.
"""

import hashlib
import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..arguments import one_of
from ..keys import has_dotless_i
from ..tasks import is_sending
from ._tables import first_occurrences
from .blocks import (
    GROUPS,
    TABLE_OF,
    TOKEN_COLUMNS,
    TOKEN_GROUPS,
    Arrays,
    encode_strings,
    grouped,
    ids_in_order,
    offsets_of,
    ranges,
)
from .manifest import digest_of
from .provenance import Provenance, free_shift
from .store import Store, StoredShard

# The columns of an array of runs. Sentences and words count from the start of the run's shard.
ORIGIN, SHARD, START, STOP, WORD_START, WORD_STOP = range(6)
_SCAN_WORDS = 1 << 20


class Origin(NamedTuple):
    """A store, as a view sees it.

    Attributes:
        table: Any Parquet that stands in for its table of documents.
        shift: What a sum added to its default ids, to tell them from those of other stores.
    """

    store: Store
    table: bytes | None = None
    shift: int = 0

    @property
    def provenance(self) -> Provenance:
        return self.store.provenance.shifted(self.shift)

    def document_comments(self, rows: np.ndarray) -> list[str]:
        """Those of the store, but with the default ids that its documents have now."""
        texts = self.store.document_comments(rows)
        if self.shift or self.store.manifest.provenance:
            numbers = np.where(rows >= 0, self.store.provenance.number[rows], 0)
            for place in np.flatnonzero(numbers).tolist():
                _, line_end, fields = texts[place].partition("\n")
                texts[place] = f"{numbers[place] + self.shift}{line_end}{fields}"
        return texts


class DocumentIndex(NamedTuple):
    """A view's documents: the sentence numbers that cut it into them, and where each is stored (-1 if not)."""

    bounds: np.ndarray
    origin: np.ndarray
    row: np.ndarray


class CorpusView:
    """Immutable and thread-safe. Make one with `of`, `take` or `join`.

    Attributes:
        whole: The store that this is all of, in order, or else None.
        cache: For readers to keep what they work out from the tables.
    """

    def __init__(
        self, origins: Sequence[Origin], runs: np.ndarray, lang: str | None, orders: Arrays | None = None
    ) -> None:
        self.origins = tuple(Origin(*origin) for origin in origins)  # Pickles hold plain tuples.
        self.runs, self.lang = runs, lang
        self.stores = [origin.store for origin in self.origins]
        self.sentence_starts = offsets_of(runs[:, STOP] - runs[:, START])
        self.word_starts = offsets_of(runs[:, WORD_STOP] - runs[:, WORD_START])
        self.n_sentences, self.n_words = int(self.sentence_starts[-1]), int(self.word_starts[-1])
        self.columns = frozenset().union(*(store.columns for store in self.stores))
        self.parsed = self.stores[0].manifest.parsed
        is_whole = len(origins) == 1 and np.array_equal(runs, _all_runs(self.stores[0]))
        self.whole = self.stores[0] if is_whole else None
        self.cache: dict[Any, Any] = {}
        self._orders = dict(orders or {})  # For each table, its strings' places in `_pooled`.
        self._tables: dict[str, tuple[list[str], list[np.ndarray]]] = {}
        self._lock = threading.Lock()

    @classmethod
    def of(cls, store: Store) -> "CorpusView":
        return cls([Origin(store)], _all_runs(store), store.manifest.lang)

    def take(self, starts: np.ndarray, stops: np.ndarray) -> "CorpusView":
        """The sentences from each start up to its stop, of which there must be some."""
        starts, stops = starts[starts < stops], stops[starts < stops]
        firsts = self.sentence_starts.searchsorted(starts, "right") - 1
        lasts = self.sentence_starts.searchsorted(stops)
        numbers = ranges(firsts, lasts)
        runs = self.runs[numbers]
        before, after = self.sentence_starts[numbers], self.sentence_starts[numbers + 1]
        runs[:, START] += np.maximum(np.repeat(starts, lasts - firsts) - before, 0)
        runs[:, STOP] -= np.maximum(after - np.repeat(stops, lasts - firsts), 0)
        for _, shard, rows in self.by_shard(runs):
            runs[rows, WORD_START:] = shard.offsets[runs[rows, START : STOP + 1]]
        return _tidied(self.origins, runs, self.lang)

    @classmethod
    def join(cls, views: Sequence["CorpusView"]) -> "CorpusView":
        """One view after another. They keep a language if none has another."""
        if len({view.parsed for view in views}) > 1:
            raise ValueError(
                "A corpus of token lists cannot be joined to a parsed one. Parse both, or neither."
            )
        if len({"head" in view.columns for view in views}) > 1:
            raise ValueError("A corpus with trees cannot be joined to one without. Parse both, or neither.")
        origins: dict[Origin, int] = {}
        runs = [view.runs.copy() for view in views]
        for view, own in zip(views, runs, strict=True):
            numbers = [origins.setdefault(origin, len(origins)) for origin in view.origins]
            own[:, ORIGIN] = np.array(numbers)[own[:, ORIGIN]]
        langs = {view.lang for view in views} - {None}
        joined = _tidied(list(origins), np.concatenate(runs), langs.pop() if len(langs) == 1 else None)
        return joined._with_distinct_ids()

    def _with_distinct_ids(self) -> "CorpusView":
        """Each store's default ids are shifted, if need be, past all given ids and those of earlier stores."""
        series = [(origin.store.folder, origin.shift) for origin in self.origins]
        if len(set(series)) == 1 or not any(store.provenance.number.any() for store in self.stores):
            return self
        defaults: dict[tuple[Path, int], list[np.ndarray]] = {key: [] for key in series}
        given = []
        for place, own in grouped(self.documents.origin):
            origin, rows = self.origins[place], self.documents.row[own]
            rows = rows[rows >= 0]
            numbers = origin.provenance.number[rows]
            defaults[series[place]].append(numbers[numbers > 0])
            if not numbers.all():
                given.append(origin.store.id_numbers[rows[numbers == 0]])
        taken, shifts = np.concatenate([np.zeros(0, np.int64), *given]), {}
        for key, found in defaults.items():
            numbers = np.concatenate(found)
            shifts[key] = free_shift(numbers, taken)
            taken = np.append(taken, numbers + shifts[key])
        if not any(shifts.values()):
            return self
        return self.changed(
            origins=[
                origin._replace(shift=origin.shift + shifts[key])
                for origin, key in zip(self.origins, series, strict=True)
            ]
        )

    def changed(self, *, origins: Sequence[Origin] | None = None, lang: str | None = None) -> "CorpusView":
        """The same sentences, from equal stores or in another language."""
        return CorpusView(origins or self.origins, self.runs, lang or self.lang, self._orders)

    @cached_property
    def fingerprint(self) -> str:
        if self.whole:
            return replace(self.whole.manifest, lang=self.lang).fingerprint
        runs = hashlib.sha256(self.runs.astype("<i8").tobytes()).hexdigest()
        return digest_of([[store.fingerprint for store in self.stores], runs, has_dotless_i(self.lang)])

    @property
    def unchanged(self) -> Store | None:
        """`whole`, if the language and the documents' table and ids are also its own."""
        same = self.whole and self.lang == self.whole.manifest.lang and self.origins[0] == Origin(self.whole)
        return self.whole if same else None

    @property
    def parser(self) -> str | None:
        names = dict.fromkeys(store.manifest.parser for store in self.stores)
        return ", ".join(filter(None, names)) or None

    @property
    def cleaned(self) -> bool:
        return all(store.manifest.cleaned for store in self.stores)

    @property
    def phrases(self) -> bytes | None:
        """Those of its stores, if they all have the same."""
        found = {store.phrases for store in self.stores}
        return found.pop() if len(found) == 1 else None

    @property
    def folders(self) -> tuple[Path, ...]:
        if any(store.owner for store in self.stores):
            return ()
        return tuple(dict.fromkeys(store.folder for store in self.stores))

    def __deepcopy__(self, memo: object) -> "CorpusView":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """Users' pickles hold these arguments."""
        if (
            is_sending() and self.whole is None
        ):  # Or each task would read the whole view to number its strings.
            for table in self.stores[0].manifest.n_strings:
                self._table(table)
        return CorpusView, (tuple(map(tuple, self.origins)), self.runs, self.lang, dict(self._orders))

    # Sentences and documents

    def bounds(self, max_words: int) -> np.ndarray:
        """The first sentence that starts at or after each multiple of `max_words`, and then the end."""
        step = min(max_words, self.n_words)
        if ("bounds", step) not in self.cache:
            marks = np.arange(0, self.n_words, step)
            found = self._converted(marks, self.word_starts, WORD_START, self.sentence_starts, START)
            bounds = np.unique(np.append(found, self.n_sentences))
            bounds.flags.writeable = False
            self.cache["bounds", step] = bounds
        return self.cache["bounds", step]

    def words_before(self, sentences: np.ndarray) -> np.ndarray:
        """How many words precede each of these sentences."""
        return self._converted(sentences, self.sentence_starts, START, self.word_starts, WORD_START)

    def _converted(
        self, positions: np.ndarray, starts: np.ndarray, column: int, new_starts: np.ndarray, new_column: int
    ) -> np.ndarray:
        """Positions that count words as positions that count sentences, or the reverse."""
        numbers = np.minimum(starts.searchsorted(positions, "right") - 1, len(self.runs) - 1)
        runs = self.runs[numbers]
        within = positions - starts[numbers] + runs[:, column]
        for _, shard, rows in self.by_shard(runs):
            within[rows] = (
                shard.offsets[within[rows]] if column == START else shard.offsets.searchsorted(within[rows])
            )
        return within - runs[:, new_column] + new_starts[numbers]

    @cached_property
    def seams(self) -> np.ndarray:
        """The runs that do not go on from the one before, in their store."""
        starts, stops = self._stored_sentences()
        origin = self.runs[:, ORIGIN]
        return np.flatnonzero(np.append(True, (origin[1:] != origin[:-1]) | (starts[1:] != stops[:-1])))

    def goes_on(self, sentences: np.ndarray) -> np.ndarray:
        """Whether each of these sentences follows the one that it follows in its store."""
        return ~np.isin(sentences, self.sentence_starts[self.seams])

    @cached_property
    def documents(self) -> DocumentIndex:
        """A document starts wherever a stored one does, and at each seam."""
        if "document" not in self.columns:
            return DocumentIndex(np.zeros(1, np.int64), np.zeros(0, np.int64), np.zeros(0, np.int64))
        starts = self._stored_sentences()[0][self.seams]
        stops = starts + np.diff(np.append(self.sentence_starts[self.seams], self.n_sentences))
        found = []
        for origin, own in grouped(self.runs[self.seams, ORIGIN]):
            stored = np.append(
                0, self.stores[origin].document_starts
            )  # Sentences before the first have row -1.
            firsts, lasts = stored.searchsorted(starts[own], "right") - 1, stored.searchsorted(stops[own])
            rows, seams = ranges(firsts, lasts), np.repeat(own, lasts - firsts)
            places = np.maximum(stored[rows] - starts[seams], 0) + self.sentence_starts[self.seams[seams]]
            found.append(np.stack([places, np.full(len(rows), origin), rows - 1]))
        index = np.concatenate(found, axis=1)
        index = index[:, np.argsort(index[0], kind="stable")]
        places, origins, rows = index[:, np.diff(index[0], append=self.n_sentences) > 0]
        bounds = np.append(places, self.n_sentences)
        bounds.flags.writeable = False
        return DocumentIndex(bounds, origins, rows)

    def document_comments(self, start: int, stop: int) -> list[str]:
        """For each of these documents, its id and then a line for each comment field."""
        _, origins, rows = self.documents
        texts = np.empty(stop - start, object)
        for origin, own in grouped(origins[start:stop]):
            texts[own] = np.array(self.origins[origin].document_comments(rows[start:stop][own]), object)
        return texts.tolist()

    @cached_property
    def provenance(self) -> Provenance:
        """Of each of its documents."""
        _, origins, rows = self.documents
        groups = list(grouped(origins)) or [(0, rows)]
        joined = Provenance.join([self.origins[origin].provenance.take(rows[own]) for origin, own in groups])
        return joined.take(np.argsort(np.concatenate([own for _, own in groups])))

    def _stored_sentences(self) -> tuple[np.ndarray, np.ndarray]:
        """Where each run starts and stops in its store."""
        firsts = offsets_of(np.array([len(store.sentence_starts) for store in self.stores]))
        shard_starts = np.concatenate([store.sentence_starts for store in self.stores])
        before = shard_starts[firsts[self.runs[:, ORIGIN]] + self.runs[:, SHARD]]
        return before + self.runs[:, START], before + self.runs[:, STOP]

    # Reading

    def runs_of(self, start: int, stop: int) -> np.ndarray:
        """The runs that hold just these sentences."""
        if start == stop:
            return self.runs[:0]
        first = int(self.sentence_starts.searchsorted(start, "right")) - 1
        last = int(self.sentence_starts.searchsorted(stop))
        runs = self.runs[first:last].copy()
        runs[0, START] += start - self.sentence_starts[first]
        runs[-1, STOP] -= self.sentence_starts[last] - stop
        runs[0, WORD_START] = self._shard(runs[0]).offsets[runs[0, START]]
        runs[-1, WORD_STOP] = self._shard(runs[-1]).offsets[runs[-1, STOP]]
        return runs

    def by_shard(self, runs: np.ndarray) -> Iterator[tuple[int, StoredShard, np.ndarray | slice]]:
        """Each shard that `runs` name, once, with its origin and the rows of `runs` that are its own."""
        if len(runs) == 1 or (len(runs) and (runs[:, : SHARD + 1] == runs[0, : SHARD + 1]).all()):
            yield int(runs[0, ORIGIN]), self._shard(runs[0]), slice(None)
        else:
            for _, rows in grouped(runs[:, ORIGIN] << 32 | runs[:, SHARD]):
                yield int(runs[rows[0], ORIGIN]), self._shard(runs[rows[0]]), rows

    def _shard(self, run: np.ndarray) -> StoredShard:
        return self.stores[run[ORIGIN]].shard(int(run[SHARD]))

    def read_offsets(self, runs: np.ndarray) -> np.ndarray:
        """0, then where each sentence of these runs ends."""
        if _end_to_end(runs[:, WORD_START:])[1] >= 2**31:
            raise ValueError("A span holds fewer than 2**31 words. Cut the corpus with Corpus.bounds.")
        if len(runs) == 1:
            return self._shard(runs[0]).offsets[runs[0, START] : runs[0, STOP] + 1] - runs[0, WORD_START]
        return offsets_of(self._read("length", runs, runs[:, START : STOP + 1]))

    def read_words(self, runs: np.ndarray, name: str, ids: list[np.ndarray] | None = None) -> np.ndarray:
        """An array with a value for each word, as int32."""
        return self._read(name, runs, runs[:, WORD_START:], ids)

    def read_rows(self, runs: np.ndarray, group: str, ids: list[np.ndarray] | None = None) -> Arrays:
        """A group's fields as int32, with `word` as a position among the words of `runs`."""
        ends, text_ends = np.zeros((2, len(runs), 2), np.int64)
        fields = (GROUPS | TOKEN_GROUPS)[group]
        for _, shard, rows in self.by_shard(runs):
            ends[rows] = shard.array(f"{group}.word").searchsorted(runs[rows, WORD_START:].astype(np.uint32))
            if "text" in fields:
                text_ends[rows] = shard.array(f"{group}.offsets")[ends[rows]]
        found = {
            field: self._read(f"{group}.{field}", runs, text_ends if field == "text" else ends, ids)
            for field in fields
        }
        places = offsets_of(runs[:, WORD_STOP] - runs[:, WORD_START])[:-1]
        found["word"] += np.repeat(places - runs[:, WORD_START], ends[:, 1] - ends[:, 0]).astype(np.int32)
        return found

    def read_documents(self, start: int, offsets: np.ndarray) -> Arrays:
        """The rows of the documents that begin among the sentences from `start`, which have these `offsets`."""
        bounds = self.documents.bounds[:-1]
        first, last = bounds.searchsorted([start, start + len(offsets) - 1]).tolist()
        text, ends = encode_strings(self.document_comments(first, last))
        rows = {"word": offsets[bounds[first:last] - start], "size": np.diff(ends), "text": text}
        return {field: values.astype(np.int32) for field, values in rows.items()}

    def _read(
        self, name: str, runs: np.ndarray, ends: np.ndarray, ids: list[np.ndarray] | None = None
    ) -> np.ndarray:
        """For each run, this stretch of its shard's array. A copy, so that it keeps no file open."""
        moves, size = _end_to_end(ends)
        out = np.empty(size, np.int32)
        if not len(out):
            return out
        if name not in TABLE_OF:
            ids = None
        elif ids is None and self.whole is None:
            ids = self._table(TABLE_OF[name])[1]
        for origin, shard, rows in self.by_shard(runs):
            shard.copy(name, moves[rows], None if ids is None else ids[origin], out)
        return out

    # Strings

    def strings(self, column: str) -> list[str]:
        """The table of `column`. Absent lemmas read as forms, and any other absent column as `_`."""
        one_of("column", column, set(TABLE_OF.values()))
        if column == "lemma" and column not in self.columns:
            column = "form"
        if column != "form" and not self.parsed:
            return ["_"] if column in TOKEN_COLUMNS else []
        return self.whole.strings(column) if self.whole else self._table(column)[0]

    def _table(self, table: str) -> tuple[list[str], list[np.ndarray]]:
        """The strings that occur here, and for each origin what its ids become."""
        with self._lock:
            if table not in self._tables:
                pool, ids = self._pooled(table)
                if table not in self._orders:
                    self._orders[table] = self._order(table, len(pool), ids)
                order = self._orders[table]
                ranks = np.zeros(len(pool), np.int32)
                ranks[order] = np.arange(len(order))
                self._tables[table] = list(map(pool.__getitem__, order.tolist())), [ranks[own] for own in ids]
            return self._tables[table]

    def _pooled(self, table: str) -> tuple[list[str], list[np.ndarray]]:
        """The strings of all the stores, and the place among them of each store's."""
        if len(set(self.stores)) == 1:
            strings = self.stores[0].strings(table)
            return strings, [np.arange(len(strings), dtype=np.int32)] * len(self.stores)
        pool: dict[str, int] = {}
        ids = [
            np.array([pool.setdefault(string, len(pool)) for string in store.strings(table)], np.int32)
            for store in self.stores
        ]
        return list(pool), ids

    def _order(self, table: str, n_strings: int, ids: list[np.ndarray]) -> np.ndarray:
        seen, found = np.zeros(n_strings, np.uint8), [np.zeros(0, np.int32)]
        group = "multiword" if table == "form" else None if table in TOKEN_COLUMNS else table
        for start, stop in pairwise(self.bounds(_SCAN_WORDS).tolist()):
            if seen.all():
                break
            runs = self.runs_of(start, stop)
            arrays = {table: self.read_words(runs, table, ids)} if table in TOKEN_COLUMNS else {}
            if group:
                arrays |= {
                    f"{group}.{field}": rows for field, rows in self.read_rows(runs, group, ids).items()
                }
            found.append(first_occurrences(ids_in_order(arrays, table), seen))
        return np.concatenate(found)


def _all_runs(store: Store) -> np.ndarray:
    shards = enumerate(store.manifest.shards)
    return np.array(
        [(0, number, 0, shard.n_sentences, 0, shard.n_words) for number, shard in shards], np.int64
    )


def _tidied(origins: Sequence[Origin], runs: np.ndarray, lang: str | None) -> CorpusView:
    """The view of `runs`, with those that touch made one, and without the origins that none names."""
    apart = (runs[1:, :START] != runs[:-1, :START]).any(axis=1) | (runs[1:, START] != runs[:-1, STOP])
    merged = runs[np.append(True, apart)]
    merged[:, [STOP, WORD_STOP]] = runs[np.append(apart, True)][:, [STOP, WORD_STOP]]
    used, merged[:, ORIGIN] = np.unique(merged[:, ORIGIN], return_inverse=True)
    return CorpusView([origins[number] for number in used.tolist()], merged, lang)


def _end_to_end(ends: np.ndarray) -> tuple[np.ndarray, int]:
    """Each (start, stop) with its place if all are put end to end, and their length together."""
    # Most batches have one, and their threads wait for each other while any of them is in Python.
    if len(ends) == 1:
        start, stop = ends[0].tolist()
        return np.array([[start, stop, 0]], np.int64), stop - start
    places = offsets_of(ends[:, 1] - ends[:, 0])
    moves = np.empty((len(ends), 3), np.int64)
    moves[:, :2], moves[:, 2] = ends, places[:-1]
    return moves, int(places[-1])
