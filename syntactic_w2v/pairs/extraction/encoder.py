"""From a batch's arcs to pairs of ids, with rare and subsampled words masked."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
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
from ..vocabulary import Vocabulary
from . import _encoding
from ._encoding import Masked, subkey
from ._window import WindowPairs
from .labelled import LabelledCodes, LabelledTable, first_types
from .lexicon import FrequentTypes, Lexicon, thresholds
from .reader import BatchReader

Ints = NDArray[np.int32]

# One number for each position, which decides the repeats of all the arcs that have it as context. Under a dynamic
# window that is word2vec's own scheme, in which each centre word draws one radius.
Draws = Callable[[], NDArray[np.float64]]

TOKEN_DRAWS, LABEL_DRAWS, WEIGHT_DRAWS = range(3)  # The random streams under a batch's key.


@dataclass(frozen=True)
class CorpusKeys:
    """A corpus's frequent tokens on each side, and the two vocabularies that have come of them so far.

    Attributes:
        labelled: The labelled contexts among `contexts`, unless no labelled arc was seen.
        labels: The label of each of `contexts`, which is empty for a plain one, unless no labelled arc was seen.
    """

    word_types: FrequentTypes
    context_types: dict[Token, FrequentTypes]
    words: Vocabulary
    contexts: Vocabulary
    labelled: LabelledTable | None = None
    labels: Column | None = None

    @property
    def context_lexicons(self) -> list[Lexicon]:
        return [types.lexicon for types in self.context_types.values()]

    def narrowed(
        self, word_weights: NDArray[np.float64], context_weights: NDArray[np.float64]
    ) -> "CorpusKeys":
        """With only the keys that have some weight, most frequent first."""
        order = _order(self.contexts, context_weights)
        words = replace(self.words, weights=word_weights).take(_order(self.words, word_weights))
        contexts = replace(self.contexts, weights=context_weights).take(order)
        new_ids = np.full(len(self.contexts), -1)
        new_ids[order] = np.arange(len(order))
        labelled = self.labelled and self.labelled.renumbered(new_ids)
        labels = None if self.labels is None else self.labels[order]
        return replace(self, words=words, contexts=contexts, labelled=labelled, labels=labels)


def _order(vocabulary: Vocabulary, weights: NDArray[np.float64]) -> NDArray[np.intp]:
    """The ids that have some weight, most frequent first."""
    used = np.flatnonzero(weights)
    return used[np.argsort(-vocabulary.counts[used], kind="stable")]


class EncodedPairs(NamedTuple):
    """Pairs of ids, with the position of each context in the batch."""

    words: Ints
    contexts: Ints
    places: Ints
    weights: NDArray[np.float64] | None
    labelled: bool


class Tokens(NamedTuple):
    """Each position's id as a word and as a context, or why it is `Masked`, and where each sentence begins."""

    words: Ints
    contexts: Ints
    offsets: NDArray[np.int64]


@dataclass(frozen=True)
class _MaskedIds:
    """Each position's id on both sides, or why it has none. This is the `Mask` that a context's rules see."""

    words: Ints
    contexts: Ints
    drawn: Draws | None

    @cached_property
    def kept(self) -> NDArray[np.bool_]:
        best = self.words if self.words is self.contexts else np.maximum(self.words, self.contexts)
        return best > Masked.SKIPPED.value

    @property
    def draws(self) -> NDArray[np.float64] | None:
        return self.drawn() if self.drawn else None


class Encoder:
    """Gives a corpus's pairs the ids of two vocabularies, which need not be its own, and subsamples them."""

    def __init__(
        self,
        reader: BatchReader,
        keys: CorpusKeys,
        words: Vocabulary,
        contexts: Vocabulary,
        sample: float = 0,
    ) -> None:
        self.reader, self.n_words, self.n_contexts = reader, len(words), len(contexts)
        if keys.labelled is not None and contexts.keys == keys.contexts.keys:
            self._labelled = keys.labelled
        else:
            self._labelled = LabelledTable.of(contexts.keys if keys.labelled else [], keys.context_lexicons)
        # Nearly all labelled contexts are too rare to be subsampled, and share the last threshold.
        chances = contexts.keep_probabilities(sample)
        n_thinned = np.flatnonzero(chances < 1).max(initial=-1) + 1
        self._thresholds = thresholds(np.concatenate([[0], chances[:n_thinned], [1]])).astype(np.int32)

        # For each context token, a table for each column that it and the words are read from. Together they hold
        # the words' side and then the contexts', or just one side if the two are alike.
        self._tables: dict[Token, dict[str, Ints]] = {}
        # What stands in codes for each id in a token's column: its type or, once the labelled contexts are known,
        # its region.
        self._types: dict[Token, Ints] = {}
        word_column, word_table = reader.word_token.column, keys.word_types.table(keys.words, words, sample)
        for lexicon, first in zip(keys.context_lexicons, first_types(keys.context_lexicons), strict=True):
            token = lexicon.token
            table = keys.context_types[token].table(keys.contexts, contexts, sample)
            if token.column != word_column:
                self._tables[token] = {word_column: word_table, token.column: table}
            else:
                # Side by side, so that a word costs one cache miss.
                alike = np.array_equal(table, word_table)
                self._tables[token] = {word_column: table if alike else np.hstack([word_table, table])}
            types = np.where(lexicon.types < 0, lexicon.types, lexicon.types + first)
            self._types[token] = self._labelled.regions[types] if keys.labelled else types

    def encode(
        self,
        batch: Batch,
        key: int = 0,
        draws: Draws | None = None,
        *,
        new_codes: LabelledCodes | None = None,
        located: bool = False,
    ) -> Iterator[EncodedPairs]:
        """The pairs that survive subsampling by `key`.

        Args:
            draws: Lets windows leave out the arcs that weigh too little to be used.
            new_codes: Takes every labelled context that occurs, and gives its id.
            located: Give each word as its position, and not as its id.
        """
        if "continued" not in batch.columns or located or self.reader.slow_terms:
            yield from self._encode(batch, key, draws, new_codes, located)
            return
        wide, positions = batch.with_margins()
        for words, contexts, places, weights, labelled in self._encode(wide, key, None, new_codes, False):
            own = positions[places] >= 0
            weights = None if weights is None else weights[own]
            yield EncodedPairs(words[own], contexts[own], positions[places[own]], weights, labelled)

    def _encode(
        self, batch: Batch, key: int, draws: Draws | None, new_codes: LabelledCodes | None, located: bool
    ) -> Iterator[EncodedPairs]:
        for token, terms in self.reader.groups.items():
            mask = _MaskedIds(*self._ids(batch, token, key), draws)
            if located:
                positions = np.arange(batch.n_words, dtype=np.int32)
                mask = replace(mask, words=np.where(mask.words < 0, mask.words, positions))
            if reaches := self.reader.chains[token]:
                chains = [(rule.parents(batch), up, down) for rule, up, down in reaches]
                yield EncodedPairs(*_encoding.chain_pairs(chains, mask.words, mask.contexts), None, False)
                continue
            for arcs in union(terms, batch, mask):
                if arcs.labels is None:
                    found = _encoding.plain_pairs(*arcs[:2], arcs.weights, mask.words, mask.contexts)
                    yield EncodedPairs(*found, labelled=False)
                else:
                    types = self._types[token].take(batch.column(token.column).ids)
                    yield self._with_labels(arcs, arcs.labels, mask, types, key, new_codes)

    def window_pairs(self, batch: Batch, window: Window, key: int = 0) -> WindowPairs:
        """For a context that is `window` alone, the short way to what `encode` gives."""
        return WindowPairs(*self.tokens(batch, key), window.profile, window.left, window.right)

    def tokens(self, batch: Batch, key: int = 0) -> Tokens:
        """All that a context which is one window needs to know of the batch."""
        (token,) = self._tables
        batch, positions = batch.with_margins() if "continued" in batch.columns else (batch, None)
        words, contexts = self._ids(batch, token, key)
        if positions is not None:  # A word in a margin is a context only in its own batch.
            contexts = np.where(positions < 0, np.minimum(contexts, np.int32(Masked.UNUSED)), contexts)
        return Tokens(words, contexts, batch.offsets)

    def word_ids(self, batch: Batch) -> Ints:
        """Each position's word id, or why it has none. Only for an encoder that does not subsample."""
        return self._ids(batch, next(iter(self._tables)), 0)[0]

    def _ids(self, batch: Batch, token: Token, key: int) -> tuple[Ints, Ints]:
        # Both sides of a position share one draw, so that a word is subsampled as a whole.
        present, key = as_bytes(batch.present), subkey(key, TOKEN_DRAWS)
        sides = [
            side
            for column, table in self._tables[token].items()
            for side in _encoding.states(batch.column(column).ids, present, table, key)
        ]
        return sides[0], sides[-1]

    def _with_labels(
        self,
        arcs: ArcTable,
        labels: Column,
        mask: _MaskedIds,
        types: Ints,
        key: int,
        new_codes: LabelledCodes | None,
    ) -> EncodedPairs:
        numbers = (new_codes or self._labelled).label_numbers(labels.names)
        words, codes, places, weights = _encoding.labelled_pairs(
            *arcs[:2], arcs.weights, labels.ids, numbers, mask.words, mask.contexts, types
        )
        if new_codes is not None:
            contexts = new_codes.codes.add(codes)
        else:
            slots, key = self._labelled.slots, subkey(key, LABEL_DRAWS)
            contexts = _encoding.thin(words, codes, places, weights, slots, self._thresholds, key)
        left = slice(len(contexts))
        weights = None if weights is None else weights[left]
        return EncodedPairs(words[left], contexts, places[left], weights, labelled=True)
