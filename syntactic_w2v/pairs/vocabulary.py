"""The keys of one side of the pairs, with their counts."""

from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..native._strings import take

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

    @property
    def floor(self) -> int:
        """A count below which no key is kept. Leaving such keys out changes nothing for the others."""
        return 0 if self.trim_rule is not None or self.known else self.min_count or 0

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
    """The words or the contexts of some `Pairs`, with their counts.

    Each word or context is a string, called a key. Its id is its position in `keys`.

    Attributes:
        keys: The strings, the most frequent first.
        counts: How often each key occurs. `min_count` and subsampling go by these counts.
        weights: The summed weight of each key's pairs, before any subsampling.
        by_token: For each key, whether its count is of occurrences in the text, as for the words and
            unlabelled contexts of a corpus. Otherwise the count is of pairs.

    Examples:
        >>> from syntactic_w2v import Pairs
        >>> words = Pairs.from_iterable([("cat", "purrs"), ("dog", "barks", 3)]).words
        >>> words.keys, words.counts.tolist()
        (['dog', 'cat'], [3, 1])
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
        """Look up several keys.

        Args:
            keys: The strings to look up.

        Returns:
            The id of each, or -1 where it is not in the vocabulary.
        """
        if keys is self.keys:
            return np.arange(len(self), dtype=np.int32)
        index = self.index
        return np.fromiter((index.get(key, -1) for key in keys), np.int32, len(keys))

    def keep_probabilities(self, sample: float) -> NDArray[np.float64]:
        """Work out how much word2vec's subsampling thins each key.

        Args:
            sample: The threshold, as in gensim. Below 1 it is a share of all occurrences, from 1 up it is a
                count, and 0 thins nothing.

        Returns:
            For each key, the chance that an occurrence of it is kept.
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
        """Choose some of the keys.

        Args:
            ids: An array of their ids.

        Returns:
            A vocabulary of those keys, in that order.
        """
        keys = take(self.keys, np.arange(len(self))[ids])
        return Vocabulary(keys, self.counts[ids], self.weights[ids], self.by_token[ids])

    def merged(self, other: "Vocabulary") -> "Vocabulary":
        """Add another vocabulary to this one, without changing any id.

        Args:
            other: The vocabulary to add.

        Returns:
            A new vocabulary, with the counts of both summed and the new keys at its end.
        """
        ids = self.ids(other.keys)
        new = np.flatnonzero(ids < 0)
        ids[new] = len(self) + np.arange(len(new))
        counts, weights = np.pad(self.counts, (0, len(new))), np.pad(self.weights, (0, len(new)))
        counts[ids] += other.counts
        weights[ids] += other.weights
        keys = self.keys + [other.keys[position] for position in new]
        return Vocabulary(keys, counts, weights, np.concatenate([self.by_token, other.by_token[new]]))
