"""The keys of one side of the pairs, with their counts."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

# Given every key seen on one side and its count, says which to keep.
Selector = Callable[[Sequence[str], NDArray[np.int64]], NDArray[np.bool_]]


def at_least(min_count: int) -> Selector:
    """Keep the keys seen `min_count` times or more."""
    return lambda keys, counts: counts >= min_count


TrimRule = Callable[[str, int, int], int]


@dataclass(frozen=True)
class Cutoff:
    """Which keys enter a vocabulary, by gensim's rules.

    Attributes:
        min_count: None admits no key but the `known`.
        known: Keys that a model has already, which are always kept.
    """

    min_count: int | None
    max_size: int | None = None
    trim_rule: TrimRule | None = None
    known: Container[str] = ()

    def least_count(self, counts: NDArray[np.int64]) -> int:
        """`min_count`, raised until at most `max_size` keys reach it."""
        least = self.min_count or 0
        if self.max_size is None or self.max_size >= len(counts):
            return least
        return max(least, int(np.sort(counts)[-self.max_size - 1]) + 1)

    def __call__(self, keys: Sequence[str], counts: NDArray[np.int64]) -> NDArray[np.bool_]:
        """Whether to keep each of the keys."""
        least = self.least_count(counts)
        if self.min_count is None:
            kept = np.zeros(len(counts), bool)
        elif self.trim_rule is None:
            kept = counts >= least
        else:
            from gensim.utils import keep_vocab_item

            seen = zip(keys, counts.tolist(), strict=True)
            kept = np.fromiter((keep_vocab_item(*each, least, self.trim_rule) for each in seen), bool)
        return kept | np.fromiter(map(self.known.__contains__, keys), bool) if self.known else kept


@dataclass(frozen=True, eq=False, repr=False)
class Vocabulary:
    """Words or contexts. A key's id is its position, most frequent first.

    Attributes:
        keys: The strings.
        counts: What `min_count` and `sample` see: tokens where `by_token`, and pairs elsewhere.
        weights: The summed weight of each key's pairs, before any sampling.
        by_token: True for the words and unlabelled contexts of a corpus.
    """

    keys: list[str]
    counts: NDArray[np.int64]
    weights: NDArray[np.float64]
    by_token: NDArray[np.bool_]

    def __len__(self) -> int:
        return len(self.keys)

    def __repr__(self) -> str:
        return f"<Vocabulary of {len(self):,} keys>"

    @cached_property
    def index(self) -> dict[str, int]:
        """Each key's id."""
        return {key: position for position, key in enumerate(self.keys)}

    def ids(self, keys: Sequence[str]) -> NDArray[np.int32]:
        """The id of each of `keys`, or -1 where it has none."""
        if keys is self.keys:
            return np.arange(len(self), dtype=np.int32)
        index = self.index
        return np.fromiter((index.get(key, -1) for key in keys), np.int32, len(keys))

    def keep_probabilities(self, sample: float) -> NDArray[np.float64]:
        """The chance that an occurrence of each key survives word2vec's subsampling.

        As in gensim, `sample` below 1 is a share of all occurrences, and from 1 up it is a count.
        """
        if sample == 0:
            return np.ones(len(self))
        counts = self.counts.astype(np.float64)
        if sample < 1:
            threshold = sample * np.where(
                self.by_token, counts[self.by_token].sum(), counts[~self.by_token].sum()
            )
        else:
            threshold = np.full(len(self), sample * (3 + np.sqrt(5)) / 2)
        ratio = threshold / np.maximum(counts, 1)
        return np.minimum(np.sqrt(ratio) + ratio, 1)

    def merged(self, other: "Vocabulary") -> "Vocabulary":
        """This vocabulary with `other`'s counts added and its new keys appended. No id changes."""
        ids = self.ids(other.keys)
        new = np.flatnonzero(ids < 0)
        ids[new] = len(self) + np.arange(len(new))
        counts, weights = np.pad(self.counts, (0, len(new))), np.pad(self.weights, (0, len(new)))
        counts[ids] += other.counts
        weights[ids] += other.weights
        keys = self.keys + [other.keys[position] for position in new]
        return Vocabulary(keys, counts, weights, np.concatenate([self.by_token, other.by_token[new]]))
