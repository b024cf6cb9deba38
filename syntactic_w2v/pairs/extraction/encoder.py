"""From a passage's arcs to pairs of ids, with rare and subsampled words masked."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...contexts.arcs import ArcTable
from ...contexts.column import Column
from ...contexts.passage import Passage
from ...contexts.rules import as_bytes
from ...contexts.tokens import Token
from ...contexts.union import union
from . import _encoding
from ._encoding import State, subkey
from .labelled import LabelledContexts
from .reader import Reader

Ints = NDArray[np.int32]

_TOKEN_DRAWS, _LABEL_DRAWS, _WEIGHT_DRAWS = range(3)


class Encoded(NamedTuple):
    """Pairs of ids, with the position of each context in the passage."""

    words: Ints
    contexts: Ints
    places: Ints
    weights: NDArray[np.float64] | None
    labelled: bool


@dataclass(frozen=True)
class Chance:
    """The randomness of one passage in one epoch, which takes `n_laps` over the corpus."""

    key: int
    n_words: int
    lap: int
    n_laps: int

    @cached_property
    def draws(self) -> NDArray[np.float64]:
        """One number for each position, which decides the repeats of all the arcs that have it as context.

        Under a dynamic window that is word2vec's own scheme, in which each centre word draws one radius.
        """
        return _encoding.draws(self.n_words, subkey(self.key, _WEIGHT_DRAWS), self.lap, self.n_laps)


@dataclass(frozen=True)
class _Mask:
    words: Ints
    contexts: Ints
    chance: Chance | None

    @cached_property
    def best(self) -> Ints:
        return self.words if self.words is self.contexts else np.maximum(self.words, self.contexts)

    @cached_property
    def kept(self) -> NDArray[np.bool_]:
        return self.best > State.SKIPPED.value

    @property
    def draws(self) -> NDArray[np.float64] | None:
        return self.chance.draws if self.chance and self.chance.n_laps == 1 else None


@dataclass(frozen=True)
class Encoder:
    """The tables that give ids. Each is indexed by the ids of its token's column, and described in `_encoding`.

    Attributes:
        types: Each context token's types, as they appear in the codes of labelled contexts.
        labelled_table: Indexed by one more than a number in `labelled`. Without it, those numbers are the ids.
    """

    reader: Reader
    word_table: Ints
    context_tables: dict[Token, Ints]
    types: dict[Token, Ints]
    labelled: LabelledContexts
    labelled_table: Ints | None

    def encode(self, passage: Passage, key: int = 0, chance: Chance | None = None) -> Iterator[Encoded]:
        """The pairs that survive subsampling by `key`. With `chance`, windows have had their draws already."""
        present, word_token = as_bytes(passage.present), self.reader.word_token
        # Both sides of a position share one draw, so that a word is subsampled as a whole.
        token_key = subkey(key, _TOKEN_DRAWS)
        words = _encoding.states(passage.column(word_token.column).ids, present, self.word_table, token_key)
        for token, terms in self.reader.groups.items():
            ids, table = passage.column(token.column).ids, self.context_tables[token]
            contexts = words if table is self.word_table else _encoding.states(ids, present, table, token_key)
            mask = _Mask(words, contexts, chance)
            for arcs in union(terms, passage, mask):
                if arcs.labels is None:
                    yield Encoded(*_encoding.plain_pairs(*arcs[:2], arcs.weights, words, contexts), False)
                else:
                    types = self.types[token].take(ids)
                    types |= -(mask.best == State.RARE.value).view(np.int8)
                    yield self._labelled(arcs, arcs.labels, words, types, subkey(key, _LABEL_DRAWS))

    def _labelled(self, arcs: ArcTable, labels: Column, states: Ints, types: Ints, key: int) -> Encoded:
        numbers = self.labelled.label_numbers(labels.names)
        words, codes, places, weights = _encoding.labelled_pairs(
            arcs.words, arcs.contexts, arcs.weights, labels.ids, numbers, states, types
        )
        contexts = self.labelled.numbers(codes)
        if self.labelled_table is None:
            return Encoded(words, contexts, places, weights, True)
        left = slice(_encoding.thin(words, contexts, places, weights, self.labelled_table, key))
        return Encoded(
            words[left], contexts[left], places[left], None if weights is None else weights[left], True
        )
