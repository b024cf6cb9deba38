"""The data of a word2vec model, from one of gensim's steps to the next."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...arguments import whole_number
from ...contexts import Context
from ...contexts.context import windows_of
from ...corpus import Corpus, open_corpus, open_plain_text
from ...corpus.opening import is_stored
from ...pairs import KEY_OPTIONS, NoPairsError, PairOptions, Pairs, Vocabulary, make_pairs
from ...pairs.vocabulary import Cutoff, TrimRule
from ...storage import StrPath
from .embeddings import Embeddings, counted_words
from .settings import Settings

logger = logging.getLogger(__name__)


@dataclass
class TrainingData:
    """What `build_vocab` was last given, so that `train` need not read or count it again. It is never saved."""

    trim_rule: TrimRule | None = None
    executor: Executor | None = None
    opened: Corpus | Pairs | None = None
    counted: Pairs | None = None
    _parsed: dict[object, Context] = field(default_factory=dict)

    def open(
        self, settings: Settings, sentences: Any, corpus_file: StrPath | None, pairs: Any, log_every: int = 0
    ) -> Corpus | Pairs:
        """Whichever of the three was given, as a corpus or as pairs."""
        if sum(data is not None for data in (sentences, corpus_file, pairs)) != 1:
            raise TypeError(
                "Give exactly one of: sentences (a Corpus, a path or token lists), corpus_file, pairs. "
                "The second argument is corpus_file, so give a context by name, as context=."
            )
        running: dict[str, Any] = {"workers": settings.workers, "progress": settings.progress}
        self._parsed.clear()  # A name may have been registered anew.
        if pairs is not None or isinstance(sentences, Pairs):
            made = make_pairs(sentences, PairOptions(**running), pairs=pairs)
            if not settings.sg and made.corpus is None:
                raise ValueError(
                    "CBOW averages the words that share a context's position in a sentence, and bare pairs have "
                    "no positions. Use sg=1, or train on a corpus."
                )
            return made
        self._options(settings)  # A misspelling is reported before the corpus is read.
        if corpus_file is not None:
            return open_plain_text(corpus_file, **running)
        if log_every and logger.isEnabledFor(logging.INFO) and _is_streamed(sentences):
            sentences = _logged(sentences, log_every)
        return open_corpus(sentences, **running)

    def count(self, settings: Settings, embeddings: Embeddings, update: bool = False, **limits: Any) -> Pairs:
        """The pairs of the opened data whose keys pass the `limits` or, with `update`, are known."""
        data = self.opened
        assert data is not None
        limits["executor"] = self._executor(embeddings, data)
        if isinstance(data, Corpus):
            options = self._options(settings, fitted=not update, **limits)
            words, contexts = embeddings.known_keys() if update else ((), ())
            return make_pairs(data, options, known_words=words, known_contexts=contexts)
        if len(embeddings.wv):  # Then the other settings describe the earlier data.
            return make_pairs(data, PairOptions(**limits))
        _check_shrinking(settings, data.options.context)
        return make_pairs(data, self._options(settings, **limits))

    def to_train(self, settings: Settings, embeddings: Embeddings, data: Corpus | Pairs) -> Pairs:
        """The pairs of `data` that the model knows. Contexts that are due need not be known."""
        if isinstance(data, Pairs):
            if not set(data.words.keys).intersection(embeddings.vocabularies_for(data)[0].keys):
                raise NoPairsError
            return data
        least = {"min_count": settings.min_count, "context_min_count": settings.context_min_count}
        if (counted := self.counted) is not None and isinstance(self.opened, Corpus):
            wanted, names = self._options(settings).for_corpus(data), ("context", *KEY_OPTIONS)
            alike = all(getattr(wanted, name) == getattr(counted.options, name) for name in names)
            if alike and (data is self.opened or data.fingerprint == self.opened.fingerprint):
                return counted
        options = self._options(settings, executor=self._executor(embeddings, data), **least)
        words, contexts = embeddings.known_keys()
        due = embeddings.contexts_are_due
        return make_pairs(
            data,
            options,
            known_words=words,
            known_contexts=contexts | words if due else contexts,
            new_words=False,
            new_contexts=due,
        )

    def _options(self, settings: Settings, **more: Any) -> PairOptions:
        key = settings.context, settings.window, settings.shrink_windows
        options = PairOptions(
            context=self._parsed.get(key, settings.context),
            window=None if settings.window == Settings.window else settings.window,
            weighting=None if settings.shrink_windows else "uniform",
            workers=settings.workers,
            progress=settings.progress,
            **{name: getattr(settings, name) for name in KEY_OPTIONS},
            **more,
        )
        if options.context is not None:
            _check_shrinking(settings, options.context)
            self._parsed[key] = options.context
        return options

    def _executor(self, embeddings: Embeddings, data: Corpus | Pairs) -> Executor | None:
        """The first data goes to the executor. Later data does if its workers can read it, and are still there."""
        if self.executor is None or not len(embeddings.wv):
            return self.executor
        if isinstance(data, Pairs) or not data.folders:
            return None
        try:
            self.executor.submit(int).result()
        except Exception as error:  # Each kind of executor has its own for having been shut down.
            logger.info("counting here, since the executor takes no more work: %s", error)
            self.executor = None
        return self.executor


def _check_shrinking(settings: Settings, context: Context | None) -> None:
    windows = () if context is None else windows_of(context)
    if not settings.shrink_windows and all(each.weighting != "uniform" for each in windows):
        target = "supplied pairs" if context is None else f'the context "{settings.context or context}"'
        raise ValueError(
            f"shrink_windows has no effect on {target}. Leave it out, or use a window that does not spell its "
            'own weighting, as in "window" or "window+dep2h".'
        )


def _is_streamed(sentences: object) -> bool:
    return isinstance(sentences, Iterable) and not is_stored(sentences)


def _logged(sentences: Iterable[Any], every: int) -> Iterator[Any]:
    for number, sentence in enumerate(sentences):
        if number % every == 0:
            logger.info("reading sentence %i", number)
        yield sentence


def size_of(data: Corpus | Pairs) -> tuple[int, int]:
    """Sentences and words. Supplied pairs count as one of each."""
    corpus = data if isinstance(data, Corpus) else data.corpus
    return (len(data), len(data)) if corpus is None else (corpus.n_sentences, corpus.n_words)


def frequent_words(counts: Mapping[str, int] | None, cutoff: Cutoff) -> tuple[Vocabulary, Vocabulary]:
    """All the words of bare counts, and those that pass the cutoff, most frequent first."""
    if not counts:
        raise RuntimeError("There is nothing to choose words from. Call build_vocab, or scan_vocab first.")
    checked = [whole_number(f"The count of {key!r}", count, 0) for key, count in counts.items()]
    seen = counted_words(list(counts), np.array(checked, np.int64))
    kept = np.flatnonzero(cutoff(seen.keys, seen.counts))
    if not len(kept):
        raise ValueError(f"No word has a count of min_count={cutoff.min_count} or more. Lower min_count.")
    return seen, seen.take(kept[np.argsort(-seen.counts[kept], kind="stable")])
