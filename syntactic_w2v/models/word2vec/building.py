"""gensim's steps from data to an untrained model, for two vocabularies."""

import logging
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any

import numpy as np
from gensim.models import KeyedVectors, Word2Vec
from numpy.typing import NDArray

from ...arguments import finite_number, whole_number
from ...corpus import Corpus
from ...native.blocks import default_blocks, default_chunk_size
from ...pairs import Pairs, resolve_pairs
from ...pairs.source import Source
from ...pairs.vocabulary import Vocabulary, at_least
from ..dropped import report_dropped
from ..keyed import rows_of
from . import subwords
from ._huffman import huffman_paths
from .feed import TOKEN_OPTIONS, Admission, TrimRule, corpus_source, open_data
from .noise import noise_masses
from .state import State, locks_of, put_vocabulary, vocabulary_of

logger = logging.getLogger(__name__)

DEFAULT_MIN_COUNT = 5


@dataclass
class Pending:
    """What one step hands to the next. None of it is saved."""

    trim_rule: TrimRule | None = None
    callbacks: Sequence[Any] = ()
    pretrained: KeyedVectors | None = None
    executor: Executor | None = None
    data: Corpus | Pairs | None = None
    source: Source | None = None


@dataclass
class _Recording:
    """A selector that remembers what it was asked."""

    admission: Admission
    keys: Sequence[str] = ()
    counts: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))

    def __call__(self, keys: Sequence[str], counts: NDArray[np.int64]) -> NDArray[np.bool_]:
        self.keys, self.counts = keys, counts
        return self.admission(keys, counts)


def subset(vocabulary: Vocabulary, ids: NDArray[np.integer]) -> Vocabulary:
    keys = [vocabulary.keys[position] for position in ids]
    return Vocabulary(keys, vocabulary.counts[ids], vocabulary.weights[ids], vocabulary.by_token[ids])


def _counted(keys: Sequence[str], counts: NDArray[np.int64]) -> Vocabulary:
    return Vocabulary(list(keys), counts, counts.astype(np.float64), np.ones(len(keys), bool))


class Building(State):
    """The methods of `Word2Vec` that make and size the vocabulary."""

    _pending: Pending

    def build_vocab(
        self,
        corpus_iterable: Any = None,
        corpus_file: Any = None,
        update: bool = False,
        progress_per: int = 10000,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule | None = None,
        *,
        pairs: Any = None,
        min_count: int | None = None,
        sample: float | None = None,
        dry_run: bool = False,
    ) -> None:
        """Count the words and contexts, and give them their first vectors. `update=True` adds to those there."""
        self._open(corpus_iterable, corpus_file, pairs, progress_per)
        self.prepare_vocab(update, keep_raw_vocab, trim_rule, min_count, sample, dry_run)
        if not dry_run:
            self.prepare_weights(update)
            self.add_lifecycle_event("build_vocab", update=update, trim_rule=str(trim_rule))

    def build_vocab_from_freq(
        self,
        word_freq: Mapping[str, int],
        keep_raw_vocab: bool = False,
        corpus_count: int | None = None,
        trim_rule: TrimRule | None = None,
        update: bool = False,
    ) -> None:
        """Take the words from these counts. The contexts are counted by the next `train`."""
        self._check_idle("change the vocabulary")
        self.raw_vocab, self.corpus_count, self._pending.data = word_freq, corpus_count or 0, None
        self.prepare_vocab(update, keep_raw_vocab, trim_rule)
        self.prepare_weights(update)

    def scan_vocab(
        self,
        corpus_iterable: Any = None,
        corpus_file: Any = None,
        progress_per: int = 10000,
        workers: int | None = None,
        trim_rule: TrimRule | None = None,
    ) -> tuple[int, int]:
        """Read the data for `prepare_vocab`, and show its word counts in `raw_vocab`, which is read-only."""
        self.workers = self.workers if workers is None else workers
        self._pending.trim_rule = trim_rule or self._pending.trim_rule
        data = self._open(corpus_iterable, corpus_file, None, progress_per)
        if isinstance(data, Pairs):
            source = data.source
        else:
            source = corpus_source(self, data, at_least(0), at_least(0), self._pending.executor)
        self.raw_vocab = MappingProxyType(
            dict(zip(source.words.keys, source.words.counts.tolist(), strict=True))
        )
        return self.corpus_total_words, self.corpus_count

    def prepare_vocab(
        self,
        update: bool = False,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule | None = None,
        min_count: int | None = None,
        sample: float | None = None,
        dry_run: bool = False,
    ) -> dict[str, int]:
        """Choose the words and contexts of the scanned data. With `dry_run`, only report what would be kept."""
        self._check_idle("change the vocabulary")
        self._check_settings()
        if update and not len(self.wv.vectors):
            raise RuntimeError(
                "update=True adds to a vocabulary, and there is none. Call build_vocab without it."
            )
        if update:
            self._check_words_fit()
        given = self._min_count_given or self.min_count != DEFAULT_MIN_COUNT or min_count is not None
        min_count = self.min_count if min_count is None else whole_number("min_count", min_count, 0)
        sample = self.sample if sample is None else finite_number("sample", sample, 0)
        seen, words, source = self._select(update, trim_rule or self._pending.trim_rule, min_count, given)
        keep = words.keep_probabilities(sample)
        report = {
            "drop_unique": len(seen.keys) - len(words),
            "retain_total": int(words.counts.sum()),
            "downsample_unique": int((keep < 1).sum()),
            "downsample_total": int(keep @ words.counts),
            "num_retained_words": len(words),
        }
        if not dry_run:
            self.min_count, self.sample, self._min_count_given = min_count, sample, given
            self.effective_min_count = seen.admission.least_count(seen.counts)
            self.raw_vocab = dict(zip(seen.keys, seen.counts.tolist(), strict=True)) if keep_raw_vocab else {}
            if not (self.sorted_vocab or update):
                ids = words.ids(seen.keys)
                words = subset(words, ids[ids >= 0])
            self._adopt(words, source, update)
        return report

    def init_weights(self) -> None:
        """Start again, from random or pretrained word vectors and from zeros on the output side."""
        self._check_idle("reset the vectors")
        self._check_words_fit()
        if self._ngrams:
            subwords.clear(self.wv)
        for keyed in self.wv, self._cv:
            keyed.vectors = np.zeros((0, self.vector_size), np.float32)
        self.__dict__.pop("syn1", None)
        self.losses = []
        self._grow_weights()

    def update_weights(self) -> None:
        """Give first vectors to the words and contexts that have none."""
        if not len(self.wv.vectors):
            raise RuntimeError("There are no vectors to add to. Call build_vocab without update=True.")
        self._grow_weights()

    def reset_from(self, other_model: Word2Vec) -> None:
        """Copy another model's vocabularies, and start from untrained vectors."""
        self._check_idle("change the vocabulary")
        if not len(other_model.wv):
            raise ValueError("The other model has no vocabulary yet. Call its build_vocab first.")
        made_alike = isinstance(other_model, State) and all(
            getattr(self, name) in (None, getattr(other_model, name)) for name in ("context", *TOKEN_OPTIONS)
        )
        self.wv, self._cv = self._empty_words(), KeyedVectors(self._cv.vector_size)
        put_vocabulary(self.wv, vocabulary_of(other_model.wv))
        self._contexts_are_due = not made_alike or other_model._contexts_are_due
        self.dropped_words = list(other_model.dropped_words) if made_alike else []
        if made_alike:
            put_vocabulary(self._cv, vocabulary_of(other_model._cv))
            self._context, self.token, self.context_token = (
                getattr(other_model, name) for name in ("_context", "token", "context_token")
            )
        self.corpus_count, self.corpus_total_words = other_model.corpus_count, other_model.corpus_total_words
        self._pending.data = self._pending.source = None
        self.init_weights()

    def estimate_memory(
        self, vocab_size: int | None = None, report: dict[str, int] | None = None
    ) -> dict[str, int]:
        """Bytes for the vocabularies and each matrix. For another `vocab_size`, contexts scale with it."""
        n_words = vocab_size or len(self.wv)
        n_contexts = round(len(self._cv) * n_words / len(self.wv)) if len(self._cv) else n_words
        row = self.vector_size * np.dtype(np.float32).itemsize
        sizes = {"vocab": (n_words + n_contexts) * 250, "vectors": n_words * row}
        sizes |= {
            name: n_contexts * row for name, used in (("syn1", self.hs), ("syn1neg", self.negative)) if used
        }
        if self._ngrams:
            sizes |= {"vectors_vocab": n_words * row, "vectors_ngrams": self.bucket * row}
        report = (report or {}) | sizes
        return report | {"total": sum(size for name, size in report.items() if name != "total")}

    def add_null_word(self) -> None:
        """Add the word "\\0", which no text trains, for use as padding."""
        if "\0" not in self.wv.key_to_index:
            put_vocabulary(self.wv, vocabulary_of(self.wv).merged(_counted(["\0"], np.ones(1, np.int64))))

    def create_binary_tree(self) -> None:
        """Show each context's path down the Huffman tree as its `code` and `point` in `cv`."""
        starts, steps = huffman_paths(vocabulary_of(self._cv).weights)
        paths = np.split(steps, starts[1:-1])
        self._cv.expandos["code"] = np.fromiter(((path % 2).astype(np.uint8) for path in paths), object)
        self._cv.expandos["point"] = np.fromiter((path // 2 for path in paths), object)

    def make_cum_table(self, domain: int = 2**31 - 1) -> None:
        """Show the noise distribution over contexts in `cum_table`, as running totals up to `domain`."""
        masses = noise_masses(vocabulary_of(self._cv).weights, self.ns_exponent)
        self.cum_table = np.round(np.cumsum(masses) * domain).astype(np.uint32)

    def _open(self, sentences: Any, corpus_file: Any, pairs: Any, progress_per: int) -> Corpus | Pairs:
        self._check_idle("change the vocabulary")
        self._check_settings()
        if self.context is not None:
            self._resolved_context()  # A misspelling is reported before the corpus is read.
        data = open_data(self, sentences, corpus_file, pairs, whole_number("progress_per", progress_per, 1))
        self._pending.data, self._pending.source = data, None
        self.corpus_count, self.corpus_total_words = size_of(data)
        return data

    def _select(
        self, update: bool, trim_rule: TrimRule | None, min_count: int, min_count_given: bool
    ) -> tuple[_Recording, Vocabulary, Source | None]:
        """All words seen, those kept, and their source, which is None for bare word counts."""
        data = self._pending.data
        max_size = min(filter(None, (self.max_final_vocab, self.max_vocab_size)), default=None)
        seen = _Recording(Admission(min_count, max_size, trim_rule, self.wv.key_to_index if update else {}))
        if isinstance(data, Corpus):
            least = min_count if self.context_min_count is None else self.context_min_count
            contexts = Admission(least, max_size, trim_rule, self._cv.key_to_index if update else {})
            source = corpus_source(self, data, seen, contexts, self._pending.executor)
            return seen, source.words, source
        if isinstance(data, Pairs):
            source = self._checked_pairs(data, trim_rule, min_count if min_count_given else None).source
            least = min_count if min_count_given else data.settings.get("min_count", 1)
            seen = _Recording(Admission(least, None, None, {}), data.words.keys, data.words.counts)
            return seen, source.words, source
        if not self.raw_vocab:
            raise RuntimeError(
                "There is nothing to choose words from. Call build_vocab, or scan_vocab first."
            )
        counts = [whole_number(f"The count of {key!r}", count, 0) for key, count in self.raw_vocab.items()]
        words = _counted(list(self.raw_vocab), np.array(counts, np.int64))
        kept = np.flatnonzero(seen(words.keys, words.counts))
        if not len(kept):
            raise ValueError(f"No word has a count of min_count={min_count} or more. Lower min_count.")
        return seen, subset(words, kept[np.argsort(-words.counts[kept], kind="stable")]), None

    def _checked_pairs(self, pairs: Pairs, trim_rule: TrimRule | None, min_count: int | None) -> Pairs:
        options = {
            name: getattr(self, name) for name in ("max_final_vocab", "max_vocab_size", "context_min_count")
        }
        options |= {"trim_rule": trim_rule, "min_count": min_count}
        if not len(self.wv):  # After that, these settings describe the earlier data.
            options |= {name: getattr(self, name) for name in TOKEN_OPTIONS}
            options["context"] = None if self.context is None else self._resolved_context()
            if self.context is None and (self.window != 5 or not self.shrink_windows):
                options["window"] = self.window
        return resolve_pairs(None, pairs, executor=self._pending.executor, **options)

    def _adopt(self, words: Vocabulary, source: Source | None, update: bool) -> None:
        if not update:
            self.wv = self.wv if self._words_fit_settings else self._empty_words()
            self.wv.expandos, self._cv = {}, KeyedVectors(self._cv.vector_size)
        put_vocabulary(self.wv, vocabulary_of(self.wv).merged(words) if update else words)
        if self.null_word:
            self.add_null_word()
        self.dropped_words = [
            word for word in self.dropped_words if update and word not in self.wv.key_to_index
        ]
        self._pending.source = source
        if source is None:
            self._contexts_are_due = True
            return
        self._add_contexts(source.contexts)
        settings = getattr(source, "settings", {})
        if not update and settings:
            self.token, self.context_token, self.keep_punct, self.multiword = (
                settings[name] for name in TOKEN_OPTIONS
            )
            self._context = self._context or getattr(source, "context", None)
        dropped = [word for word in source.dropped_words if word not in self.wv.key_to_index]
        self.dropped_words = list(dict.fromkeys(self.dropped_words + dropped))
        report_dropped(logger, dropped)

    def _add_contexts(self, contexts: Vocabulary) -> None:
        put_vocabulary(self._cv, vocabulary_of(self._cv).merged(contexts) if len(self._cv) else contexts)
        self._contexts_are_due = False
        if "syn1" in self.__dict__ and self.losses:
            logger.warning(
                "New counts give a new Huffman tree, so the vectors of its nodes start again from zero."
            )
        self.__dict__.pop("syn1", None)

    def _add_due_contexts(self, source: Source) -> None:
        """Contexts for words that came without a corpus, from the first data that they train on.

        Where contexts are spelled as words are, every word becomes one, with its own count, as in gensim: that
        data may be the first of many batches.
        """
        contexts, settings = source.contexts, getattr(source, "settings", {})
        plain = contexts.by_token & (settings.get("token") == settings.get("context_token"))
        if plain.any():
            words, had = vocabulary_of(self.wv), vocabulary_of(self._cv)
            counts = words.counts - np.append(had.counts, 0)[had.ids(words.keys)]
            weights = counts * (contexts.weights[plain].sum() / contexts.counts[plain].sum())
            mirrored = Vocabulary(words.keys, counts, weights, np.ones(len(words), bool))
            labelled = subset(contexts, np.flatnonzero(~plain))
            contexts = subset(mirrored, np.flatnonzero(counts > 0)).merged(labelled)
        self._add_contexts(contexts)
        self._grow_weights()

    def _grow_weights(self) -> None:
        n_old = len(self.wv.vectors)
        if self._ngrams:
            subwords.grow(self.wv, self.seed)
        else:
            self.wv.resize_vectors(seed=self.seed)
        for name in "vectors_lockf", "vectors_vocab_lockf":
            if 1 < len(locks := locks_of(self.wv, name)) == n_old:
                setattr(self.wv, name, np.pad(locks, (0, len(self.wv) - n_old), constant_values=1))
        if self._pending.pretrained is not None:
            self._copy_pretrained(self._pending.pretrained, n_old)
        vectors = np.zeros((len(self._cv), self.vector_size if self.negative else 0), np.float32)
        if self._cv.vectors.size:
            vectors[: len(self._cv.vectors)] = self._cv.vectors
        self._cv.vectors, self._cv.vector_size, self._cv.norms = vectors, vectors.shape[1], None
        if self.hs and "syn1" not in self.__dict__:
            self.syn1 = np.zeros((len(self._cv), self.vector_size), np.float32)
        self._choose_schedule()

    def _copy_pretrained(self, pretrained: KeyedVectors, first: int) -> None:
        rows = rows_of(self.wv.index_to_key[first:], pretrained)
        found = np.flatnonzero(rows >= 0)
        if not (len(found) or first):
            raise ValueError(
                f"None of the words, such as {self.wv.index_to_key[0]!r}, is in the pretrained vectors. "
                "Check their language, and that `token` gives the same letter case."
            )
        if self._ngrams:
            if not first and subwords.ngrams_of(pretrained) == self._ngrams:
                self.wv.vectors_ngrams[:] = pretrained.vectors_ngrams
            subwords.start_from(self.wv, first + found, pretrained.vectors[rows[found]])
        else:
            self.wv.vectors[first + found] = pretrained.vectors[rows[found]]
        self.add_lifecycle_event(
            "pretrained", msg=f"{len(found)} of {len(rows)} new words start from their vectors"
        )

    def _choose_schedule(self) -> None:
        """Fill in `blocks` and `chunk_size` from the data, unless they are the user's."""
        sizes = vocabulary_of(self._cv).weights.sum(), len(self.wv), len(self._cv)

        def fill(name: str, value: int) -> None:
            if getattr(self, name) in (None, self._default_schedule.get(name)):
                setattr(self, name, value)
                self._default_schedule[name] = value

        if self._scheduled:
            fill("blocks", default_blocks(*sizes))
        fill("chunk_size", default_chunk_size(*sizes, self.blocks or 1))


def size_of(data: Corpus | Pairs) -> tuple[int, int]:
    """Sentences and words. Supplied pairs count as one of each."""
    corpus = data if isinstance(data, Corpus) else getattr(data.source, "corpus", None)
    return (len(data), len(data)) if corpus is None else (corpus.n_sentences, corpus.n_words)
