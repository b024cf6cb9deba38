"""The keys of one side of the pairs, with their counts."""

from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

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

    def __call__(self, keys: Iterable[str], counts: NDArray[np.int64]) -> NDArray[np.bool_]:
        """Whether to keep each key. `keys` is read at most once, and only if the counts do not decide."""
        least, known = self.least_count(counts), self.known
        if self.trim_rule is not None and self.min_count is not None:
            from gensim.utils import keep_vocab_item

            seen = zip(keys, counts.tolist(), strict=True)
            kept = (keep_vocab_item(key, n, least, self.trim_rule) or key in known for key, n in seen)
            return np.fromiter(kept, bool, len(counts))
        frequent = (counts >= least) & (self.min_count is not None)
        return frequent | np.fromiter(map(known.__contains__, keys), bool, len(counts)) if known else frequent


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

    def take(self, ids: NDArray[np.integer]) -> "Vocabulary":
        """The keys with these ids, in that order."""
        keys = list(map(self.keys.__getitem__, ids.tolist()))
        return Vocabulary(keys, self.counts[ids], self.weights[ids], self.by_token[ids])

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
