"""The different tokens of a corpus, with their counts."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress, count, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...contexts.tokens import Token
from ...native._codes import Codes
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
        # None stands first, so that it has type -1.
        strings: list[Any] = [None, *token.spell_all(map(values.__getitem__, seen.tolist()))]
        firsts = _first_places(strings)
        is_first = firsts == np.arange(len(strings))
        self.keys: list[str] = list(compress(strings, is_first.tolist()))[1:]
        self.types = np.full(len(values), -1, np.int32)
        self.types[seen] = (np.cumsum(is_first) - 2)[firsts[1:]]
        counts = np.zeros(len(self.keys) + 1, np.int64)
        np.add.at(counts, self.types, value_counts)
        self.counts = counts[:-1]
        self._index: dict[str, int] | None = None
        self._answers: list[tuple[list[str], NDArray[np.int32]]] = []

    def find(self, keys: list[str]) -> NDArray[np.int32]:
        """The type of each key, or -1. The index is large and slow to build, and known lists need none."""
        for known, types in self._answers:
            if keys == known:
                return types
        index = self._index = self._index or dict(zip(self.keys, count()))
        return np.fromiter(map(index.get, keys, repeat(-1)), np.int32, len(keys))

    def remember(self, keys: list[str], types: NDArray[np.integer]) -> None:
        """Know these keys' types from now on, and free the index."""
        self._answers.append((keys.copy(), types.astype(np.int32)))
        self._index = None


def _first_places(strings: list[Any]) -> NDArray[np.intp]:
    """Where each string first occurs. Most are alone with their hash, and only the rest need a dictionary."""
    hashes = Codes().add(np.fromiter(map(hash, strings), np.int64, len(strings)))
    shared = np.flatnonzero(np.bincount(hashes)[hashes] > 1).tolist()
    places: dict[Any, int] = {}
    firsts = np.arange(len(strings))
    firsts[shared] = list(map(places.setdefault, map(strings.__getitem__, shared), shared))
    return firsts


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
        lexicon.remember(keys, types)
        return cls(
            lexicon,
            types,
            Vocabulary(keys, lexicon.counts[types], np.zeros(len(keys)), np.ones(len(keys), bool)),
        )

    def table(self, own: Vocabulary, wanted: Vocabulary, sample: float) -> NDArray[np.int32]:
        """The table for `states`, which gives the column's ids in `wanted`.

        `own` is what came of this selection. The types that it lacks had no pair, but they took up a place in
        windows when the pairs were counted, and still must.
        """
        # The last row is for type -1, and takes whatever is written for keys that the lexicon lacks.
        table = np.zeros((len(self.lexicon.keys) + 1, 2), np.int32)
        own_types = self.lexicon.find(own.keys)
        table[:, 0] = State.RARE
        table[self.types, 0] = State.UNUSED
        table[self.types, 1] = thresholds(self.vocabulary.keep_probabilities(sample))
        table[own_types, 0] = State.RARE
        wanted_types = own_types if wanted is own else self.lexicon.find(wanted.keys)
        table[wanted_types, 0] = np.arange(len(wanted))
        table[wanted_types, 1] = thresholds(wanted.keep_probabilities(sample))
        # A rare token is still rare if it happens to be spelled like a context of another kind.
        lookalike = np.zeros(len(table), bool)
        lookalike[own_types] = True
        lookalike[self.types], lookalike[-1] = False, True
        table[lookalike] = State.RARE, 0
        return table.take(np.append(-1, self.lexicon.types), axis=0)


def thresholds(probabilities: NDArray[np.float64]) -> NDArray[np.int64]:
    """Chances to survive, as the kernels take them."""
    return np.ceil(probabilities * 2**31).astype(np.int64) - 1
