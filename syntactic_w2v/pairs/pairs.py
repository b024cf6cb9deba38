"""`Pairs`, and the one way from a model's data to them."""

import difflib
import os
from collections.abc import Container, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import fields, replace
from itertools import islice
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..arguments import whole_number
from ..contexts.registry import ContextLike
from ..corpus import CorpusLike, open_corpus
from ..storage import StrPath
from ..tasks import in_threads, thread_count
from .extraction import CorpusSource
from .inputs import rows_from_arrays, rows_from_iterable
from .options import PairKeywords, PairOptions, with_default_windows
from .reading import listed, read_rows, read_vocabulary
from .rows import SuppliedRows
from .source import LocatedPairs
from .supplied import NOT_ON_AN_EXECUTOR, SuppliedSource, selected
from .vocabulary import Cutoff, Vocabulary
from .writing import write_files

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_STRINGS_AT_ONCE = 1 << 14


class Pairs:
    """Counted (word, context) pairs that can be read any number of times, and need not fit in memory.

    Make them with `from_corpus`, `from_file`, `from_iterable` or `from_arrays`. Iterating gives each arc or row
    once, as two strings, whatever its weight and before any sampling.

    Attributes:
        options: How they were made, with every default filled in.
        corpus: What they come from, or None if they were supplied.
    """

    def __init__(self, source: CorpusSource | SuppliedSource, options: PairOptions | None = None) -> None:
        if options is None or not isinstance(source, CorpusSource | SuppliedSource):
            raise TypeError("Make pairs with Pairs.from_corpus, from_file, from_iterable or from_arrays.")
        self.source = source
        self.options = replace(options, executor=None)
        self.corpus = source.corpus if isinstance(source, CorpusSource) else None

    @classmethod
    def from_corpus(
        cls, corpus: CorpusLike, context: ContextLike | None = None, **options: Unpack[PairKeywords]
    ) -> "Pairs":
        """The pairs that a context gives on a corpus. They are counted now, and made again when they are read.

        Args:
            corpus: A `Corpus`, a path to CoNLL-U or to a saved corpus, `Sentence`s or token lists.
            context: A spelling, a `Context` or a function. By default "dep2h" with trees and "window" without.

        Keyword Args:
            window: The size of any window in `context` that does not spell its own. By default 5.
            token, context_token, keep_punct, multiword, casing, stop_words, fold_numbers, rewrite: Which key stands
                for a word, if any. By default parsed words are lower-cased, without punctuation.
            min_count: Drop words with fewer tokens. By default 5.
            context_min_count: Drop contexts with fewer tokens or, if labelled, pairs. By default `min_count`.
            workers: Threads. By default one for each core.
            executor: Count on its workers, which must see the corpus's folder.
            progress: Show a bar. By default only in a terminal or a notebook.
        """
        return make_pairs(corpus, PairOptions.of(options, context=context))

    @classmethod
    def from_file(
        cls,
        path: StrPath,
        *,
        word_vocabulary: StrPath | None = None,
        context_vocabulary: StrPath | None = None,
        min_count: int = 1,
        context_min_count: int | None = None,
        workers: int | None = None,
        progress: bool | None = None,
    ) -> "Pairs":
        """Pairs from a file of "word context" or "word context count" lines, with spaces or tabs between.

        The file may be compressed, or a pipe. It is read once, now, and spooled.

        Args:
            word_vocabulary, context_vocabulary: word2vecf's files of "key count" lines. Only the keys that one
                lists are kept, and its counts are those that `min_count` and subsampling see.
            min_count: Drop words in fewer pairs.
            context_min_count: Drop contexts in fewer pairs. By default `min_count`.
        """
        options = _for_supplied(min_count, context_min_count, workers)
        given = [
            {} if file is None else read_vocabulary(file) for file in (word_vocabulary, context_vocabulary)
        ]
        return _supplied(read_rows(path, list(given[0]), thread_count(workers), progress), options, given)

    @classmethod
    def from_iterable(
        cls,
        pairs: Iterable[Sequence[Any]],
        *,
        min_count: int = 1,
        context_min_count: int | None = None,
        progress: bool | None = None,
    ) -> "Pairs":
        """Pairs from (word, context) or (word, context, count) items, or from a `Counter` of pairs.

        The iterable is read once, now, and spooled, so a generator will do. The minimum counts are of pairs.
        """
        options = _for_supplied(min_count, context_min_count)
        return _supplied(rows_from_iterable(pairs, progress), options)

    @classmethod
    def from_arrays(
        cls,
        words: ArrayLike,
        contexts: ArrayLike,
        counts: ArrayLike | None = None,
        *,
        word_keys: Iterable[str] | None = None,
        context_keys: Iterable[str] | None = None,
        min_count: int = 1,
        context_min_count: int | None = None,
    ) -> "Pairs":
        """Pairs from arrays of integer ids, and optionally of counts, which may be fractions.

        `word_keys[i]` is the string for word id `i`; without keys it is `str(i)`. The vocabularies are numbered
        anew, most frequent first. The minimum counts are of pairs.
        """
        options = _for_supplied(min_count, context_min_count)
        return _supplied(rows_from_arrays(words, contexts, counts, word_keys, context_keys), options)

    @property
    def words(self) -> Vocabulary:
        """The words that have a pair."""
        return self.source.words

    @property
    def contexts(self) -> Vocabulary:
        """The contexts that have a pair."""
        return self.source.contexts

    @property
    def dropped_words(self) -> list[str]:
        """Words that are frequent enough, but were left with no pair."""
        return self.source.dropped_words

    @property
    def settings(self) -> dict[str, Any]:
        """How the pairs were made from their corpus. Empty for supplied pairs."""
        return {} if self.corpus is None else self.options.settings

    @property
    def raw_counts(self) -> tuple[list[str], NDArray[np.int64]]:
        """Every word seen, however rare, in order of first occurrence, and its count."""
        return self.source.raw_counts

    @property
    def effective_min_count(self) -> int:
        """`min_count`, or the higher count that a model's `max_final_vocab` demanded."""
        return Cutoff(self.options.min_count, self.options.max_final_vocab).least_count(self.raw_counts[1])

    def __len__(self) -> int:
        return self.source.n_pairs

    def __repr__(self) -> str:
        made = "" if self.corpus is None else f" by {self.options.context}"
        return (
            f"<{len(self):,} Pairs{made}, of {len(self.words):,} words and {len(self.contexts):,} contexts>"
        )

    def __iter__(self) -> Iterator[tuple[str, str]]:
        word_key, context_key = self.words.keys.__getitem__, self.contexts.keys.__getitem__
        for words, contexts, _ in map(self.source.weighted, range(self.source.n_slices)):
            for start in range(0, len(words), _STRINGS_AT_ONCE):
                some = slice(start, start + _STRINGS_AT_ONCE)
                yield from zip(
                    map(word_key, words[some].tolist()),
                    map(context_key, contexts[some].tolist()),
                    strict=True,
                )

    def head(self, n: int = 10) -> list[tuple[str, str]]:
        """The first `n` pairs."""
        return list(islice(self, whole_number("n", n, 0)))

    def contexts_of(self, word: str, topn: int | None = 10) -> list[tuple[str, float]]:
        """A word's contexts with their summed weights, heaviest first; all of them if `topn` is None.

        This reads through the pairs. For many words, use `counts()`.
        """
        if topn is not None:
            whole_number("topn", topn, 0)
        if word not in self.words.index:
            raise KeyError(self._why_missing(word))
        wanted = self.words.index[word]

        def find(number: int) -> tuple[np.ndarray, np.ndarray | float]:
            words, contexts, weights = self.source.weighted(number)
            found = np.flatnonzero(words == wanted)
            return contexts[found], 1.0 if weights is None else weights[found].astype(np.float64)

        totals = np.zeros(len(self.contexts))
        for contexts, weights in in_threads(find, range(self.source.n_slices), thread_count(None)):
            np.add.at(totals, contexts, weights)
        seen = np.flatnonzero(totals)
        heaviest = seen[np.argsort(-totals[seen], kind="stable")][:topn]
        return [(self.contexts.keys[context], float(totals[context])) for context in heaviest]

    def located(
        self, start: int, stop: int, words: Vocabulary | None = None, contexts: Vocabulary | None = None
    ) -> LocatedPairs:
        """The pairs of `corpus[start:stop]` before any sampling, with their positions.

        Ids are those of `words` and `contexts`, by default the pairs' own. A pair that has none is left out.
        """
        if not isinstance(self.source, CorpusSource):
            raise ValueError("Supplied pairs have no sentences. Make the pairs with Pairs.from_corpus.")
        return self.source.located(
            start,
            stop,
            self.words if words is None else words,
            self.contexts if contexts is None else contexts,
        )

    def counts(
        self, *, workers: int | None = None, executor: Executor | None = None, progress: bool | None = None
    ) -> "csr_array":
        """The summed weight of each word (row) with each context (column), in the vocabularies' order.

        It spills to disk, so it needs little memory beyond the result, whose bits do not depend on the workers.
        `executor` is for the pairs of a corpus, in a folder that its workers share.
        """
        from .counting import count_matrix

        return count_matrix(self.source, thread_count(workers), executor, progress)

    def to_file(
        self,
        path: StrPath | IO[bytes] | None,
        *,
        word_vocabulary: StrPath | None = None,
        context_vocabulary: StrPath | None = None,
        separator: str | None = None,
        aggregate: bool = False,
        workers: int | None = None,
        progress: bool | None = None,
    ) -> None:
        """Write a pair file, atomically, and compressed if its suffix says so. Weights are a third column.

        Args:
            path: A file's name, an open binary file, or None to write only the vocabularies.
            word_vocabulary, context_vocabulary: Also write word2vecf's vocabulary files here.
            separator: A space or a tab. By default a space, unless a key has one. Any character that the file
                could not hold in a key is written as `_`.
            aggregate: Write each distinct pair once, with its summed weight.
        """
        vocabularies = word_vocabulary, context_vocabulary
        write_files(self.source, path, vocabularies, separator, aggregate, thread_count(workers), progress)

    def _why_missing(self, word: str) -> str:
        if word in self.dropped_words:
            return f"{word!r} was left with no pair."
        guesses = difflib.get_close_matches(str(word).lower(), self.words.keys[:50_000], n=1)
        hint = f" Did you mean {guesses[0]!r}?" if guesses else ""
        return f"{word!r} is not among the {len(self.words):,} words: it is absent or below min_count.{hint}"


PairsLike = Pairs | StrPath | Iterable[Sequence[Any]]


def make_pairs(
    data: CorpusLike | Pairs | None,
    options: PairOptions,
    *,
    pairs: PairsLike | None = None,
    known_words: Container[str] = (),
    known_contexts: Container[str] = (),
    new_words: bool = True,
    new_contexts: bool = True,
    cache: Path | None = None,
) -> Pairs:
    """The pairs of a model's data: of a corpus, or else the `pairs` given. An option that cannot apply is an error.

    Args:
        known_words, known_contexts: A model's keys, which are kept however rare they are in a corpus.
        new_words, new_contexts: Whether to keep any others.
        cache: A folder in which the first call leaves a corpus's counts, so that later calls, in any process, need
            not count. Calls that share one must agree in all that `PairOptions.settings` does not show: the code
            of a custom context, `trim_rule`, and the four arguments above.
    """
    if (data is None) == (pairs is None):
        but = "" if data is None else ", but not both"
        raise ValueError(f"Give a corpus, with a context if you wish, or pairs={but}.")
    if isinstance(data, Pairs):
        return _given(data, options)
    if pairs is not None:
        return _given(pairs, options)
    assert data is not None
    corpus = open_corpus(data, workers=options.workers, progress=options.progress)
    options = options.for_corpus(corpus)
    limits = options.max_final_vocab, options.trim_rule
    words = Cutoff(options.min_count if new_words else None, *limits, known_words)
    contexts = Cutoff(options.context_min_count if new_contexts else None, *limits, known_contexts)
    return Pairs(CorpusSource(corpus, options, words, contexts, cache), options)


def _given(pairs: PairsLike, options: PairOptions) -> Pairs:
    """Pairs of a corpus are taken as they are, and supplied pairs may lose their rare keys."""
    if isinstance(pairs, Pairs) and pairs.corpus is not None:
        _refuse_changes(options, pairs.options)
        return pairs
    if options.executor is not None:
        raise ValueError(NOT_ON_AN_EXECUTOR)
    wanted = _for_supplied(options.min_count, options.context_min_count, options.workers)
    _refuse_changes(options, wanted)
    if isinstance(pairs, str | os.PathLike):
        return _supplied(read_rows(pairs, [], thread_count(options.workers), options.progress), wanted)
    if not isinstance(pairs, Pairs):
        return _supplied(rows_from_iterable(pairs, options.progress), wanted)
    assert isinstance(pairs.source, SuppliedSource)
    source = pairs.source.narrowed(*wanted.min_counts)
    return pairs if source is pairs.source else Pairs(source, wanted)


def _refuse_changes(given: PairOptions, made: PairOptions) -> None:
    for option in fields(given):
        name, value = option.name, getattr(given, option.name)
        if (
            not option.compare
            or value == option.default
            or name in ("weighting", "default_context", "fitted")
        ):
            continue
        is_context = name == "context"
        if (with_default_windows(value) if is_context else value) != getattr(made, name):
            raise ValueError(
                f"{name}={str(value) if is_context else value!r} cannot apply to pairs that are already made. "
                "Leave it out, or give the model a corpus instead of pairs."
            )


def _for_supplied(
    min_count: int | None, context_min_count: int | None, workers: int | None = None
) -> PairOptions:
    options = PairOptions(min_count=min_count, context_min_count=context_min_count, workers=workers)
    return options.with_min_counts(1)


def _supplied(
    rows: SuppliedRows, options: PairOptions, vocabularies: Sequence[dict[str, float]] = ({}, {})
) -> Pairs:
    """The rows between the keys that the two vocabulary files list, or without those, between all keys."""
    words, contexts = (
        listed(counts, least) if counts else selected(Cutoff(least))
        for counts, least in zip(vocabularies, options.min_counts, strict=True)
    )
    return Pairs(SuppliedSource(rows, words, contexts, thread_count(options.workers)), options)
