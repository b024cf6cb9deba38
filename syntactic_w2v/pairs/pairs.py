"""The public face of a source of pairs."""

import difflib
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from itertools import islice
from typing import IO, TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ..arguments import whole_number
from ..storage import StrPath
from ..tasks import in_threads, thread_count
from .inputs import rows_from_arrays, rows_from_iterable
from .reading import listed, read_rows, read_vocabulary
from .source import Source
from .supplied import SuppliedSource, selected
from .vocabulary import Selector, Vocabulary, at_least
from .writing import write_files

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_STRINGS_AT_ONCE = 1 << 14


class Pairs:
    """Counted (word, context) pairs that can be read any number of times, and need not fit in memory.

    Make them with `from_corpus`, `from_file`, `from_iterable` or `from_arrays`. Iterating gives each arc or row
    once, as two strings, whatever its weight and before any sampling.
    """

    def __init__(self, source: Source) -> None:
        if not hasattr(source, "weighted"):
            raise TypeError("Make pairs with Pairs.from_corpus, from_file, from_iterable or from_arrays.")
        self.source = source
        self._min_counts: tuple[int, int] | None = None

    @classmethod
    def from_corpus(
        cls,
        corpus: Any,
        context: Any = None,
        *,
        window: int | None = None,
        token: str | None = None,
        context_token: str | None = None,
        min_count: int = 5,
        context_min_count: int | None = None,
        keep_punct: bool = False,
        multiword: bool = False,
        workers: int | None = None,
        executor: Executor | None = None,
        progress: bool | None = None,
    ) -> "Pairs":
        """The pairs that a context gives on a corpus. They are counted now, and made again when they are read.

        Args:
            corpus: A `Corpus`, a path to CoNLL-U or to a saved corpus, or token lists.
            context: A spelling, a `Context` or a function. By default "dep2h" with trees and "window" without.
            window: The size of any window in `context` that does not spell its own. By default 5.
            token: "form", "lower" or "lemma". By default "lower" for parsed input and "form" for token lists.
            context_token: The same for the context's side. By default, as `token`.
            min_count: Drop words with fewer tokens.
            context_min_count: Drop contexts with fewer tokens or, if labelled, pairs. By default `min_count`.
            keep_punct: Keep words tagged PUNCT.
            multiword: Give multiword tokens, such as French "du", pairs under their written form.
            workers: Threads. By default one for each core, up to 8.
            executor: Count on its workers, which must see the corpus's folder.
            progress: Show a bar. By default only in a terminal or a notebook.
        """
        from ..contexts.registry import default_context, sized_context
        from ..corpus import open_corpus
        from .extraction import CorpusSource

        least_word, least_context = min_counts(min_count, context_min_count)
        workers = thread_count(workers)
        context = None if context is None else sized_context(context, window)  # Checked before the reading.
        corpus = open_corpus(corpus, workers=workers, progress=progress)
        source = CorpusSource(
            corpus,
            context or sized_context(default_context(corpus), window),
            token=token,
            context_token=context_token,
            keep_punct=keep_punct,
            multiword=multiword,
            select_words=at_least(least_word),
            select_contexts=at_least(least_context),
            workers=workers,
            executor=executor,
            progress=progress,
        )
        pairs = cls(source)
        pairs._min_counts = least_word, least_context
        return pairs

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
        workers, least = thread_count(workers), min_counts(min_count, context_min_count)
        given = [
            {} if file is None else read_vocabulary(file) for file in (word_vocabulary, context_vocabulary)
        ]
        words, contexts = (
            listed(counts, n) if counts else selected(at_least(n))
            for counts, n in zip(given, least, strict=True)
        )
        return cls(
            SuppliedSource(read_rows(path, list(given[0]), workers, progress), words, contexts, workers)
        )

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
        words, contexts = map(selected, _selectors(min_count, context_min_count))
        return cls(SuppliedSource(rows_from_iterable(pairs, progress), words, contexts, thread_count(None)))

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
        list_words, list_contexts = map(selected, _selectors(min_count, context_min_count))
        rows = rows_from_arrays(words, contexts, counts, word_keys, context_keys)
        return cls(SuppliedSource(rows, list_words, list_contexts, thread_count(None)))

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
        settings = dict(getattr(self.source, "settings", {}))
        if self._min_counts:
            settings["min_count"], settings["context_min_count"] = self._min_counts
        return settings

    def __len__(self) -> int:
        return self.source.n_pairs

    def __repr__(self) -> str:
        made = f" by {self.settings['context']}" if "context" in self.settings else ""
        return (
            f"<{len(self):,} Pairs{made}, of {len(self.words):,} words and {len(self.contexts):,} contexts>"
        )

    def __iter__(self) -> Iterator[tuple[str, str]]:
        word_key, context_key = self.words.keys.__getitem__, self.contexts.keys.__getitem__
        for words, contexts, _ in map(self.source.weighted, range(self.source.n_parts)):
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

        def find(part: int) -> tuple[np.ndarray, np.ndarray | float]:
            words, contexts, weights = self.source.weighted(part)
            found = np.flatnonzero(words == wanted)
            return contexts[found], 1.0 if weights is None else weights[found].astype(np.float64)

        totals = np.zeros(len(self.contexts))
        for contexts, weights in in_threads(find, range(self.source.n_parts), thread_count(None)):
            np.add.at(totals, contexts, weights)
        seen = np.flatnonzero(totals)
        heaviest = seen[np.argsort(-totals[seen], kind="stable")][:topn]
        return [(self.contexts.keys[context], float(totals[context])) for context in heaviest]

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


def min_counts(min_count: int, context_min_count: int | None) -> tuple[int, int]:
    """The two minimum counts, checked, with the second defaulting to the first."""
    least = whole_number("min_count", min_count, 0)
    if context_min_count is None:
        return least, least
    return least, whole_number("context_min_count", context_min_count, 0)


def _selectors(min_count: int, context_min_count: int | None) -> list[Selector]:
    return [at_least(least) for least in min_counts(min_count, context_min_count)]
