"""The space in which one word's uses are placed: a reader, and other words as landmarks.

It is kept between calls, so that only the first question about a corpus trains a model.
"""

import hashlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import ArrayLike

from ...corpus import Corpus
from ...ensemble.members import normalized
from ...errors import CoverageWarning, warn
from ...evaluation.associations import dense_vectors
from ...lookup import find_rows
from ...models.catalogue import pair_options_of
from ...models.keyed import keyed_vectors
from ...native.arithmetic import one_blas_thread
from ...pairs import PairOptions
from ...pairs.options import RunningKeywords
from ..lookup.index import WordFinder
from ..lookup.recent import Recent
from ..lookup.spans import Spans, find_text
from .resampling import checked_options
from .scores import Floats
from .units import FEWEST_UNITS, Fields, Numbers, Units
from .uses import LIKENESS, UseReader, Uses, Vectors, context_vectors, with_window

_USES_AT_ONCE = 20_000


class Landmarks(NamedTuple):
    """Words, commonest first, and the direction from `centre` in which each one's uses lie."""

    word: np.ndarray
    direction: Vectors
    centre: Vectors


class DocumentUses(NamedTuple):
    """The documents that have a word, with each one's unit, its number of uses, and their mean."""

    document: Numbers
    unit: Numbers
    n_uses: Numbers
    vectors: Floats

    def where(self, mask: np.ndarray) -> "DocumentUses":
        return DocumentUses(*(column[mask] for column in self))

    @property
    def weights(self) -> Floats:
        """How many independent uses each document's are worth. All those of one unit are worth at most five."""
        return self.n_uses / (1 + LIKENESS * (np.bincount(self.unit, self.n_uses)[self.unit] - 1))


_kept: Recent[tuple[KeyedVectors, Landmarks]] = Recent(2)


class Space(NamedTuple):
    """What is needed to make a `UseReader` and its `Landmarks`, checked before any text is read.

    Attributes:
        training: The background model's options, or None if `vectors` were given.
    """

    spelling: PairOptions
    training: dict[str, Any] | None
    vectors: KeyedVectors | None
    transform: Floats | None

    @classmethod
    def of(cls, vectors: Any, transform: ArrayLike | None, seed: int, options: dict[str, Any]) -> "Space":
        if vectors is None:
            if transform is not None:
                raise ValueError(
                    "A transform belongs to the vectors that it was fitted for. Give vectors too."
                )
            training = checked_options(options, seed=seed)
            return cls(pair_options_of(with_window(training)), training, None, None)
        vectors, keywords = dense_vectors(vectors), with_window(options)
        if "device" in keywords:
            raise TypeError("device says where to train, and nothing is trained when vectors are given.")
        context = keywords.pop("context")
        if transform is None:
            return cls(PairOptions.of(keywords, context=context), None, vectors, None)
        matrix, size = np.asarray(transform, float), vectors.vector_size
        if matrix.shape != (size, size) or not np.isfinite(matrix).all():
            raise ValueError(
                f"The transform of these vectors is a matrix of {size} by {size} finite numbers; got the shape "
                f"{matrix.shape}."
            )
        return cls(PairOptions.of(keywords, context=context, weighting="uniform"), None, vectors, matrix)

    def opened(self, units: Units) -> tuple[UseReader, Landmarks]:
        """The reader of these units' uses, and the landmarks. A model is trained unless the last calls left one."""
        spelling = self.spelling.for_corpus(units.corpus)
        if self.vectors is None:
            contexts, landmarks = self._trained(units)
            return UseReader(units, spelling, contexts), landmarks
        known = _in_text(self.vectors, units.text, spelling)
        words = np.array(known.index_to_key, object)[known.expandos["count"] >= spelling.min_counts[0]]
        if self.transform is None:
            reader = UseReader(units, spelling, context_vectors(known))
            key = units.text.fingerprint, str(spelling.settings), hashlib.sha256(known.vectors).digest()
            return reader, _kept.get(key, lambda: (reader.vectors, _landmarks(reader, words)))[1]
        with one_blas_thread():
            contexts = keyed_vectors(known.index_to_key, None, known.vectors @ self.transform.T)
        directions = normalized(known.vectors[: len(words)].copy())
        landmarks = Landmarks(words, directions, np.zeros(known.vector_size, np.float32))
        return UseReader(units, spelling, contexts, "mean"), landmarks

    def _trained(self, units: Units) -> tuple[KeyedVectors, Landmarks]:
        options = self.training or {}

        def train() -> tuple[KeyedVectors, Landmarks]:
            reader, wv = UseReader.trained(units, options)
            return reader.vectors, _landmarks(reader, np.array(wv.index_to_key, object))

        deciding = {
            name: options[name] for name in sorted(options) if name not in RunningKeywords.__annotations__
        }
        # A function may answer differently by the next call, and a context of the user's own is one.
        if not all(isinstance(value, str | int | float | tuple | None) for value in deciding.values()):
            return train()
        return _kept.get((units.text.fingerprint, repr(deciding)), train)


def whole_documents(corpus: Corpus, unit: Fields, seed: int) -> Units:
    """The units of a corpus whose documents have fields. Blocks of sentences would pass a few off as many."""
    is_few = 0 < corpus.n_documents < FEWEST_UNITS
    return Units.of(corpus, unit=unit or ("document" if is_few else None), seed=seed)


def absent_words(finder: WordFinder, words: list[str]) -> list[str]:
    """A note on those of these words or phrases that never occur. It is an error if none does."""
    absent = [word for word in words if next(_places(finder, [word]), None) is None]
    if len(absent) == len(words):
        raise finder.missing(words[0])
    if not absent:
        return []
    warn(note := f"These do not occur in the corpus: {', '.join(absent)}.", CoverageWarning)
    return [note]


def document_uses(reader: UseReader, words: list[str]) -> tuple[DocumentUses, int]:
    """The mean use of these words, pooled, in each document, and the number of their uses that could not be read.

    Memory follows the number of those documents, and not the number of uses.
    """
    parts, unread = [], 0
    for spans in _places(reader.finder, words):
        uses = reader.uses_at(spans[:, 0], spans[:, 1], spans[:, 2] - spans[:, 1])
        unread += len(spans) - len(uses.document)
        parts.append(_added(uses.document, np.ones(len(uses.document), np.int64), uses.vectors))
    documents, counts, sums = _added(*map(np.concatenate, zip(*parts, strict=True)))
    return DocumentUses(documents, reader.units.unit[documents], counts, sums / counts[:, None]), unread


def sampled_uses(reader: UseReader, words: list[str]) -> tuple[Uses, Numbers]:
    """The uses of some words, or an even sample if they are very many, and the length of each."""
    step = -(-sum(map(len, _places(reader.finder, words))) // _USES_AT_ONCE)
    spans = np.concatenate([each[::step].copy() for each in _places(reader.finder, words)])
    lengths = spans[:, 2] - spans[:, 1]
    uses = reader.uses_at(spans[:, 0], spans[:, 1], lengths)
    return uses, lengths[(spans[:, 0] << 32 | spans[:, 1]).searchsorted(uses.sentence << 32 | uses.position)]


def _places(finder: WordFinder, words: list[str]) -> Iterator[Spans]:
    """Where these words or phrases stand, in order, some at a time. Of two that overlap, the first or longer counts."""
    for part in finder.parts():
        spans = np.concatenate([find_text(part, word) for word in words])
        spans = spans[np.lexsort((-spans[:, 2], spans[:, 1], spans[:, 0]))]
        starts, stops = (spans[:, 0] << 32 | spans[:, end] for end in (1, 2))
        spans = spans[starts >= np.append(0, np.maximum.accumulate(stops))[:-1]]
        for first in range(0, len(spans), _USES_AT_ONCE):
            yield spans[first : first + _USES_AT_ONCE]


def _added(documents: Numbers, counts: Numbers, vectors: Vectors | Floats) -> tuple[Numbers, Numbers, Floats]:
    """Each document once, with the sums of its rows. They come in the documents' order."""
    own, firsts = np.unique(documents, return_index=True)
    return own, np.add.reduceat(counts, firsts), np.add.reduceat(vectors, firsts, dtype=np.float64)


def _landmarks(reader: UseReader, words: np.ndarray) -> Landmarks:
    """Each word's mean use in the whole text, as seen from the mean use of all."""
    means = reader.mean_uses(words.tolist(), np.zeros(len(reader.units.unit), np.int64))
    centre = means.vectors.mean(axis=0)
    return Landmarks(words[means.word], normalized(means.vectors - centre), centre)


def _in_text(vectors: KeyedVectors, text: Corpus, spelling: PairOptions) -> KeyedVectors:
    """The text's words that have vectors, commonest first, under its own keys and with its own counts."""
    finder = WordFinder(text, spelling)
    token = finder.reader.word_token
    known, types = finder.types_of(token)
    counts = np.zeros(len(known), np.int64)
    for batch in finder.batches():
        counts += np.bincount(types[batch.column(token.column).ids[batch.present]], minlength=len(known))
    keys = [key for key in sorted(known, key=lambda key: -counts[known[key]]) if key and counts[known[key]]]
    rows = find_rows(keys, vectors)
    found = [key for key, row in zip(keys, rows, strict=True) if row >= 0]
    if len(found) < 2:
        raise ValueError(
            f"The corpus's words, such as {keys[:3]}, are not among those of the vectors, such as "
            f"{vectors.index_to_key[:3]}. Give vectors of its language, or a token that spells words as they do."
        )
    return keyed_vectors(found, counts[[known[key] for key in found]], vectors.vectors[rows[rows >= 0]])
