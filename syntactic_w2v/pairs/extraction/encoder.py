"""From a batch's arcs to pairs of ids, with rare and subsampled words masked."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...contexts.arcs import ArcTable, as_bytes
from ...contexts.context import union
from ...contexts.rules import Window
from ...contexts.tokens import Token
from ...corpus.batch import Batch
from ...corpus.column import Column
from . import _encoding
from ._encoding import State, subkey
from ._window import Neighbours
from .labelled import Discovered, Known
from .reader import Reader

Ints = NDArray[np.int32]

_TOKEN_DRAWS, _LABEL_DRAWS, _WEIGHT_DRAWS = range(3)


class Encoded(NamedTuple):
    """Pairs of ids, with the position of each context in the batch."""

    words: Ints
    contexts: Ints
    places: Ints
    weights: NDArray[np.float64] | None
    labelled: bool


@dataclass(frozen=True)
class Chance:
    """The randomness of one batch in one epoch, which takes `n_laps` over the corpus."""

    key: int
    n_words: int
    lap: int
    n_laps: int

    @property
    def draw_key(self) -> int:
        return subkey(self.key, _WEIGHT_DRAWS)

    @cached_property
    def draws(self) -> NDArray[np.float64]:
        """One number for each position, which decides the repeats of all the arcs that have it as context.

        Under a dynamic window that is word2vec's own scheme, in which each centre word draws one radius.
        """
        return _encoding.draws(self.n_words, self.draw_key, self.lap, self.n_laps)


@dataclass(frozen=True)
class _Mask:
    words: Ints
    contexts: Ints
    chance: Chance | None

    @cached_property
    def kept(self) -> NDArray[np.bool_]:
        best = self.words if self.words is self.contexts else np.maximum(self.words, self.contexts)
        return best > State.SKIPPED.value

    @property
    def draws(self) -> NDArray[np.float64] | None:
        return self.chance.draws if self.chance and self.chance.n_laps == 1 else None


@dataclass(frozen=True)
class Encoder:
    """The tables that give ids.

    Attributes:
        tables: For each context token, a table for each column that it and the words are read from. Together
            they hold the words' side and then the contexts', or just one side if the two are alike.
        types: For each context token, what stands in codes for each id in its column: its type or, once the
            labelled contexts are known, its region.
        labelled: If `Discovered`, labelled contexts get its numbers as their ids.
    """

    reader: Reader
    tables: dict[Token, dict[str, Ints]]
    types: dict[Token, Ints]
    labelled: Discovered | Known

    def encode(
        self, batch: Batch, key: int = 0, chance: Chance | None = None, *, located: bool = False
    ) -> Iterator[Encoded]:
        """The pairs that survive subsampling by `key`. Given `chance`, windows may have used its draws."""
        for token, terms in self.reader.groups.items():
            mask = self._mask(batch, token, subkey(key, _TOKEN_DRAWS), chance)
            if located:
                mask = _Mask(
                    np.where(mask.words < 0, mask.words, np.arange(batch.n_words, dtype=np.int32)),
                    mask.contexts,
                    chance,
                )
            if steps := self.reader.chains[token]:
                chains = [(rule.parents(batch), up, down) for rule, up, down in steps]
                yield Encoded(*_encoding.chain_pairs(chains, mask.words, mask.contexts), None, False)
                continue
            for arcs in union(terms, batch, mask):
                if arcs.labels is None:
                    found = _encoding.plain_pairs(*arcs[:2], arcs.weights, mask.words, mask.contexts)
                    yield Encoded(*found, labelled=False)
                else:
                    types = self.types[token].take(batch.column(token.column).ids)
                    yield self._labelled(arcs, arcs.labels, mask, types, subkey(key, _LABEL_DRAWS))

    def word_ids(self, batch: Batch) -> Ints:
        return self._mask(batch, next(iter(self.tables)), 0, None).words

    def neighbours(self, batch: Batch, window: Window, key: int = 0) -> Neighbours:
        """For a context that is `window` alone, the short way to what `encode` gives."""
        (token,) = self.tables
        mask = self._mask(batch, token, subkey(key, _TOKEN_DRAWS), None)
        offsets = batch.offsets
        return Neighbours(mask.words, mask.contexts, offsets, window.profile, window.left, window.right)

    def _mask(self, batch: Batch, token: Token, key: int, chance: Chance | None) -> _Mask:
        # Both sides of a position share one draw, so that a word is subsampled as a whole.
        sides = [
            side
            for column, table in self.tables[token].items()
            for side in _encoding.states(batch.column(column).ids, as_bytes(batch.present), table, key)
        ]
        return _Mask(sides[0], sides[-1], chance)

    def _labelled(self, arcs: ArcTable, labels: Column, mask: _Mask, types: Ints, key: int) -> Encoded:
        numbers = self.labelled.label_numbers(labels.names)
        words, codes, places, weights = _encoding.labelled_pairs(
            *arcs[:2], arcs.weights, labels.ids, numbers, mask.words, mask.contexts, types
        )
        if isinstance(self.labelled, Discovered):
            contexts = self.labelled.codes.add(codes)
        else:
            known = self.labelled
            contexts = _encoding.thin(words, codes, places, weights, known.slots, known.thresholds, key)
        left = slice(len(contexts))
        return Encoded(words[left], contexts, places[left], None if weights is None else weights[left], True)
