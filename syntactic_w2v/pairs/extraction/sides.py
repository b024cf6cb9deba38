"""A corpus's words and contexts, and the encoders that they give for any vocabularies."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...contexts.tokens import Token
from ..vocabulary import Vocabulary
from .encoder import Encoder
from .labelled import Known, Readings, first_types, read_keys
from .lexicon import Lexicon, Selection
from .reader import Reader


@dataclass(frozen=True)
class Sides:
    """The tokens that were selected on each side, and the vocabularies that came of them so far.

    Attributes:
        readings: The codes of `contexts`, unless no labelled arc was seen.
    """

    reader: Reader
    word_selection: Selection
    context_selections: dict[Token, Selection]
    words: Vocabulary
    contexts: Vocabulary
    readings: Readings | None = None

    @property
    def context_lexicons(self) -> list[Lexicon]:
        return [selection.lexicon for selection in self.context_selections.values()]

    def narrowed(self, word_weights: NDArray[np.float64], context_weights: NDArray[np.float64]) -> "Sides":
        """These sides with only the keys that have some weight, most frequent first."""
        words, word_order = _narrowed(self.words, word_weights)
        contexts, order = _narrowed(self.contexts, context_weights)
        new_ids = np.full(len(self.contexts), -1)
        new_ids[order] = np.arange(len(order))
        readings = self.readings
        if readings is not None:
            ids = new_ids[readings.ids]
            readings = Readings(readings.labels, readings.codes[ids >= 0], ids[ids >= 0])
        for lexicon in self.context_lexicons:
            lexicon.remember(contexts.keys, lexicon.find(self.contexts.keys)[order])
        lexicon = self.word_selection.lexicon
        lexicon.remember(words.keys, lexicon.find(self.words.keys)[word_order])
        return replace(self, words=words, contexts=contexts, readings=readings)

    def with_labelled(self, contexts: Vocabulary) -> "Sides":
        return replace(self, contexts=contexts, readings=read_keys(contexts.keys, self.context_lexicons))

    @cached_property
    def own_encoder(self) -> Encoder:
        """The encoder for these vocabularies, without subsampling."""
        return self.encoder(self.words, self.contexts, 0)

    def encoder(self, words: Vocabulary, contexts: Vocabulary, sample: float) -> Encoder:
        word_column = self.reader.word_token.column
        word_table = self.word_selection.table(self.words, words, sample)
        tables, types = {}, {}
        for lexicon, first in zip(self.context_lexicons, first_types(self.context_lexicons), strict=True):
            token = lexicon.token
            table = self.context_selections[token].table(self.contexts, contexts, sample)
            if token.column != word_column:
                tables[token] = {word_column: word_table, token.column: table}
            else:
                # Side by side, so that a word costs one cache miss.
                alike = np.array_equal(table, word_table)
                tables[token] = {word_column: table if alike else np.hstack([word_table, table])}
            types[token] = np.where(lexicon.types < 0, lexicon.types, lexicon.types + first)
        n_types = sum(len(lexicon.keys) for lexicon in self.context_lexicons)
        labelled = Known(self._readings(contexts), contexts.keep_probabilities(sample), n_types)
        if self.readings is not None:
            types = {token: labelled.regions[each] for token, each in types.items()}
        return Encoder(self.reader, tables, types, labelled)

    def _readings(self, contexts: Vocabulary) -> Readings:
        if self.readings is not None and contexts.keys == self.contexts.keys:
            return self.readings
        return read_keys([] if self.readings is None else contexts.keys, self.context_lexicons)


def _narrowed(vocabulary: Vocabulary, weights: NDArray[np.float64]) -> tuple[Vocabulary, NDArray[np.intp]]:
    used = np.flatnonzero(weights)
    order = used[np.argsort(-vocabulary.counts[used], kind="stable")]
    keys = list(map(vocabulary.keys.__getitem__, order.tolist()))
    return Vocabulary(keys, vocabulary.counts[order], weights[order], vocabulary.by_token[order]), order
