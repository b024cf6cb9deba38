"""Probabilities from a trained model."""

import logging
import time
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import log_expit, softmax

from ...corpus import Corpus, open_corpus
from ...corpus.batch import Batch
from ...corpus.opening import is_stored
from ...pairs.extraction import CorpusSource
from ...pairs.source import NoPairsError
from ._huffman import huffman_paths
from .feed import TOKEN_OPTIONS, among, known_words
from .state import State, vocabulary_of

logger = logging.getLogger(__name__)

_EXAMPLES_AT_ONCE = 1 << 12


def likeliest_contexts(model: State, words: Iterable[str], topn: int) -> list[tuple[str, float]] | None:
    if not model.negative:
        raise RuntimeError(
            "Predicting contexts needs their vectors, which come from training with negative > 0."
        )
    _check_contexts(model)
    if isinstance(words, str):
        raise TypeError(f"Give a list of words, such as [{words!r}], not a string.")
    known = [word for word in words if word in model.wv]
    if not known:
        logger.warning("None of the words is in the vocabulary, so there is no prediction.")
        return None
    hidden = model.wv[known].sum(axis=0) / (len(known) if model.cbow_mean else 1)
    chances = softmax(model.cv.vectors @ hidden)
    return [
        (model.cv.index_to_key[row], float(chances[row]))
        for row in np.argsort(-chances, kind="stable")[:topn]
    ]


def sentence_scores(
    model: State, sentences: Any, most: float, chunksize: int, report_delay: float
) -> NDArray[np.float32]:
    """Each sentence's log probability: that of the path to each of its arcs' contexts in the Huffman tree."""
    if not model.hs:
        raise RuntimeError("Only hierarchical softmax gives probabilities to score by. Train with hs=1.")
    _check_contexts(model)
    has_words: list[bool] = []
    if not is_stored(sentences):
        sentences = _noting_empty(sentences, has_words)
    corpus = open_corpus(sentences, workers=model.workers, progress=model.progress)
    has_words = has_words or [True] * corpus.n_sentences
    if len(has_words) > most:
        raise ValueError(f"There are {len(has_words):,} sentences to score. Raise total_sentences to that.")
    scores, places = np.zeros(len(has_words), np.float32), np.flatnonzero(has_words)
    try:
        scorer = _Scorer(model, corpus)
    except NoPairsError:
        return scores
    reported = time.monotonic()
    for start in range(0, corpus.n_sentences, chunksize):
        stop = min(start + chunksize, corpus.n_sentences)
        scores[places[start:stop]] = scorer.scores(start, stop)
        if time.monotonic() - reported >= report_delay:
            logger.info("scored %i of %i sentences", stop, corpus.n_sentences)
            reported = time.monotonic()
    return scores


def _check_contexts(model: State) -> None:
    if not len(model._cv):
        raise RuntimeError("The model has no contexts yet. Train it first.")


def _noting_empty(sentences: Iterable[Any], has_words: list[bool]) -> Iterator[Any]:
    """A corpus leaves out empty sentences, and each still needs its score."""
    for sentence in sentences:
        sentence = list(sentence) if isinstance(sentence, Iterator) else sentence
        has_words.append(len(sentence) > 0)
        yield sentence


class _Scorer(CorpusSource):
    """A corpus's arcs under a model's vocabularies, sentence by sentence."""

    def __init__(self, model: State, corpus: Corpus) -> None:
        super().__init__(
            corpus,
            model._resolved_context(),
            **{name: getattr(model, name) for name in TOKEN_OPTIONS},
            select_words=known_words(model),
            select_contexts=among(model._cv.key_to_index),
            workers=model.workers,
            progress=model.progress,
        )
        contexts = vocabulary_of(model._cv)
        self.model, (self.starts, self.steps) = model, huffman_paths(contexts.weights)
        self.encoder = self._census.sides.encoder(vocabulary_of(model.wv), contexts, 0)

    def scores(self, start: int, stop: int) -> NDArray[np.float64]:
        return np.concatenate(self._reader.in_pieces(start, stop, self._batch_scores))

    def _batch_scores(self, batch: Batch) -> NDArray[np.float64]:
        scores = np.zeros(len(batch.offsets) - 1)
        for words, contexts, places, *_ in self.encoder.encode(batch):
            # An example is an arc or, under CBOW, all the arcs to one context at one position.
            keys = np.arange(len(words)) if self.model.sg else places.astype(np.int64) << 32 | contexts
            _, firsts, examples, sizes = np.unique(keys, True, True, True)
            shares = 1 / sizes[examples] if self.model.cbow_mean else np.ones(len(words))
            shape = len(firsts), len(self.model.wv)
            inputs = csr_array((shares.astype(np.float32), (examples, words)), shape)
            for first in range(0, len(firsts), _EXAMPLES_AT_ONCE):
                some = slice(first, first + _EXAMPLES_AT_ONCE)
                found = self._log_chances(inputs[some] @ self.model.wv.vectors, contexts[firsts[some]])
                np.add.at(scores, batch.sentence[places[firsts[some]]], found)
        return scores

    def _log_chances(self, inputs: NDArray[np.float32], contexts: NDArray[np.int32]) -> NDArray[np.float64]:
        sums, starts = np.zeros(len(contexts)), self.starts[contexts]
        lengths = self.starts[contexts + 1] - starts
        for depth in range(lengths.max()):
            going = np.flatnonzero(lengths > depth)
            steps = self.steps[starts[going] + depth]
            dots = np.vecdot(inputs[going], self.model.syn1[steps // 2])
            sums[going] += log_expit(np.where(steps % 2, -dots, dots))
        return sums
