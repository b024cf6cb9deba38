"""What a word2vec model holds: its settings, its two vocabularies and its matrices."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from inspect import signature
from typing import Any

import numpy as np
from gensim.models import KeyedVectors, Word2Vec
from numpy.typing import NDArray

from ...arguments import finite_number, switch, whole_number
from ...contexts import Context, get_context
from ...contexts.context import windows_of
from ...contexts.registry import sized_context
from ...contexts.rules import DEFAULT_SIZE
from ...native._tables import MAX_BLOCKS
from ...pairs.vocabulary import Vocabulary
from ..options import MAX_VECTOR_SIZE
from .subwords import empty_subword_vectors, ngrams_of

MAX_NEGATIVE = 10_000
MAX_WORKERS = 1024
MAX_CHUNK_SIZE = 1 << 30
MAX_NGRAM = 100
MAX_BUCKET = 1 << 30
DEFAULT_MIN_N, DEFAULT_BUCKET = 3, 2_000_000

_SWITCHES = (
    "sg",
    "hs",
    "cbow_mean",
    "null_word",
    "sorted_vocab",
    "shrink_windows",
    "keep_punct",
    "multiword",
)
_WHOLE = {
    "vector_size": (1, MAX_VECTOR_SIZE),
    "window": (1, None),
    "min_count": (0, None),
    "seed": (0, 2**32 - 1),
    "workers": (1, MAX_WORKERS),
    "negative": (0, MAX_NEGATIVE),
    "epochs": (1, None),
    "batch_words": (1, None),
    "min_n": (1, MAX_NGRAM),
    "max_n": (0, MAX_NGRAM),
    "bucket": (1, MAX_BUCKET),
}
_WHOLE_OR_NONE = {
    "context_min_count": (0, None),
    "max_vocab_size": (1, None),
    "max_final_vocab": (1, None),
    "blocks": (1, MAX_BLOCKS),
    "chunk_size": (1, MAX_CHUNK_SIZE),
}
_REAL = {"alpha": 0.0, "min_alpha": 0.0, "sample": 0.0, "ns_exponent": -np.inf}

# The settings that decide the trained vectors, and those that do not.
INCIDENTAL = ("workers", "compute_loss")
DECISIVE = tuple(
    name
    for name in (*_SWITCHES, *_WHOLE, *_WHOLE_OR_NONE, *_REAL, "context", "token", "context_token")
    if name not in INCIDENTAL
)
INHERITED = tuple(name for name in DECISIVE + INCIDENTAL if name in signature(Word2Vec).parameters)


def trains_in_blocks(sg: int, hs: int, max_n: int) -> bool:
    """Whether training is on the reproducible schedule. The other objectives' examples share rows."""
    return bool(sg and not hs and not max_n)


def vocabulary_of(keyed: KeyedVectors) -> Vocabulary:
    """The vocabulary in `keyed` as it is now, since users add and sort keys through gensim's methods."""
    size = len(keyed)

    def column(name: str, dtype: type, otherwise: NDArray[Any]) -> NDArray[Any]:
        values = keyed.expandos.get(name, otherwise)[:size]
        return np.pad(values.astype(dtype), (0, size - len(values)))

    counts = column("count", np.int64, np.ones(size))
    # A key that gensim added has zero for everything, and is a word.
    by_token = column("by_token", bool, np.ones(size)) | (counts == 0)
    return Vocabulary(keyed.index_to_key, counts, column("weight", np.float64, counts), by_token)


def locks_of(keyed: KeyedVectors, name: str = "vectors_lockf") -> NDArray[np.float32]:
    """The factors on the rows' updates, which KeyedVectors from a file do not have."""
    return np.asarray(getattr(keyed, name, 1), np.float32).reshape(-1)


def put_vocabulary(keyed: KeyedVectors, vocabulary: Vocabulary) -> None:
    """Give `keyed` these keys and counts. Its vectors are left as they are."""
    keyed.index_to_key = list(vocabulary.keys)
    keyed.key_to_index = {key: row for row, key in enumerate(vocabulary.keys)}
    keyed.expandos |= {
        "count": vocabulary.counts.copy(),
        "weight": vocabulary.weights.copy(),
        "by_token": vocabulary.by_token.copy(),
    }
    keyed.allocate_vecattrs()
    keyed.norms = None


class State(Word2Vec):
    """gensim's attributes, and those that a second vocabulary and a context add to them."""

    min_count: int
    sample: float
    workers: int
    token: str | None
    context_token: str | None
    context_min_count: int | None
    keep_punct: bool
    multiword: bool
    min_n: int
    max_n: int
    bucket: int
    blocks: int | None
    chunk_size: int | None
    progress: bool | None
    losses: list[float]
    dropped_words: list[str]
    simd: str | None
    _min_count_given: bool

    def _start_state(self) -> None:
        self.wv = self._empty_words()
        self._cv = KeyedVectors(self.vector_size if self.negative else 0)
        self.losses, self.dropped_words, self.simd = [], [], None
        self._default_schedule: dict[str, int] = {}  # What `blocks` and `chunk_size` took from the data.
        self._contexts_are_due = False  # The words came without a corpus, so `train` must count contexts.
        self._training = threading.Lock()

    @property
    def context(self) -> str | None:
        """The context's spelling; None before a corpus has decided it, and for supplied pairs."""
        return self._context if self._context is None else str(self._context)

    @context.setter
    def context(self, context: Any) -> None:
        self._context = context if context is None or isinstance(context, str) else get_context(context)

    @property
    def cv(self) -> KeyedVectors:
        """The contexts' vectors."""
        if not self.negative:
            raise AttributeError(
                "With negative=0 contexts have no vectors: hierarchical softmax trains the nodes of a tree, "
                "which are in syn1. Train with negative sampling to get cv."
            )
        return self._cv

    @property
    def syn1neg(self) -> NDArray[np.float32]:
        """gensim's name for `cv.vectors`. Its rows are contexts, not words."""
        return self.cv.vectors

    @syn1neg.setter
    def syn1neg(self, vectors: NDArray[np.float32]) -> None:
        self.cv.vectors, self.cv.norms = vectors, None

    @property
    def _scheduled(self) -> bool:
        return trains_in_blocks(self.sg, self.hs, self.max_n)

    @property
    def _ngrams(self) -> tuple[int, int, int] | None:
        return (self.min_n, self.max_n, self.bucket) if self.max_n else None

    @property
    def _words_fit_settings(self) -> bool:
        return (self.wv.vector_size, ngrams_of(self.wv)) == (self.vector_size, self._ngrams)

    def _check_words_fit(self) -> None:
        if not self._words_fit_settings:
            raise ValueError(
                "vector_size, min_n, max_n or bucket has changed since the word vectors were made. Change it "
                "back, or call build_vocab again without update=True."
            )

    def _empty_words(self) -> KeyedVectors:
        size = self.vector_size
        wv = empty_subword_vectors(size, self._ngrams) if self._ngrams else KeyedVectors(size)
        wv.vectors_lockf = np.ones(1, np.float32)
        return wv

    def _resolved_context(self) -> Context:
        weighting = "dynamic" if self.shrink_windows else "uniform"
        assert self._context is not None
        context = sized_context(
            self._context, None if self.window == DEFAULT_SIZE else self.window, weighting
        )
        if not self.shrink_windows and all(each.weighting != weighting for each in windows_of(context)):
            raise ValueError(
                f'shrink_windows has no effect on the context "{self.context}". Leave it out, or use a window '
                'that does not spell its own weighting, as in "window" or "window+dep2h".'
            )
        return get_context(context, window=DEFAULT_SIZE)

    def _check_settings(self) -> None:
        """Users may set attributes at any time, so each stage checks them again."""
        for name in _SWITCHES:
            switch(name, getattr(self, name))
        for name, limits in (_WHOLE | _WHOLE_OR_NONE).items():
            value = getattr(self, name)
            if isinstance(value, float) and value.is_integer():  # gensim's users write max_vocab_size=1e7.
                value = int(value)
            if name in _WHOLE or value is not None:
                setattr(self, name, whole_number(name, value, *limits))
        self.sample = self.sample or 0.0
        for name, least in _REAL.items():
            setattr(self, name, finite_number(name, getattr(self, name), least))
        if not (self.hs or self.negative):
            raise ValueError("With hs=0 and negative=0 there is nothing to train. Set negative=5, or hs=1.")
        if 0 < self.max_n < self.min_n:
            raise ValueError(
                f"max_n={self.max_n} is below min_n={self.min_n}. For no subwords, pass max_n=0."
            )
        if not self.max_n and (self.min_n, self.bucket) != (DEFAULT_MIN_N, DEFAULT_BUCKET):
            raise ValueError("min_n and bucket are for subwords, which are off. Turn them on with max_n=6.")
        if not self._scheduled and self.blocks == getattr(self, "_default_schedule", {}).get("blocks"):
            self.blocks = None  # It came from the data, under other settings.
        if self.blocks is not None and not self._scheduled:
            raise ValueError(
                "blocks applies to skip-gram with negative sampling. CBOW, hierarchical softmax and subwords share "
                "rows between examples, so they cannot be split into blocks. Leave it out."
            )

    def _check_idle(self, action: str) -> None:
        if self._training.locked():
            raise _busy(action)

    @contextmanager
    def _in_training(self) -> Iterator[None]:
        if not self._training.acquire(blocking=False):
            raise _busy("train")
        try:
            yield
        finally:
            self._training.release()


def _busy(action: str) -> RuntimeError:
    return RuntimeError(f"Cannot {action} while this model is training. Wait for train() to return.")


def check_rates(first: float, last: float) -> None:
    if not 0 <= last <= first > 0:
        raise ValueError(
            "The learning rate falls from alpha (or start_alpha), which must be above 0, to min_alpha "
            f"(or end_alpha), which cannot be higher; got {first} and {last}."
        )
