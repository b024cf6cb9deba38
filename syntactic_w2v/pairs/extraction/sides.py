"""A corpus's words and contexts, and the encoders that they give for any vocabularies."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...contexts.tokens import Token
from ..vocabulary import Vocabulary
from .encoder import Encoder
from .labelled import LabelledContexts, first_types, read_keys
from .lexicon import Lexicon, Selection, rows
from .reader import Reader


@dataclass(frozen=True)
class Sides:
    """The tokens that were selected on each side, and the vocabularies that came of them so far.

    Attributes:
        has_labels: Whether `contexts` includes labelled ones.
    """

    reader: Reader
    word_selection: Selection
    context_selections: dict[Token, Selection]
    words: Vocabulary
    contexts: Vocabulary
    has_labels: bool = False

    @property
    def context_lexicons(self) -> list[Lexicon]:
        return [selection.lexicon for selection in self.context_selections.values()]

    def narrowed(self, word_weights: NDArray[np.float64], context_weights: NDArray[np.float64]) -> "Sides":
        """These sides with only the keys that have some weight, most frequent first."""
        words, _ = _narrowed(self.words, word_weights)
        contexts, order = _narrowed(self.contexts, context_weights)
        sides = replace(self, words=words, contexts=contexts)
        # Reading millions of keys again would take longer than renumbering their readings.
        new_ids = np.full(len(self.contexts), -1)
        new_ids[order] = np.arange(len(order))
        labelled, ids = self._own_readings
        vars(sides)["_own_readings"] = labelled, new_ids[ids]
        return sides

    @cached_property
    def own_encoder(self) -> Encoder:
        """The encoder for these vocabularies, without subsampling."""
        return self.encoder(self.words, self.contexts, 0)

    def encoder(self, words: Vocabulary, contexts: Vocabulary, sample: float) -> Encoder:
        word_table = self.word_selection.table(self.words, words, sample)
        tables, types = {}, {}
        for lexicon, first in zip(self.context_lexicons, first_types(self.context_lexicons), strict=True):
            token = lexicon.token
            table = self.context_selections[token].table(self.contexts, contexts, sample)
            same = token == self.reader.word_token and np.array_equal(table, word_table)
            tables[token] = word_table if same else table
            types[token] = np.where(lexicon.types < 0, lexicon.types, lexicon.types + first)
        labelled, ids = (
            self._own_readings if contexts.keys == self.contexts.keys else self._readings(contexts)
        )
        labelled_table = rows(np.append(-1, ids), np.append(0, contexts.keep_probabilities(sample)[ids]))
        return Encoder(self.reader, word_table, tables, types, labelled, labelled_table)

    @cached_property
    def _own_readings(self) -> tuple[LabelledContexts, NDArray[np.intp]]:
        return self._readings(self.contexts)

    def _readings(self, contexts: Vocabulary) -> tuple[LabelledContexts, NDArray[np.intp]]:
        return read_keys(contexts.keys if self.has_labels else [], self.context_lexicons)


def _narrowed(vocabulary: Vocabulary, weights: NDArray[np.float64]) -> tuple[Vocabulary, NDArray[np.intp]]:
    used = np.flatnonzero(weights)
    order = used[np.argsort(-vocabulary.counts[used], kind="stable")]
    keys = list(map(vocabulary.keys.__getitem__, order.tolist()))
    return Vocabulary(keys, vocabulary.counts[order], weights[order], vocabulary.by_token[order]), order
