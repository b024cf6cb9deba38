"""Token lists as gensim takes them: an iterable that is read on each pass, and may give other data each time."""

import inspect
import logging
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np
from gensim.models.word2vec import BrownCorpus, LineSentence, PathLineSentences, Text8Corpus

from ...corpus import Corpus, open_corpus
from ...corpus.opening import check_sentences
from ...corpus.sentence import Sentence, column_values
from ...errors import InputWarning, warn
from ...native._strings import are_strings
from ...pairs.integers import spelling_of

logger = logging.getLogger(__name__)

# So many words of the second pass are compared with the first. A callback may change the data at any time, so with
# callbacks the start of each later pass is compared too.
_COMPARED_WORDS, _WATCHED_WORDS = 1 << 18, 1 << 10
_UNCHANGING = (list, tuple, np.ndarray, LineSentence, PathLineSentences, Text8Corpus, BrownCorpus)
_END: Any = object()
_SPENT = (
    "The token lists hold no words. "
    "A generator can be read only once: if this one was used before, make a new one."
)


class TokenLists:
    """Reads the first pass into a corpus, and any later pass only if it differs.

    Attributes:
        corpus: The latest pass that had a word, or None if none had.
        empty: The numbers of its sentences that have no word, which a corpus leaves out.
        is_used: Whether `corpus` has served, for the vocabulary or for an epoch.
        is_fresh: Whether the passes differ. None while that is not known.
    """

    def __init__(self, source: Any, progress: bool | None, log_every: int = 0) -> None:
        check_sentences(source)
        self._progress, self._log_every = progress, log_every if logger.isEnabledFor(logging.INFO) else 0
        self._source = source if _starts_again(source) else None
        self.is_fresh = False if type(source) in _UNCHANGING or self._source is None else None
        self.corpus: Corpus | None = None
        self.empty: list[int] = []
        self.is_used = False
        self._read(_spelled(iter(source)))
        if self._source is None and self.corpus is None and not self.empty:
            raise ValueError(_SPENT)

    def follow(self, earlier: "TokenLists") -> None:
        """If `earlier` read the same iterable, the two whole passes show whether it gives fresh data."""
        if self.is_fresh is None and self._source is earlier._source and earlier.corpus:
            if self.corpus is None:
                raise ValueError(_SPENT)
            self.is_fresh = self.corpus.fingerprint != earlier.corpus.fingerprint

    def next_pass(self, watched: bool) -> None:
        """Make `corpus` the data of another epoch. `watched` says that a callback may have changed the iterable."""
        was_used, self.is_used = self.is_used, True
        if not was_used or self._source is None or (self.is_fresh is False and not watched):
            return
        if self.is_fresh:
            self._read(_spelled(iter(self._source)))
            return
        try:
            self._compare(self._source)
        except Exception as error:
            if self.is_fresh:
                raise
            self._source, self.is_fresh = None, False
            warn(
                f"The sentences cannot be read again ({error!r}), so every epoch takes their first pass.",
                InputWarning,
            )

    def release(self) -> None:
        """Let go of an iterable that gives nothing new, so that the model does not keep its memory."""
        if self.is_fresh is False:
            self._source = None

    def _compare(self, source: Any) -> None:
        """Read the start of a pass, and the rest only if that start is new."""
        sentences, earlier = _spelled(iter(source)), self.corpus
        if isinstance(source, Iterator):  # If it were left halfway, it might go on from there.
            self._read(sentences)
            self.is_fresh = bool(self.corpus and earlier and self.corpus.fingerprint != earlier.fingerprint)
            return
        n_words = _COMPARED_WORDS if self.is_fresh is None else _WATCHED_WORDS
        start: list[Any] = []
        while n_words > 0 and (sentence := next(sentences, _END)) is not _END:
            start.append(sentence[:] if isinstance(sentence, list) else sentence)  # It may be reused.
            n_words -= len(sentence)
        self.is_fresh = any(start) and not self._begins_with(open_corpus(start, progress=False), n_words > 0)
        if self.is_fresh:
            self._read(chain(start, sentences))

    def _begins_with(self, start: Corpus, is_whole: bool) -> bool:
        corpus, n = self.corpus, start.n_sentences
        if corpus is None or n > corpus.n_sentences or (is_whole and n < corpus.n_sentences):
            return False
        ours, theirs = corpus.span(0, n), start.span(0, n)
        same_lengths = np.array_equal(ours.offsets, theirs.offsets)
        return same_lengths and column_values(ours, "form") == column_values(theirs, "form")

    def _read(self, sentences: Iterator[Any]) -> None:
        empty: list[int] = []

        def noted() -> Iterator[Any]:
            for number, sentence in enumerate(sentences):
                if self._log_every and number % self._log_every == 0:
                    logger.info("reading sentence %i", number)
                if _is_empty(sentence):
                    empty.append(number)
                yield sentence

        rest = noted()
        first = next((sentence for sentence in rest if not _is_empty(sentence)), _END)
        if first is not _END:  # The empty sentences stay, since an error gives a sentence's number.
            self.corpus = open_corpus(chain([[]] * len(empty), [first], rest), progress=self._progress)
        if first is not _END or self.corpus is None:
            self.empty = empty


def _spelled(iterator: Iterator[Any]) -> Iterator[Any]:
    """Each sentence as a list of strings. What is no sentence is left for the corpus to refuse."""
    spell = lru_cache(maxsize=None, typed=True)(spelling_of)
    # Not `for`, which would call __iter__: some iterators start again when it is called.
    while (sentence := next(iterator, _END)) is not _END:
        if type(sentence) is not list and _is_token_list(sentence):
            sentence = sentence.tolist() if isinstance(sentence, np.ndarray) else list(sentence)
        if type(sentence) is list and not are_strings(sentence):
            try:
                sentence = list(map(spell, sentence))
            except TypeError:  # A token has no hash, and the corpus will name it.
                sentence = list(map(spelling_of, sentence))
        yield sentence


def _starts_again(source: Any) -> bool:
    """Generators, files and `map`s are read once. An iterator of the user's own class may reset itself."""
    return not isinstance(source, Iterator) or inspect.isfunction(type(source).__iter__)


def _is_token_list(sentence: Any) -> bool:
    if isinstance(sentence, str | bytes | Mapping | set | frozenset | Sentence | np.generic):
        return False
    return isinstance(sentence, Iterable) or hasattr(sentence, "__getitem__")


def _is_empty(sentence: Any) -> bool:
    return type(sentence) is list and not sentence
