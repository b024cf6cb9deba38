"""From the data arguments of a word2vec method to a source of pairs."""

import logging
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

import numpy as np
from gensim.utils import keep_vocab_item
from numpy.typing import NDArray

from ...contexts.registry import default_context
from ...corpus import Corpus, open_corpus, open_plain_text
from ...corpus.opening import is_stored
from ...pairs import Pairs, resolve_pairs
from ...pairs.extraction import CorpusSource
from ...pairs.source import Source
from ...pairs.vocabulary import Selector
from .state import State

logger = logging.getLogger(__name__)

TrimRule = Callable[[str, int, int], int]

TOKEN_OPTIONS = ("token", "context_token", "keep_punct", "multiword")


def open_data(
    model: State, sentences: Any, corpus_file: Any, pairs: Any, log_every: int | None = None
) -> Corpus | Pairs:
    """Whichever of the three was given, as a corpus or as pairs."""
    if sum(data is not None for data in (sentences, corpus_file, pairs)) != 1:
        raise TypeError(
            "Give exactly one of: sentences (a Corpus, a path or token lists), corpus_file, pairs. "
            "The second argument is corpus_file, so give a context by name, as context=."
        )
    if corpus_file is not None:
        return open_plain_text(corpus_file, workers=model.workers, progress=model.progress)
    if pairs is not None or isinstance(sentences, Pairs):
        return _open_pairs(model, sentences if pairs is None else pairs)
    if log_every and isinstance(sentences, Iterable) and not is_stored(sentences):
        sentences = _logged(sentences, log_every) if logger.isEnabledFor(logging.INFO) else sentences
    return open_corpus(sentences, workers=model.workers, progress=model.progress)


def _logged(sentences: Iterable[Any], every: int) -> Iterator[Any]:
    for number, sentence in enumerate(sentences):
        if number % every == 0:
            logger.info("reading sentence %i", number)
        yield sentence


def _open_pairs(model: State, pairs: Any) -> Pairs:
    if not isinstance(pairs, Pairs):
        pairs = resolve_pairs(None, pairs, workers=model.workers, progress=model.progress)
    if not model.sg and not pairs.source.has_positions:
        raise ValueError(
            "CBOW averages the words that share a context's position in a sentence, and bare pairs have no "
            "positions. Use sg=1, or train on a corpus."
        )
    return pairs


@dataclass(frozen=True)
class Admission:
    """gensim's rules for which keys enter a vocabulary. Those in `known` are in it already."""

    min_count: int
    max_size: int | None
    trim_rule: TrimRule | None
    known: dict[str, int]

    def least_count(self, counts: NDArray[np.int64]) -> int:
        """`min_count`, raised until at most `max_size` keys reach it."""
        if self.max_size is None or self.max_size >= len(counts):
            return self.min_count
        return max(self.min_count, int(np.sort(counts)[-self.max_size - 1]) + 1)

    def __call__(self, keys: Sequence[str], counts: NDArray[np.int64]) -> NDArray[np.bool_]:
        least = self.least_count(counts)
        if self.trim_rule is None:
            admitted = counts >= least
        else:
            verdicts = (
                keep_vocab_item(key, count, least, self.trim_rule)
                for key, count in zip(keys, counts.tolist(), strict=True)
            )
            admitted = np.fromiter(verdicts, bool, len(counts))
        return admitted | among(self.known)(keys, counts) if self.known else admitted


def among(known: Container[str]) -> Selector:
    """Keep the keys that a model has."""
    return lambda keys, counts: np.fromiter((key in known for key in keys), bool, len(counts))


def known_words(model: State) -> Selector:
    """Keep the model's words. Those dropped for want of a pair of their own may still be part of a context."""
    return among({*model.wv.key_to_index, *model.dropped_words})


def corpus_source(
    model: State,
    corpus: Corpus,
    select_words: Selector,
    select_contexts: Selector,
    executor: Executor | None = None,
) -> Source:
    """Count the corpus under the model's context. The first corpus settles the context's default."""
    if model.context is None:
        model.context = default_context(corpus)
    return CorpusSource(
        corpus,
        model._resolved_context(),
        **{name: getattr(model, name) for name in TOKEN_OPTIONS},
        select_words=select_words,
        select_contexts=select_contexts,
        workers=model.workers,
        executor=executor,
        progress=model.progress,
    )
