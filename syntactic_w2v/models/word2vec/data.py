"""The data of a word2vec model, from one of gensim's steps to the next."""

import logging
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

from ...contexts import Context
from ...contexts.context import windows_of
from ...corpus import Corpus, open_corpus, open_plain_text
from ...corpus.opening import is_stored
from ...errors import OptionWarning, warn
from ...pairs import KEY_OPTIONS, NoPairsError, PairOptions, Pairs, make_pairs
from ...pairs.vocabulary import TrimRule
from ...storage import StrPath
from ...tasks import result_of
from ..fitting import ENOUGH_FOR_GENSIM
from .embeddings import Embeddings
from .settings import Settings
from .token_lists import TokenLists

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Opened:
    """What one call was given.

    Attributes:
        is_gensims: It came as gensim takes data, as token lists or as `corpus_file`.
    """

    source: Corpus | Pairs | TokenLists
    is_gensims: bool = False

    @property
    def lists(self) -> TokenLists | None:
        return self.source if isinstance(self.source, TokenLists) else None

    @property
    def data(self) -> Corpus | Pairs | None:
        """For token lists, their latest pass, which is None if they have no word."""
        return self.source.corpus if isinstance(self.source, TokenLists) else self.source

    @property
    def corpus(self) -> Corpus | None:
        return self.data.corpus if isinstance(self.data, Pairs) else self.data

    @property
    def size(self) -> tuple[int, int]:
        """Sentences and words. Supplied pairs count as one of each."""
        if self.corpus is None and isinstance(self.data, Pairs):
            return len(self.data), len(self.data)
        n_sentences, n_words = (self.corpus.n_sentences, self.corpus.n_words) if self.corpus else (0, 0)
        return n_sentences + (len(self.lists.empty) if self.lists else 0), n_words

    def check_size(self, total_examples: int | None, total_words: int | None) -> None:
        """gensim needs these to pace the learning rate. Here the data's own size does that."""
        stated = {"total_examples": total_examples, "total_words": total_words}
        for (name, size), found in zip(stated.items(), self.size, strict=True):
            if size not in (None, 0, found) and not (self.lists and self.lists.is_fresh):
                warn(
                    f"{name} is {size}, but the data has {found}, which sets the learning rate. You can "
                    f"leave {name} out.",
                    OptionWarning,
                )

    def keeps_gensims_defaults(self, n_counted: int = 0) -> bool:
        """`n_counted` are the words in the model's counts, of which this data may be one batch."""
        return self.is_gensims and max(self.size[1], n_counted) >= ENOUGH_FOR_GENSIM


@dataclass
class TrainingData:
    """What `build_vocab` was last given, so that `train` need not read or count it again. It is never saved."""

    trim_rule: TrimRule | None = None
    executor: Executor | None = None
    opened: Opened | None = None
    counted: Pairs | None = None

    def open(
        self, settings: Settings, sentences: Any, corpus_file: StrPath | None, pairs: Any, log_every: int = 0
    ) -> Opened:
        """Whichever of the three was given."""
        if sum(data is not None for data in (sentences, corpus_file, pairs)) != 1:
            raise TypeError(
                "Give exactly one of: sentences (a Corpus, a path or token lists), corpus_file, pairs. "
                "The second argument is corpus_file, so give a context by name, as context=."
            )
        running: dict[str, Any] = {"workers": settings.workers, "progress": settings.progress}
        if pairs is not None or isinstance(sentences, Pairs):
            made = make_pairs(sentences, PairOptions(**running), pairs=pairs)
            if not settings.sg and made.corpus is None:
                raise ValueError(
                    "CBOW averages the words that share a context's position in a sentence, and bare pairs have "
                    "no positions. Use sg=1, or train on a corpus."
                )
            return Opened(made)
        self._options(settings)  # A misspelling is reported before the corpus is read.
        if corpus_file is not None:
            return Opened(open_plain_text(corpus_file, **running), is_gensims=True)
        if is_stored(sentences):
            return Opened(open_corpus(sentences, **running))
        lists = TokenLists(sentences, settings.progress, log_every)
        if self.opened and self.opened.lists:
            lists.follow(self.opened.lists)
        return Opened(lists, is_gensims=not (lists.corpus and lists.corpus.parsed))

    def count(self, settings: Settings, embeddings: Embeddings, update: bool = False, **limits: Any) -> Pairs:
        """The pairs of the opened data whose keys pass the `limits` or, with `update`, are known."""
        assert self.opened is not None
        if (data := self.opened.data) is None:
            raise NoPairsError(
                "The token lists hold no words. If they come from a generator or a file that was already "
                "read, make them again."
            )
        limits["executor"] = self._executor(embeddings, data)
        if isinstance(data, Corpus):
            fitted = not (update or self.opened.keeps_gensims_defaults())
            options = self._options(settings, fitted=fitted, **limits)
            words, contexts = embeddings.known_keys() if update else ((), ())
            return make_pairs(data, options, known_words=words, known_contexts=contexts)
        if len(embeddings.wv):  # Then the other settings describe the earlier data.
            return make_pairs(data, PairOptions(**limits))
        _check_shrinking(settings, data.options.context)
        return make_pairs(data, self._options(settings, **limits))

    def to_train(
        self, settings: Settings, embeddings: Embeddings, opened: Opened, at_hand: Pairs | None = None
    ) -> Pairs:
        """The pairs of the data that the model knows. Contexts that are due need not be known.

        Nothing is counted if those are the pairs `at_hand`, or the ones that `build_vocab` counted.
        """
        if (data := opened.data) is None:
            raise NoPairsError
        if isinstance(data, Pairs):
            if not set(data.words.keys).intersection(embeddings.vocabularies_for(data)[0].keys):
                raise NoPairsError
            return data
        wanted, names = self._options(settings).for_corpus(data), ("context", *KEY_OPTIONS)
        for pairs in at_hand, self.counted:
            if pairs is not None and pairs.corpus is not None:
                alike = all(getattr(wanted, name) == getattr(pairs.options, name) for name in names)
                if alike and (data is pairs.corpus or data.fingerprint == pairs.corpus.fingerprint):
                    return pairs
        options = self._options(
            settings,
            executor=self._executor(embeddings, data),
            min_count=settings.min_count,
            context_min_count=settings.context_min_count,
            fitted=not (len(embeddings.cv) or opened.keeps_gensims_defaults()),
        )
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
        options = PairOptions(
            context=settings.context,
            window=None if settings.window == Settings.window else settings.window,
            weighting=None if settings.shrink_windows else "uniform",
            workers=settings.workers,
            progress=settings.progress,
            **{name: getattr(settings, name) for name in KEY_OPTIONS},
            **more,
        )
        if options.context is not None:
            _check_shrinking(settings, options.context)
        return options

    def _executor(self, embeddings: Embeddings, data: Corpus | Pairs) -> Executor | None:
        """The first data goes to the executor. Later data does if its workers can read it, and are still there."""
        if self.executor is None or not len(embeddings.wv):
            return self.executor
        if isinstance(data, Pairs) or not data.folders:
            return None
        try:
            result_of(self.executor.submit(int))
        except Exception as error:  # Each kind of executor has its own for having been shut down.
            logger.info("counting here, since the executor takes no more work: %s", error)
            self.executor = None
        return self.executor


def _check_shrinking(settings: Settings, context: Context | None) -> None:
    windows = () if context is None else windows_of(context)
    if not settings.shrink_windows and all(each.weighting != "uniform" for each in windows):
        target = "supplied pairs" if context is None else f'the context "{settings.context or context}"'
        raise ValueError(
            f"shrink_windows has no effect on {target}. Leave it out, or use a window that is written "
            'without a weighting, as in "window" or "window+dep2h".'
        )
