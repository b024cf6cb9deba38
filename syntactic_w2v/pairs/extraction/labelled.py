"""A corpus's labelled contexts as integers: finding them, counting them, and looking them up.

A labelled context is one 64-bit code: its label's number, then its token's type.
"""

import operator
import threading
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import accumulate, chain, count, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...contexts._arcs import stable_order
from ...native._codes import Codes
from ...native._strings import take
from ._encoding import fill_slots
from .lexicon import Lexicon

_TYPE = 0xFFFFFFFF  # The bits of a code that hold it.
_SHARDS = 16
_PLACE_BITS = 30  # `Codes` holds no more than these can number.
_SPELLED_AT_ONCE = 2048  # So few that their tokens stay in the cache.


def first_types(lexicons: Sequence[Lexicon]) -> list[int]:
    """What is added to each lexicon's types in a code, so that those of different tokens are told apart."""
    return [0, *accumulate(len(lexicon.keys) for lexicon in lexicons[:-1])]


def _numbered(labels: dict[str, int], names: Iterable[str]) -> NDArray[np.int32]:
    """The number of each name among `labels`, to which the new ones are added."""
    return np.array([labels.setdefault(name, len(labels)) for name in names], np.int32)


def _relabelled(codes: NDArray[np.int64], label_numbers: NDArray[np.int32]) -> NDArray[np.int64]:
    return label_numbers.astype(np.int64) << 32 | codes & _TYPE


def _have_underscores(strings: Iterable[str]) -> NDArray[np.bool_]:
    return np.fromiter(map(operator.contains, strings, repeat("_")), bool)


class LabelledCodes:
    """Any labelled contexts that occur, numbered in order of arrival."""

    def __init__(self) -> None:
        self.labels: dict[str, int] = {}
        self.codes = Codes()

    def label_numbers(self, names: Sequence[str]) -> NDArray[np.int32]:
        return _numbered(self.labels, names)


class LabelledCounts(NamedTuple):
    """Distinct labelled contexts, whose codes number the `labels`, and how many pairs each has."""

    labels: list[str]
    codes: NDArray[np.int64]
    counts: NDArray[np.float64]

    def keys(self, numbers: NDArray[np.intp], lexicons: Sequence[Lexicon]) -> Iterator[str]:
        """These contexts spelled, a few at a time, since there may be many millions."""
        labels = [f"{label}_" for label in self.labels]
        tokens = reduce(operator.add, [lexicon.keys for lexicon in lexicons])

        def spelled(start: int) -> Iterator[str]:
            codes = self.codes[numbers[start : start + _SPELLED_AT_ONCE]]
            return map(operator.add, take(labels, codes >> 32), take(tokens, codes & _TYPE))

        return chain.from_iterable(map(spelled, range(0, len(numbers), _SPELLED_AT_ONCE)))


class LabelledTally:
    """The sum of many tasks' `LabelledCounts`. Threads may add theirs at once, and their order does not matter.

    The contexts are split by their tokens into shards, each with its own lock, so that threads seldom wait.
    """

    def __init__(self) -> None:
        self._labels: dict[str, int] = {}
        self._numbering = threading.Lock()
        self._shards = [_Shard() for _ in range(_SHARDS)]

    def __len__(self) -> int:
        return sum(len(shard.codes) for shard in self._shards)

    def add(self, found: LabelledCounts, first_sentence: int) -> None:
        """Add what the task that began at `first_sentence` found, which is in order of first occurrence."""
        if not len(found.codes):
            return
        with self._numbering:
            label_numbers = _numbered(self._labels, found.labels)
        shard_of = (found.codes & (_SHARDS - 1)).astype(np.int32)
        order = stable_order(shard_of, _SHARDS).astype(np.int64)
        codes = found.codes.take(order)
        codes = _relabelled(codes, label_numbers.take(codes >> 32))
        counts, places = found.counts.take(order), order + (first_sentence << _PLACE_BITS)
        start = 0
        for shard, size in zip(self._shards, np.bincount(shard_of).tolist(), strict=False):
            own = slice(start, start + size)
            shard.add(codes[own], counts[own], places[own])
            start += size

    def at_least(self, least_count: int) -> LabelledCounts:
        """The contexts with so many pairs, in order of first occurrence. Their labels are numbered likewise."""
        parts = zip(*(shard.at_least(least_count) for shard in self._shards), strict=True)
        codes, counts, places = map(np.concatenate, parts)
        order = np.argsort(places)
        codes, used = codes[order], Codes()
        codes = _relabelled(codes, used.add(codes >> 32))
        return LabelledCounts(take(list(self._labels), used.codes), codes, counts[order])


class _Shard:
    """Some of the contexts, each with its count and the place in the corpus at which it first occurs."""

    def __init__(self) -> None:
        self.codes, self._lock = Codes(), threading.Lock()
        self._counts, self._places = np.zeros(0), np.zeros(0, np.int64)

    def add(self, codes: NDArray[np.int64], counts: NDArray[np.float64], places: NDArray[np.int64]) -> None:
        """`codes` are distinct."""
        with self._lock:
            numbers = self.codes.add(codes).astype(np.intp)
            if (size := len(self.codes)) > len(self._counts):
                self._counts = np.concatenate([self._counts, np.zeros(size)])
                self._places = np.concatenate([self._places, np.full(size, np.iinfo(np.int64).max)])
            self._counts[numbers] += counts
            self._places[numbers] = np.minimum(self._places[numbers], places)

    def at_least(self, least_count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        kept = np.flatnonzero(self._counts[: len(self.codes)] >= least_count)
        return self.codes.codes[kept], self._counts[kept], self._places[kept]


class LabelledTable:
    """The ids of a vocabulary's labelled contexts by their codes, as `thin` takes them.

    Each token has a small hash table of its labels, its region of the slots. Frequent tokens' regions lie
    together, so most look-ups stay in the cache.

    Attributes:
        regions: Each type's region, or -1 if it has no labelled context. The last is for type -1.
    """

    def __init__(
        self, labels: dict[str, int], codes: NDArray[np.int64], ids: NDArray[np.int64], n_types: int
    ) -> None:
        self._labels, self._codes, self._ids = labels, codes, ids
        types = codes & _TYPE
        counts = np.bincount(types, minlength=n_types + 1)
        used = np.flatnonzero(counts)
        used = used[np.argsort(-counts[used], kind="stable")]
        sizes = 1 << np.ceil(np.log2(2.5 * counts[used])).astype(np.int64)
        self.regions = np.full(n_types + 1, -1, np.int32)
        self.regions[used] = np.cumsum(sizes) - sizes // 2
        order = np.argsort(ids, kind="stable")
        self.slots = fill_slots((codes - types + self.regions[types])[order], ids[order], max(sizes.sum(), 1))

    @classmethod
    def of(
        cls,
        keys: Sequence[str],
        lexicons: Sequence[Lexicon],
        known_labels: Iterable[str] = (),
        known_codes: NDArray[np.int64] | None = None,
    ) -> "LabelledTable":
        """With every way to read a key as `label_token`. Both halves may hold underscores, so there can be several.

        `known_codes` has a code for each key, or -1, with `known_labels` numbered in order. It saves reading most keys.
        """
        numbers = dict(zip(known_labels, count()))
        known_codes = np.full(len(keys), -1, np.int64) if known_codes is None else known_codes
        is_settled = (known_codes >= 0) & (len(lexicons) == 1)
        if is_settled.any():
            codes_known = known_codes[is_settled]
            in_label = _have_underscores(numbers)[codes_known >> 32]
            is_settled[is_settled] = ~(in_label | _have_underscores(lexicons[0].keys)[codes_known & _TYPE])
        codes, ids = [known_codes[is_settled]], [np.flatnonzero(is_settled)]
        unread = np.flatnonzero(~is_settled).tolist()
        cuts = {position: cut for position in unread if (cut := keys[position].find("_")) >= 0}
        while cuts:
            labels = _numbered(numbers, [keys[position][:cut] for position, cut in cuts.items()])
            tokens = [keys[position][cut + 1 :] for position, cut in cuts.items()]
            for lexicon, first in zip(lexicons, first_types(lexicons), strict=True):
                types = lexicon.find(tokens)
                known = types >= 0
                codes.append(labels[known].astype(np.int64) << 32 | types[known] + first)
                ids.append(np.fromiter(cuts, np.int64, len(cuts))[known])
            cuts = {
                position: cut + 1 + token.find("_")
                for (position, cut), token in zip(cuts.items(), tokens, strict=True)
                if "_" in token
            }
        n_types = sum(len(lexicon.keys) for lexicon in lexicons)
        return cls(numbers, np.concatenate(codes), np.concatenate(ids), n_types)

    def renumbered(self, new_ids: NDArray[np.int64]) -> "LabelledTable":
        """Without the contexts whose new id is -1."""
        ids = new_ids[self._ids]
        if np.array_equal(ids, self._ids):
            return self
        return LabelledTable(self._labels, self._codes[ids >= 0], ids[ids >= 0], len(self.regions) - 1)

    def label_numbers(self, names: Sequence[str]) -> NDArray[np.int32]:
        return np.fromiter(map(self._labels.get, names, repeat(-1)), np.int32, len(names))
