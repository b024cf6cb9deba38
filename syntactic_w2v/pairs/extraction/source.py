"""The `Source` of a corpus and a context."""

import hashlib
import json
from concurrent.futures import Executor
from functools import cached_property
from typing import Any

import numpy as np

from ...arguments import switch, whole_number
from ...contexts import Context, get_context
from ...contexts._arcs import stable_order
from ...contexts.rules import DEFAULT_SIZE, DEFAULT_WEIGHTING
from ...contexts.tokens import choose_tokens
from ...corpus import Corpus
from ...corpus.batch import Batch
from ..source import LocatedPairs, Sampling, WeightedPairs
from ..vocabulary import Selector, Vocabulary
from .counting import take_census
from .reader import Reader
from .stream import CorpusStream
from .tasks import Runner


class CorpusSource:
    """Counts the corpus at once, and makes its pairs again whenever they are asked for.

    Attributes:
        settings: How the pairs are made, with every default filled in, as JSON holds it.
    """

    has_positions = True

    def __init__(
        self,
        corpus: Corpus,
        context: Context,
        *,
        token: str | None = None,
        context_token: str | None = None,
        keep_punct: bool = False,
        multiword: bool = False,
        select_words: Selector,
        select_contexts: Selector,
        workers: int = 1,
        executor: Executor | None = None,
        progress: bool | None = None,
    ) -> None:
        keep_punct, multiword = switch("keep_punct", keep_punct), switch("multiword", multiword)
        self.corpus = corpus
        self.context = get_context(context, window=DEFAULT_SIZE, weighting=DEFAULT_WEIGHTING)
        tokens = choose_tokens(token, context_token, corpus.parsed)
        self.settings: dict[str, Any] = {
            "context": str(self.context),
            "token": tokens[0].name,
            "context_token": tokens[1].name,
            "keep_punct": keep_punct,
            "multiword": multiword,
        }
        self._reader = Reader(corpus, self.context, tokens, keep_punct, multiword)
        runner = Runner(corpus, whole_number("workers", workers, 1), executor, progress)
        self._census = take_census(self._reader, select_words, select_contexts, runner)
        self._scratch = runner.scratch if self._census.spool else None
        self._bounds = corpus.bounds(self._reader.listed_words)
        self.words, self.contexts = self._census.sides.words, self._census.sides.contexts
        self.dropped_words, self.n_pairs = self._census.dropped_words, self._census.n_pairs
        self.n_parts = len(self._bounds) - 1

    @cached_property
    def fingerprint(self) -> str:
        sides = self._census.sides
        selections = [sides.word_selection, *sides.context_selections.values()]
        recipe = [self.corpus.fingerprint, self.context.fingerprint, self.settings, self.n_pairs]
        digest = hashlib.sha256(json.dumps([*recipe, self.words.keys, self.contexts.keys]).encode())
        for array in [self.words.weights, self.contexts.weights, *(each.types for each in selections)]:
            digest.update(array.tobytes())
        return digest.hexdigest()

    @property
    def raw_counts(self) -> tuple[list[str], np.ndarray]:
        lexicon = self._census.sides.word_selection.lexicon
        return lexicon.keys, lexicon.counts

    def located(self, start: int, stop: int, words: Vocabulary, contexts: Vocabulary) -> LocatedPairs:
        last = vars(self).get("_last")
        if last is None or last[:2] != (words, contexts):
            last = self._last = words, contexts, self._census.sides.encoder(words, contexts, 0)
        encoder, offsets = last[2], self.corpus.span(start, stop).offsets
        found, word_positions, context_positions = [], [], []

        def work(batch: Batch) -> None:
            first, ids = int(offsets[batch.start - start]), encoder.word_ids(batch)
            for pairs in list(encoder.encode(batch, located=True)):
                found.append(WeightedPairs(ids[pairs.words], pairs.contexts, pairs.weights))
                word_positions.append(pairs.words + first)
                context_positions.append(pairs.places + first)

        self._reader.in_pieces(start, stop, work)
        return LocatedPairs(
            *_joined(found), np.concatenate(word_positions), np.concatenate(context_positions), offsets
        )

    def weighted(self, part: int) -> WeightedPairs:
        if not 0 <= part < self.n_parts:
            raise IndexError(f"There is no part {part} among {self.n_parts}.")
        start, stop = self._bounds[part : part + 2].tolist()
        return _joined(self._reader.in_pieces(start, stop, self._in_order))

    def stream(self, sampling: Sampling) -> CorpusStream:
        return CorpusStream(self._census, sampling)

    def _in_order(self, batch: Batch) -> WeightedPairs:
        """The batch's pairs, in the order of their contexts in the text."""
        if self._census.spool is not None:
            self._census.spool.fill(batch)
        found = list(self._census.sides.own_encoder.encode(batch))
        order = stable_order(np.concatenate([pairs.places for pairs in found]), batch.n_words)
        words, contexts, weights = _joined([WeightedPairs(*pairs[:2], pairs.weights) for pairs in found])
        return WeightedPairs(
            words.take(order), contexts.take(order), None if weights is None else weights.take(order)
        )


def _joined(pieces: list[WeightedPairs]) -> WeightedPairs:
    if len(pieces) == 1:
        return pieces[0]
    words, contexts, weights = zip(*pieces, strict=True)
    if all(each is None for each in weights):
        return WeightedPairs(np.concatenate(words), np.concatenate(contexts), None)
    filled = [np.ones(len(piece.words)) if piece.weights is None else piece.weights for piece in pieces]
    return WeightedPairs(np.concatenate(words), np.concatenate(contexts), np.concatenate(filled))
