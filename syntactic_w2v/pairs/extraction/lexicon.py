"""A corpus's different tokens as integers, and the tables that turn a column's ids into a vocabulary's."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ...contexts.tokens import Token
from ...native._strings import StringIndex, take
from ..vocabulary import Cutoff, Vocabulary
from ._encoding import Masked


class Lexicon:
    """One token's strings, numbered by first occurrence. A string's number is called its type.

    Attributes:
        types: The type of each id in the token's column, or -1 where the value gives no token.
    """

    def __init__(self, token: Token, values: Sequence[str], value_counts: NDArray[np.int64]) -> None:
        self.token = token
        seen = np.flatnonzero(value_counts)
        self._index = StringIndex(token.spell_all(map(values.__getitem__, seen.tolist())))
        self.keys = self._index.strings
        self.types = np.full(len(values), -1, np.int32)
        self.types[seen] = self._index.numbers
        counts = np.zeros(len(self.keys) + 1, np.int64)
        np.add.at(counts, self.types, value_counts)
        self.counts = counts[:-1]

    def find(self, keys: list[str]) -> NDArray[np.int32]:
        """The type of each key, or -1."""
        return self._index.find(keys)


class FrequentTypes:
    """The types of a lexicon that are frequent enough for one side."""

    def __init__(self, lexicon: Lexicon, cutoff: Cutoff) -> None:
        self.lexicon, self.types = lexicon, np.flatnonzero(cutoff(lexicon.keys, lexicon.counts))
        keys, counts = take(lexicon.keys, self.types), lexicon.counts[self.types]
        self.vocabulary = Vocabulary(keys, counts, np.zeros(len(keys)), np.ones(len(keys), bool))

    def table(self, own: Vocabulary, wanted: Vocabulary, sample: float) -> NDArray[np.int32]:
        """The table for `states`, which gives the column's ids in `wanted`.

        `own` is the vocabulary that came of these types. Those that it lacks had no pair, but they took up a place in
        windows when the pairs were counted, and still must.
        """
        # The last row is for type -1, and takes whatever is written for keys that the lexicon lacks.
        table = np.zeros((len(self.lexicon.keys) + 1, 2), np.int32)
        own_types = self.lexicon.find(own.keys)
        table[:, 0] = Masked.RARE
        table[self.types, 0] = Masked.UNUSED
        table[self.types, 1] = thresholds(self.vocabulary.keep_probabilities(sample))
        table[own_types, 0] = Masked.RARE
        wanted_types = own_types if wanted.keys is own.keys else self.lexicon.find(wanted.keys)
        table[wanted_types, 0] = np.arange(len(wanted))
        table[wanted_types, 1] = thresholds(wanted.keep_probabilities(sample))
        # A rare token is still rare if it happens to be spelled like a context of another kind.
        lookalike = np.zeros(len(table), bool)
        lookalike[own_types] = True
        lookalike[self.types], lookalike[-1] = False, True
        table[lookalike] = Masked.RARE, 0
        return table.take(np.append(np.intp(-1), self.lexicon.types), axis=0)


def thresholds(probabilities: NDArray[np.float64]) -> NDArray[np.int64]:
    """Chances to survive, as the kernels take them."""
    return np.ceil(probabilities * 2**31).astype(np.int64) - 1
