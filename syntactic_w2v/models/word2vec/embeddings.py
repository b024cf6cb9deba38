"""What a word2vec model learns: its two vocabularies, with their vectors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, Self

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors
from numpy.typing import NDArray

from ...corpus import Corpus
from ...errors import DroppedWordsWarning, OptionWarning, warn
from ...keys import normalise
from ...native.arithmetic import map_blocks
from ...pairs import Pairs, Vocabulary
from ...pairs.integers import Key, keys_of, spellings_of
from ..keyed import keyed_vectors
from ..options import warn_of_dropped
from . import subwords
from .settings import Settings

COLUMNS = ("count", "weight", "by_token")  # A `Vocabulary`, as attributes of keys in KeyedVectors.
# A run counts as one on all the data that was counted if it has this share of the words.
_NEARLY_ALL = 0.9


@dataclass(eq=False)
class Embeddings:
    """Users change `wv` and `cv` through gensim's methods, so the vocabularies are always read from them.

    Attributes:
        cv: Has no columns without negative sampling.
        nodes: The vectors of the Huffman tree over the contexts, under hierarchical softmax.
        contexts_are_due: The words came without a corpus, so the next training must count the contexts.
        has_trained: There has been a run, or part of one, since words were last counted.
    """

    wv: KeyedVectors
    cv: KeyedVectors
    nodes: NDArray[np.float32] | None = None
    dropped_words: list[Key] = field(default_factory=list)
    contexts_are_due: bool = False
    has_trained: bool = False

    @classmethod
    def empty(cls, settings: Settings) -> Self:
        size, ngrams = settings.vector_size, settings.ngrams
        wv = subwords.empty_subword_vectors(size, ngrams) if ngrams else KeyedVectors(size)
        wv.vectors_lockf = np.ones(1, np.float32)
        return cls(wv, KeyedVectors(size if settings.negative else 0))

    @property
    def words(self) -> Vocabulary:
        return vocabulary_of(self.wv)

    @property
    def contexts(self) -> Vocabulary:
        return vocabulary_of(self.cv)

    def known_keys(self) -> tuple[set[str], set[str]]:
        """Words and contexts. A word dropped for want of a pair of its own may still be part of a context."""
        words = self.wv.index_to_key + self.dropped_words
        return set(spellings_of(words)), set(spellings_of(self.cv.index_to_key))

    def vocabularies_for(self, pairs: Pairs) -> tuple[Vocabulary, Vocabulary]:
        """The model's ids and counts, under the keys that `pairs` has for them."""
        return (
            _respelled(self.words, pairs.words, pairs.options.token, pairs.corpus),
            _respelled(self.contexts, pairs.contexts, pairs.options.context_token, pairs.corpus),
        )

    def is_finite(self, workers: int) -> bool:
        matrices = self.wv.vectors, self.cv.vectors, self.nodes
        return all(_is_finite(each, workers) for each in matrices if each is not None)

    def fits(self, settings: Settings) -> bool:
        return (self.wv.vector_size, ngrams_of(self.wv)) == (settings.vector_size, settings.ngrams)

    def check_fit(self, settings: Settings) -> None:
        if not self.fits(settings):
            raise ValueError(
                "vector_size, min_n, max_n or bucket has changed since the word vectors were made. Change it "
                "back, or call build_vocab again without update=True."
            )

    def clear_keys(self, settings: Settings) -> None:
        """Forget both vocabularies. `wv` stays the same object if it can, as in gensim."""
        empty = self.empty(settings)
        self.wv, self.cv = self.wv if self.fits(settings) else empty.wv, empty.cv
        self.wv.index_to_key, self.wv.key_to_index, self.wv.expandos = [], {}, {}
        self.nodes, self.dropped_words = None, []

    def add_words(self, words: Vocabulary) -> None:
        """Add keys and counts. Their vectors come with `grow`."""
        _add(self.wv, self.words, words)
        self.dropped_words = [word for word in self.dropped_words if word not in self.wv.key_to_index]

    def add_contexts(self, contexts: Vocabulary, had: Vocabulary | None = None) -> None:
        _add(self.cv, self.contexts if had is None else had, contexts)
        if self.nodes is not None and self.nodes.any():
            warn(
                "New counts give a new Huffman tree, so the vectors of its nodes start again from zero. "
                "This concerns only hs=1, and the words keep their vectors.",
                OptionWarning,
            )
        self.nodes, self.contexts_are_due = None, False

    def add_pairs(self, pairs: Pairs, words: Vocabulary) -> None:
        """Add the keys and counts of `pairs`, whose words come in the order of `words`."""
        had_words, had_contexts = self.vocabularies_for(pairs)
        _add(self.wv, had_words, words)
        contexts = pairs.contexts
        # gensim's programs look a word's own row up in `syn1neg`.
        if contexts.keys == pairs.words.keys != words.keys:
            contexts = contexts.take(contexts.ids(words.keys))
        self.add_contexts(contexts, had_contexts)
        self.add_dropped(pairs.dropped_words, *pairs.raw_counts)

    def add_null_word(self) -> None:
        self._add_unpaired(counted_words(["\0"], np.ones(1, np.int64)))

    def _add_unpaired(self, words: Vocabulary) -> None:
        """Where the contexts are the words, these are contexts too, so that their rows stay the same."""
        if self.nodes is None and len(self.cv) and self.cv.index_to_key == self.wv.index_to_key:
            _add(self.cv, self.contexts, replace(words, weights=np.zeros(len(words))))
        self.add_words(words)

    def add_dropped(self, spellings: list[str], seen: list[str], counts: NDArray[np.int64]) -> None:
        """Note, and warn of, the words that are frequent enough and have no pair. `counts` are those of `seen`.

        An integer is kept instead, untrained, as in gensim. Its `KeyedVectors` take an integer that is no key for
        a row's number, and would answer with another key's vector.
        """
        words = keys_of(spellings)
        if integers := [word for word in words if isinstance(word, int) and word not in self.wv.key_to_index]:
            kept, count_of = spellings_of(integers), dict(zip(seen, counts.tolist(), strict=True))
            self._add_unpaired(
                counted_words(kept, np.array([count_of.get(key, 1) for key in kept], np.int64))
            )
            warn(
                f"Integers that have no pair keep a random vector: {len(kept):,}, such as {integers[0]}.",
                DroppedWordsWarning,
            )
        known = self.wv.key_to_index
        self.dropped_words = [word for word in dict.fromkeys(self.dropped_words + words) if word not in known]
        warn_of_dropped([word for word in words if word not in known])

    def note_run(self, pairs: Pairs) -> None:
        """After a finished run. If that was on all the data counted so far, the vectors have learned that data."""
        unsettled = np.maximum(counts_of(self.wv) - settled_counts(self.wv), 0)
        if pairs.words.counts.sum() >= _NEARLY_ALL * unsettled.sum():
            self._settle()

    def begin_update(self) -> None:
        """Before more is counted. The data so far has been learned if there was any run, be it on one batch."""
        if self.has_trained:
            self._settle()
        self.has_trained = False

    def _settle(self) -> None:
        for keyed in self.wv, self.cv:
            keyed.expandos["settled"] = np.maximum(settled_counts(keyed), counts_of(keyed))

    def add_due_contexts(self, pairs: Pairs) -> None:
        """Contexts for words that came without a corpus, from the first data that they train on.

        Where contexts are spelled as words are, every word becomes one, with its own count, as in gensim: that
        data may be the first of many batches.
        """
        contexts, (words, had) = pairs.contexts, self.vocabularies_for(pairs)
        plain = contexts.by_token & (pairs.options.token == pairs.options.context_token)
        if plain.any():
            counts = words.counts - np.append(had.counts, 0)[had.ids(words.keys)]
            weights = counts * (contexts.weights[plain].sum() / contexts.counts[plain].sum())
            mirrored = Vocabulary(words.keys, counts, weights, np.ones(len(words), bool))
            labelled = contexts.take(np.flatnonzero(~plain))
            contexts = mirrored.take(np.flatnonzero(counts > 0)).merged(labelled)
        self.add_contexts(contexts, had)

    def clear_vectors(self) -> None:
        if ngrams_of(self.wv):
            subwords.clear(self.wv)
        for keyed in self.wv, self.cv:
            keyed.vectors = np.zeros((0, keyed.vector_size), np.float32)
            keyed.expandos.pop("settled", None)
        self.nodes, self.has_trained = None, False

    def grow(self, settings: Settings) -> None:
        """Give vectors to the keys that have none: random ones for words, and zeros for the rest."""
        wv, cv, n_old = self.wv, self.cv, len(self.wv.vectors)
        if settings.ngrams:
            subwords.grow(wv, settings.seed)
        else:
            wv.resize_vectors(seed=settings.seed)
        for name in "vectors_lockf", "vectors_vocab_lockf":
            if 1 < len(locks := locks_of(wv, name)) == n_old:
                setattr(wv, name, np.pad(locks, (0, len(wv) - n_old), constant_values=1))
        vectors = np.zeros((len(cv), settings.vector_size if settings.negative else 0), np.float32)
        if cv.vectors.size:
            vectors[: len(cv.vectors)] = cv.vectors
        cv.vectors, cv.vector_size, cv.norms = vectors, vectors.shape[1], None
        if settings.hs and self.nodes is None:
            self.nodes = np.zeros((len(cv), settings.vector_size), np.float32)

    def arrays(self) -> dict[str, np.ndarray]:
        """Everything but the keys, named as in a saved model."""
        arrays: dict[str, np.ndarray] = {"locks": locks_of(self.wv)}
        for side, keyed in ("word", self.wv), ("context", self.cv):
            vocabulary = vocabulary_of(keyed)
            arrays |= {f"{side}_vectors": keyed.vectors, f"{side}_settled": settled_counts(keyed)}
            arrays |= {
                f"{side}_{name}": getattr(vocabulary, name) for name in ("counts", "weights", "by_token")
            }
        if ngrams_of(self.wv):
            arrays |= {
                name: np.asarray(getattr(self.wv, name)) for name in subwords.MATRICES + subwords.LOCKS
            }
        return arrays if self.nodes is None else arrays | {"nodes": self.nodes}

    @classmethod
    def from_arrays(
        cls, words: list[Key], contexts: list[Key], arrays: Mapping[str, np.ndarray], ngrams: Any
    ) -> Self:
        """The inverse of `arrays`. `ngrams` are `min_n`, `max_n` and `bucket`, or None."""
        wv, cv = _keyed(words, arrays, "word"), _keyed(contexts, arrays, "context")
        if ngrams:
            plain, wv = wv, subwords.empty_subword_vectors(wv.vector_size, ngrams)
            vars(wv).update(vars(plain))
            wv.recalc_char_ngram_buckets()
        embeddings = cls(wv, cv)
        embeddings.set_vectors(arrays)
        return embeddings

    def set_vectors(self, arrays: Mapping[str, np.ndarray]) -> None:
        """Take the matrices and locks among `arrays`, which belong to the same keys."""
        for keyed, name in (self.wv, "word_vectors"), (self.cv, "context_vectors"):
            keyed.vectors, keyed.norms = np.require(arrays[name], np.float32, "C"), None
        self.nodes, self.wv.vectors_lockf = arrays.get("nodes"), np.array(arrays["locks"])
        if ngrams_of(self.wv):
            vars(self.wv).update({name: arrays[name] for name in subwords.MATRICES})
            vars(self.wv).update({name: np.array(arrays[name]) for name in subwords.LOCKS})


def vocabulary_of(keyed: KeyedVectors) -> Vocabulary:
    """The vocabulary in `keyed` as it is now, spelled as a corpus spells it."""
    counts = counts_of(keyed)
    # A key that gensim added has zero for everything, and is a word.
    by_token = _column(keyed, "by_token", bool, np.ones(len(keyed))) | (counts == 0)
    return Vocabulary(spellings_of(keyed.index_to_key), counts, weights_of(keyed), by_token)


def weights_of(keyed: KeyedVectors) -> NDArray[np.float64]:
    return _column(keyed, "weight", np.float64, counts_of(keyed))


def counts_of(keyed: KeyedVectors) -> NDArray[np.int64]:
    return _column(keyed, "count", np.int64, np.ones(len(keyed)))


def settled_counts(keyed: KeyedVectors) -> NDArray[np.int64]:
    """How many of each key's occurrences its vector has learned from, in runs that are over."""
    return _column(keyed, "settled", np.int64, np.zeros(0))


def _column(keyed: KeyedVectors, name: str, dtype: type, otherwise: NDArray[Any]) -> NDArray[Any]:
    values = keyed.expandos.get(name, otherwise)[: len(keyed)]
    return np.pad(values.astype(dtype), (0, len(keyed) - len(values)))


def ngrams_of(wv: object) -> tuple[int, int, int] | None:
    """`min_n`, `max_n` and `bucket`, if these vectors have subwords."""
    return (wv.min_n, wv.max_n, wv.bucket) if isinstance(wv, FastTextKeyedVectors) else None


def locks_of(keyed: KeyedVectors, name: str = "vectors_lockf") -> NDArray[np.float32]:
    """The factors on the rows' updates, which KeyedVectors from a file do not have."""
    return np.asarray(getattr(keyed, name, 1), np.float32).reshape(-1)


def counted_words(keys: Sequence[str], counts: NDArray[np.int64]) -> Vocabulary:
    """Words that came with counts and without pairs."""
    return Vocabulary(list(keys), counts, counts.astype(np.float64), np.ones(len(keys), bool))


def _is_finite(matrix: NDArray[np.floating], workers: int) -> bool:
    return all(map_blocks(lambda block: np.isfinite(matrix[block]).all(), len(matrix), workers))


def _respelled(ours: Vocabulary, theirs: Vocabulary, token: str | None, corpus: Corpus | None) -> Vocabulary:
    """`ours`, with their spelling for the keys that `casing="python"` left decomposed or with a twice-dotted i."""
    if ours.keys == theirs.keys:
        return replace(ours, keys=theirs.keys)  # The same list needs no look-up of ids.
    if corpus is None:
        return ours
    keys, taken = list(ours.keys), set(ours.keys)
    for row, key in enumerate(keys):
        if not key.isascii() and key not in theirs.index:
            twin = key.replace("i\u0307", "i") if token == "lower" else key
            twin = normalise(twin) if corpus.parsed else twin
            if twin in theirs.index and twin not in taken:
                keys[row] = twin
                taken.add(twin)
    return replace(ours, keys=keys)


def _add(keyed: KeyedVectors, had: Vocabulary, added: Vocabulary) -> None:
    """`had` is the vocabulary in `keyed`, spelled as `added` is. The keys that are there keep their spelling."""
    vocabulary = had.merged(added) if len(had) else added
    keyed.index_to_key = keyed.index_to_key + keys_of(vocabulary.keys[len(had) :])
    keyed.key_to_index = dict(zip(keyed.index_to_key, count()))
    columns = vocabulary.counts, vocabulary.weights, vocabulary.by_token
    keyed.expandos |= {name: column.copy() for name, column in zip(COLUMNS, columns, strict=True)}
    keyed.allocate_vecattrs()
    keyed.norms = None


def _keyed(keys: list[Any], arrays: Mapping[str, np.ndarray], side: str) -> KeyedVectors:
    keyed = keyed_vectors(keys, arrays[f"{side}_counts"], arrays[f"{side}_vectors"])
    for column, name in ("weight", "weights"), ("by_token", "by_token"), ("settled", "settled"):
        keyed.expandos[column] = np.array(arrays[f"{side}_{name}"])
    return keyed
