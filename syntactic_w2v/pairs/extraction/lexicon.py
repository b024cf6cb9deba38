"""The different tokens of a corpus, with their counts."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from ...contexts.tokens import Token
from ..vocabulary import Selector, Vocabulary
from ._encoding import State


class Lexicon:
    """One token's strings, numbered by first occurrence. A string's number is called its type.

    Attributes:
        types: The type of each id in the token's column, or -1 where the value gives no token.
    """

    def __init__(self, token: Token, values: Sequence[str], value_counts: NDArray[np.int64]) -> None:
        self.token = token
        seen = np.flatnonzero(value_counts)
        index: dict[str, int] = {}
        strings = map(token.spell, map(values.__getitem__, seen.tolist()))
        self.types = np.full(len(values), -1, np.int32)
        self.types[seen] = [-1 if key is None else index.setdefault(key, len(index)) for key in strings]
        self.index, self.keys = index, list(index)
        counts = np.zeros(len(index) + 1, np.int64)
        np.add.at(counts, self.types, value_counts)
        self.counts = counts[:-1]

    def find(self, keys: Sequence[str]) -> NDArray[np.int32]:
        """The type of each key, or -1."""
        return np.fromiter(map(self.index.get, keys, repeat(-1)), np.int32, len(keys))


@dataclass(frozen=True)
class Selection:
    """The types of a lexicon that are frequent enough for one side."""

    lexicon: Lexicon
    types: NDArray[np.intp]
    vocabulary: Vocabulary

    @classmethod
    def make(cls, lexicon: Lexicon, select: Selector) -> "Selection":
        types = np.flatnonzero(select(lexicon.keys, lexicon.counts))
        keys = list(map(lexicon.keys.__getitem__, types.tolist()))
        return cls(
            lexicon,
            types,
            Vocabulary(keys, lexicon.counts[types], np.zeros(len(keys)), np.ones(len(keys), bool)),
        )

    def table(self, own: Vocabulary, wanted: Vocabulary, sample: float) -> NDArray[np.int32]:
        """For each id in the column, its id in `wanted` or a `State`, and its threshold for subsampling.

        `own` is what came of this selection. The types that it lacks had no pair, but they took up a place in
        windows when the pairs were counted, and still must.
        """
        # The last row is for type -1, and takes whatever is written for keys that the lexicon lacks.
        table = np.zeros((len(self.lexicon.keys) + 1, 2), np.int32)
        own_types = self.lexicon.find(own.keys)
        table[:, 0] = State.RARE
        table[self.types] = rows(State.UNUSED, self.vocabulary.keep_probabilities(sample))
        table[own_types, 0] = State.RARE
        wanted_types = own_types if wanted.keys is own.keys else self.lexicon.find(wanted.keys)
        table[wanted_types] = rows(np.arange(len(wanted)), wanted.keep_probabilities(sample))
        # A rare token is still rare if it happens to be spelled like a context of another kind.
        lookalike = np.zeros(len(table), bool)
        lookalike[own_types] = True
        lookalike[self.types], lookalike[-1] = False, True
        table[lookalike] = State.RARE, 0
        return table.take(self.lexicon.types, axis=0)


def rows(ids: NDArray[np.integer] | int, probabilities: NDArray[np.float64]) -> NDArray[np.int32]:
    """Rows of a table as the kernels take it."""
    table = np.empty((len(probabilities), 2), np.int32)
    table[:, 0], table[:, 1] = ids, np.round(probabilities * 2**31) - 1
    return table
