"""Labelled contexts, each held as one 64-bit code: its label's number, then its token's type."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...native._codes import Codes
from ._encoding import fill_slots
from .lexicon import Lexicon, thresholds


def first_types(lexicons: Sequence[Lexicon]) -> list[int]:
    """What is added to each lexicon's types in a code, so that those of different tokens are told apart."""
    return [0, *accumulate(len(lexicon.keys) for lexicon in lexicons[:-1])]


class Discovered:
    """Labelled contexts, numbered in order of arrival."""

    def __init__(self) -> None:
        self.labels: dict[str, int] = {}
        self.codes = Codes()

    def label_numbers(self, names: Sequence[str]) -> NDArray[np.int32]:
        return np.array([self.labels.setdefault(name, len(self.labels)) for name in names], np.int32)

    def absorb(self, labels: Sequence[str], codes: NDArray[np.int64]) -> NDArray[np.int32]:
        """The numbers here of what another discovered."""
        renumbered = self.label_numbers(labels).astype(np.int64)[codes >> 32]
        return self.codes.add(renumbered << 32 | codes & 0xFFFFFFFF)


class Readings(NamedTuple):
    """Codes, with the id of the key that each spells. `labels` gives the labels' numbers."""

    labels: dict[str, int]
    codes: NDArray[np.int64]
    ids: NDArray[np.int64]


class Known:
    """The labelled contexts of a vocabulary, as `thin` takes them.

    Each token has a small hash table of its labels, its region of the slots. Frequent tokens' regions lie
    together, so most look-ups stay in the cache.

    Attributes:
        regions: Each type's region, or -1 if it has no labelled context. The last is for type -1.
    """

    def __init__(self, readings: Readings, probabilities: NDArray[np.float64], n_types: int) -> None:
        self._labels = readings.labels
        types = readings.codes & 0xFFFFFFFF
        counts = np.bincount(types, minlength=n_types + 1)
        used = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        sizes = 1 << np.ceil(np.log2(2.5 * counts[used])).astype(np.int64)
        self.regions = np.full(n_types + 1, -1, np.int32)
        self.regions[used] = np.cumsum(sizes) - sizes // 2
        order = np.argsort(readings.ids)
        codes = readings.codes - types + self.regions[types]
        self.slots = fill_slots(codes[order], readings.ids[order], max(sizes.sum(), 1))
        # Nearly all contexts are too rare to be subsampled, and share the last threshold.
        n_thinned = np.flatnonzero(probabilities < 1).max(initial=-1) + 1
        self.thresholds = thresholds(np.concatenate([[0], probabilities[:n_thinned], [1]])).astype(np.int32)

    def label_numbers(self, names: Sequence[str]) -> NDArray[np.int32]:
        return np.fromiter(map(self._labels.get, names, repeat(-1)), np.int32, len(names))


def read_keys(keys: Sequence[str], lexicons: Sequence[Lexicon]) -> Readings:
    """Every way to read one of `keys` as `label_token`. Both parts may hold underscores, so there can be several."""
    found, codes, ids = Discovered(), [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
    cuts = {position: key.find("_") for position, key in enumerate(keys) if "_" in key}
    while cuts:
        labels = found.label_numbers([keys[position][:cut] for position, cut in cuts.items()])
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
    return Readings(found.labels, np.concatenate(codes), np.concatenate(ids))


class Keys(Sequence[str]):
    """Plain keys, then the keys of labelled contexts. Most of those are too rare ever to be spelled out."""

    def __init__(self, plain: list[str], labelled: Discovered, lexicons: Sequence[Lexicon]) -> None:
        self._plain, self._codes = plain, labelled.codes.codes
        self._labels = [f"{label}_" for label in labelled.labels]
        self._tokens = [key for lexicon in lexicons for key in lexicon.keys]

    def __len__(self) -> int:
        return len(self._plain) + len(self._codes)

    def __getitem__(self, index: Any) -> Any:
        chosen = range(len(self))[index]
        return (
            self.take(np.array([chosen]))[0] if isinstance(chosen, int) else [self[each] for each in chosen]
        )

    def __iter__(self) -> Iterator[str]:
        for start in range(0, len(self), 100_000):
            yield from self.take(np.arange(start, min(start + 100_000, len(self))))

    def take(self, positions: NDArray[np.intp]) -> list[str]:
        """The keys at these ascending positions."""
        n_plain = len(self._plain)
        codes = self._codes[positions[positions >= n_plain] - n_plain]
        labels = map(self._labels.__getitem__, (codes >> 32).tolist())
        tokens = map(self._tokens.__getitem__, (codes & 0xFFFFFFFF).tolist())
        plain = map(self._plain.__getitem__, positions[positions < n_plain].tolist())
        return [*plain, *map(str.__add__, labels, tokens)]
