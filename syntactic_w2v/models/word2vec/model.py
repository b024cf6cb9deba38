"""The public class."""

import copy
import logging
import os
import pickle
import time
from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import Executor
from typing import IO, Any, Self

import numpy as np
from gensim.models import KeyedVectors

from ...arguments import finite_number, whole_number
from ...corpus import Corpus
from ...errors import warn
from ...pairs import Pairs
from ...pairs.source import NoPairsError, Source
from ...storage import StrPath, check_writable
from ...storage.archive import MapMode
from ...tasks import thread_count
from ..keyed import words_plus_contexts
from ..options import checked_callbacks, chosen_seed
from .building import DEFAULT_MIN_COUNT, Building, Pending, size_of
from .feed import TOKEN_OPTIONS, Admission, TrimRule, among, corpus_source, known_words, open_data
from .prediction import likeliest_contexts, sentence_scores
from .run import Plan, Run
from .saving import FORMAT, core_of, extras_of, read_model, restore, write_model
from .state import DEFAULT_BUCKET, DEFAULT_MIN_N, INHERITED, check_rates

logger = logging.getLogger(__name__)

_SEP_LIMIT, _PICKLE_PROTOCOL = 10 * 1024**2, 4
_CHECKPOINT_EVERY = 600.0


class _Default(int):
    """Equal to gensim's default, and yet told apart from the same number given by the user."""


_MIN_COUNT = _Default(DEFAULT_MIN_COUNT)


class SyntacticWord2Vec(Building):
    """word2vec on any context: gensim's `Word2Vec`, with a vocabulary of contexts beside that of words.

    Given data, it trains at once. The positional arguments are gensim's, except that `sg` is 1 by default.

    Args:
        sentences: A `Corpus`, token lists, or the path of CoNLL-U or of a saved corpus.
        corpus_file: Instead, the path of plain text with one sentence on each line.
        workers: Threads. None is one for each core.
        pairs: Instead, a `Pairs`, the path of a pair file, or an iterable of pairs.
        context: A spelling such as "window+dep2h", a `Context`, or a function of a `Batch`. By default "dep2h"
            where there are trees and "window" where there are none.
        token: "form", "lower" or "lemma". By default "lower" for parsed input and "form" for token lists.
        context_token: The same for the contexts. By default, as `token`.
        context_min_count: `min_count` for the contexts. By default, as `min_count`.
        keep_punct: Keep words tagged PUNCT.
        multiword: Give multiword tokens, such as French "du", vectors under their written form.
        min_n, max_n: Add character n-grams of these lengths to each word, as fastText does, so that unseen words
            have vectors too. They are off at `max_n=0`; fastText uses 6.
        bucket: The number of rows that the n-grams are hashed into.
        pretrained: KeyedVectors, or a model with them as `wv`, that the words start from where they have them.
        blocks: The side of the schedule's grid, and so the most threads that train at once.
        chunk_size: About how many pairs are shuffled together. Like `blocks`, it comes from the data by default.
        checkpoint: A file to keep the run in. If the run is killed, the same call resumes it.
        checkpoint_every: Seconds between checkpoints. One is also written at the end of each epoch.
        executor: Count the corpus on its workers, which must see the corpus's folder. Training stays here.
        progress: Show bars. By default only in a terminal or a notebook.

    Attributes:
        wv, cv: KeyedVectors of the words and of the contexts. With subwords, `wv` is FastTextKeyedVectors.
        losses: The mean loss of an example in each epoch so far.
        dropped_words: Words that are frequent enough, but have no pair and so no vector.
        simd: The instruction set that last trained the model.
    """

    _FORMAT = FORMAT

    def __init__(
        self,
        sentences: Any = None,
        corpus_file: StrPath | None = None,
        vector_size: int = 100,
        alpha: float = 0.025,
        window: int = 5,
        min_count: int = _MIN_COUNT,
        max_vocab_size: int | None = None,
        sample: float | None = 1e-3,
        seed: int | None = 1,
        workers: int | None = 3,
        min_alpha: float = 0.0001,
        sg: int = 1,
        hs: int = 0,
        negative: int = 5,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        hashfxn: Callable[[str], int] = hash,
        epochs: int = 5,
        null_word: int = 0,
        trim_rule: TrimRule | None = None,
        sorted_vocab: int = 1,
        batch_words: int = 10000,
        compute_loss: bool = False,
        callbacks: Sequence[Any] = (),
        comment: Any = None,
        max_final_vocab: int | None = None,
        shrink_windows: bool = True,
        *,
        context: Any = None,
        pairs: Any = None,
        token: str | None = None,
        context_token: str | None = None,
        context_min_count: int | None = None,
        keep_punct: bool = False,
        multiword: bool = False,
        min_n: int = DEFAULT_MIN_N,
        max_n: int = 0,
        bucket: int = DEFAULT_BUCKET,
        pretrained: Any = None,
        blocks: int | None = None,
        chunk_size: int | None = None,
        checkpoint: StrPath | None = None,
        checkpoint_every: float = _CHECKPOINT_EVERY,
        executor: Executor | None = None,
        progress: bool | None = None,
    ) -> None:
        # Set and checked here first, since gensim's constructor would turn vector_size=0.5 into 0.
        self.vector_size, self.window, self.epochs = vector_size, window, epochs
        self.workers = thread_count(None) if workers is None else workers
        self.alpha, self.min_alpha, self.sample = alpha, min_alpha, sample or 0.0
        self.sg, self.hs, self.negative, self.ns_exponent = sg, hs, negative, ns_exponent
        self.min_count, self.max_vocab_size, self.max_final_vocab = min_count, max_vocab_size, max_final_vocab
        self.cbow_mean, self.shrink_windows, self.batch_words = cbow_mean, shrink_windows, batch_words
        self.null_word, self.sorted_vocab, self.compute_loss = null_word, sorted_vocab, compute_loss
        self.seed = chosen_seed(None) if seed is None else seed
        self.context, self.token, self.context_token = context, token, context_token
        self.context_min_count, self.keep_punct, self.multiword = context_min_count, keep_punct, multiword
        self.min_n, self.max_n, self.bucket = min_n, max_n, bucket
        self.blocks, self.chunk_size, self.progress = blocks, chunk_size, progress
        self._check_settings()
        super().__init__(
            **{name: getattr(self, name) for name in INHERITED}, hashfxn=hashfxn, comment=comment
        )
        self._start_state()
        if hs and negative:
            logger.warning("hs=1 is used beside negative sampling. To use it alone, pass negative=0.")
        self._min_count_given = min_count is not _MIN_COUNT
        pretrained = _checked_pretrained(pretrained, self.vector_size)
        self._pending = Pending(trim_rule, checked_callbacks(callbacks), pretrained, executor)
        _check_checkpoint(checkpoint, checkpoint_every)
        if sentences is None and corpus_file is None and pairs is None:
            if checkpoint is not None:
                raise ValueError("There is no data to train on yet. Give checkpoint= to train() instead.")
            return
        check_rates(self.alpha, self.min_alpha)
        self.build_vocab(sentences, corpus_file, pairs=pairs)
        try:
            self.train(checkpoint=checkpoint, checkpoint_every=checkpoint_every)
        finally:
            self._pending = Pending()

    def train(
        self,
        corpus_iterable: Any = None,
        corpus_file: StrPath | None = None,
        total_examples: int | None = None,
        total_words: int | None = None,
        epochs: int | None = None,
        start_alpha: float | None = None,
        end_alpha: float | None = None,
        word_count: int = 0,
        queue_factor: int = 2,
        report_delay: float = 1.0,
        compute_loss: bool = False,
        callbacks: Sequence[Any] = (),
        *,
        pairs: Any = None,
        checkpoint: StrPath | None = None,
        checkpoint_every: float = _CHECKPOINT_EVERY,
    ) -> tuple[int, int]:
        """Train on the pairs of this data whose word and context the model has.

        Without data, it trains on what `build_vocab` was last given. `epochs` and the learning rates are the
        model's by default, and those given here do not replace them. After Ctrl-C the model is usable, and is
        also the `model` attribute of the KeyboardInterrupt.

        Returns:
            The pairs trained and the words read, over all epochs.
        """
        self._check_idle("train")
        self._check_settings()
        if not len(self.wv.vectors):
            raise RuntimeError("The model has no vocabulary yet. Call build_vocab first.")
        self._check_words_fit()
        if word_count:
            raise ValueError("word_count cannot resume a run here. Use checkpoint=, or start_alpha.")
        _check_checkpoint(checkpoint, checkpoint_every)
        plan = Plan(
            self.epochs if epochs is None else whole_number("epochs", epochs, 1),
            None if start_alpha is None else finite_number("start_alpha", start_alpha, 0),
            None if end_alpha is None else finite_number("end_alpha", end_alpha, 0),
            checked_callbacks(callbacks) or self._pending.callbacks,
            whole_number("queue_factor", queue_factor, 1) - 1,
            finite_number("report_delay", report_delay, 0),
            checkpoint,
            checkpoint_every,
        )
        data = self._pending.data
        if data is None or any(given is not None for given in (corpus_iterable, corpus_file, pairs)):
            data = open_data(self, corpus_iterable, corpus_file, pairs)
        n_sentences, n_words = size_of(data)
        for name, stated, found in (
            ("total_examples", total_examples, n_sentences),
            ("total_words", total_words, n_words),
        ):
            if stated not in (None, 0, found):
                logger.warning(
                    "%s is %s, but the data has %i, which sets the learning rate.", name, stated, found
                )
        self.compute_loss = self.compute_loss or compute_loss
        n_runs = self.train_count
        with self._in_training():
            n_pairs = self._train_on(data, plan)
        if self.train_count > n_runs:
            for callback in plan.callbacks:
                callback.on_train_end(self)
        return n_pairs, n_words * plan.epochs

    def combined_vectors(self) -> KeyedVectors:
        """W+C: each word's vector plus, where it is a context too, its vector as a context."""
        return words_plus_contexts(self.wv, self.cv)

    def predict_output_word(
        self, context_words_list: Iterable[str], topn: int = 10
    ) -> list[tuple[str, float]] | None:
        """The likeliest contexts of these words, with their probabilities; None if no word is known."""
        return likeliest_contexts(self, context_words_list, whole_number("topn", topn, 0))

    def score(
        self,
        sentences: Any,
        total_sentences: int = 1_000_000,
        chunksize: int = 100,
        queue_factor: int = 2,
        report_delay: float = 1,
    ) -> np.ndarray:
        """Each sentence's log probability under a model with `hs=1`: the sum over its arcs, without sampling.

        Each arc counts once, whatever its weight, as in gensim. Unknown words and contexts are skipped.
        `chunksize` sentences are scored at once. More than `total_sentences` is an error.
        """
        if queue_factor != 2:
            raise ValueError("score runs in one thread, so it has no queue. Leave queue_factor out.")
        most = finite_number("total_sentences", total_sentences, 0)
        chunksize, delay = (
            whole_number("chunksize", chunksize, 1),
            finite_number("report_delay", report_delay, 0),
        )
        return sentence_scores(self, sentences, most, chunksize, delay)

    def save(
        self,
        fname_or_handle: StrPath | IO[bytes],
        separately: Collection[str] | None = None,
        sep_limit: int = _SEP_LIMIT,
        ignore: Collection[str] = frozenset(),
        pickle_protocol: int = _PICKLE_PROTOCOL,
    ) -> None:
        """Write one file, atomically and without pickle. An open file gets a pickle, as in gensim.

        Every array can be mapped from the file, which is all that `separately` and `sep_limit` could ask for.
        `ignore` names attributes of your own to leave out.
        """
        needed = [name for name in ignore if hasattr(self, name) and name not in extras_of(self)]
        if needed:
            raise ValueError(
                f"A model cannot be saved without {needed[0]}. For the vectors alone, use wv.save."
            )
        if not isinstance(fname_or_handle, str | os.PathLike):
            kept = copy.copy(self)
            for name in ignore:
                kept.__dict__.pop(name, None)
            pickle.dump(kept, fname_or_handle, pickle_protocol)
        else:
            write_model(self, fname_or_handle, ignore)
        if separately or sep_limit != _SEP_LIMIT:
            logger.warning(
                "separately and sep_limit are not needed: a model is one file, which can be mapped."
            )
        if pickle_protocol != _PICKLE_PROTOCOL and isinstance(fname_or_handle, str | os.PathLike):
            logger.warning("pickle_protocol is not needed: %s is not a pickle.", fname_or_handle)

    @classmethod
    def load(
        cls, fname: StrPath, mmap: MapMode | None = None, *, allow_pickle: bool = True, rethrow: bool = False
    ) -> Self:
        """Read what `save`, a checkpoint or gensim's `Word2Vec.save` wrote.

        gensim's files are pickles, which can run any code: pass `allow_pickle=False` for a file that you do not
        trust. With `mmap="r"` the matrices stay on disk, and training works on a copy. Errors are always raised,
        whatever `rethrow` is.
        """
        if mmap not in (None, "r", "c"):
            raise ValueError(f'mmap must be None, "r" or "c", since the file has checksums; got {mmap!r}.')
        model = cls.__new__(cls)
        SyntacticWord2Vec.__init__(model)
        read_model(model, fname, mmap, allow_pickle)
        return model

    def __getstate__(self) -> dict[str, Any]:
        content, arrays = core_of(self)
        return FORMAT.stamp({"content": content, "arrays": arrays, "extras": extras_of(self)})

    def __setstate__(self, state: dict[str, Any]) -> None:
        FORMAT.check(state, "This pickle")
        SyntacticWord2Vec.__init__(self)
        restore(self, (state["content"], state["arrays"]), state["extras"])

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """Unlike a pickle, a copy keeps a context that is a function."""
        twin = memo[id(self)] = type(self).__new__(type(self))
        twin.__setstate__(copy.deepcopy(self.__getstate__(), memo))
        twin._context, twin.progress = self._context, self.progress
        return twin

    # gensim calls these two on a model that it finds inside another object. Our pickle is whole without them.
    def _save_specials(self, *arguments: Any) -> list[Any]:
        return []

    def _load_specials(self, *arguments: Any) -> None:
        pass

    def __repr__(self) -> str:
        return str(self)

    def __str__(self) -> str:
        sizes = (
            f"vocab={len(self.wv)}, contexts={len(getattr(self, '_cv', ()))}, vector_size={self.vector_size}"
        )
        return f"{type(self).__name__}<context={self.context}, {sizes}, alpha={self.alpha}>"

    def _source_for(self, data: Corpus | Pairs) -> Source:
        counted, source = self._pending.data, self._pending.source
        if isinstance(data, Pairs):
            source = data.source
            if not (self.wv.key_to_index.keys() & source.words.keys):
                raise NoPairsError
        elif not (source and isinstance(counted, Corpus) and self._would_count_alike(source, data)):
            contexts = among(self._cv.key_to_index)
            if self._contexts_are_due:
                least = self.min_count if self.context_min_count is None else self.context_min_count
                contexts = Admission(least, None, None, self.wv.key_to_index | self._cv.key_to_index)
            source = corpus_source(self, data, known_words(self), contexts)
        if self._contexts_are_due:
            self._add_due_contexts(source)
        self._choose_schedule()
        return source

    def _would_count_alike(self, source: Any, corpus: Corpus) -> bool:
        return (
            source.corpus.fingerprint == corpus.fingerprint
            and source.context == self._resolved_context()
            and all(getattr(self, name) == source.settings[name] for name in TOKEN_OPTIONS)
        )

    def _train_on(self, data: Corpus | Pairs, plan: Plan) -> int:
        try:
            source = self._source_for(data)
        except NoPairsError:
            advice = "To add its words, call build_vocab(update=True) first."
            warn(f"Nothing was trained: the data has no pair that the model knows. {advice}", RuntimeWarning)
            return 0
        start = time.perf_counter()
        try:
            n_pairs = Run(self, source, plan).train()
        except KeyboardInterrupt as interrupt:
            vars(interrupt)["model"] = self
            interrupt.add_note("The partly trained model is this exception's `model`: sys.last_value.model")
            raise
        finally:
            self.total_train_time += time.perf_counter() - start
        self.train_count += 1
        self.add_lifecycle_event(
            "train", msg=f"{plan.epochs} epochs trained {n_pairs} pairs with {self.simd}"
        )
        return n_pairs


def _check_checkpoint(path: StrPath | None, every: float) -> None:
    if path is not None:
        check_writable(path)
    elif every != _CHECKPOINT_EVERY:
        raise ValueError(
            "checkpoint_every has no effect without a file to keep the run in. Give checkpoint=."
        )


def _checked_pretrained(pretrained: Any, vector_size: int) -> KeyedVectors | None:
    pretrained = getattr(pretrained, "wv", pretrained)
    if pretrained is not None and not isinstance(pretrained, KeyedVectors):
        raise TypeError(
            f"pretrained must be KeyedVectors, such as another model's wv; got {pretrained!r:.80}."
        )
    if pretrained is not None and pretrained.vector_size != vector_size:
        raise ValueError(
            f"The pretrained vectors have {pretrained.vector_size} dimensions and the model has {vector_size}. "
            f"Pass vector_size={pretrained.vector_size}."
        )
    return pretrained
