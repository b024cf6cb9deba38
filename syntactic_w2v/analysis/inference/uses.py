"""Uses: occurrences of a word, each with a vector made from what stands around it.

`background_model` trains one model that is told nothing of sides or dates, and `context_vectors` prepares its
vectors. A `UseReader` then gives the single uses of one word, or every word's mean use in each group of documents.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import NDArray
from scipy import sparse

from ...contexts.context import terms_of
from ...corpus import Corpus
from ...corpus.blocks import offsets_of, ranges
from ...ensemble.members import normalized
from ...errors import DroppedWordsWarning, collected_warnings
from ...models.catalogue import pair_options_of
from ...models.keyed import keyed_vectors, rows_of
from ...models.word2vec import SyntacticWord2Vec
from ...native._codes import Codes
from ...native.arithmetic import one_blas_thread
from ...pairs import PairOptions, make_pairs
from ...progress import progress_bar
from ...tasks import in_threads, thread_count
from ..lookup.index import WordFinder
from ._uses import window_sums
from .units import Numbers, Units

Vectors = NDArray[np.float32]

WINDOW = 10
LIKENESS = 0.2  # The correlation that is assumed between a word's uses in one document.

_MOST_RECLEANED = 0.01  # of a corpus's sentences, where trees are read
_HALF_WEIGHT = 1e-3  # The relative frequency at which a context counts half (Arora et al. 2017).
_DIMENSIONS = 64
_BATCH_WORDS = 1 << 16


def with_window(options: Mapping[str, Any]) -> dict[str, Any]:
    """A model's options, whose context is a window of ten words unless they say otherwise, even with trees."""
    given = {name: value for name, value in options.items() if value is not None}
    return given if "context" in given else {"context": "window", "window": WINDOW} | given


def background_model(corpus: Corpus, options: Mapping[str, Any]) -> SyntacticWord2Vec:
    """The one model from which uses are made. A word that has no pair has no use to compare, so it is not missed."""
    with collected_warnings(DroppedWordsWarning):
        return SyntacticWord2Vec(corpus, **background_options(corpus, options))


def background_options(corpus: Corpus, options: Mapping[str, Any]) -> dict[str, Any]:
    """Its options, with the defaults that it has of its own. A small corpus gets more epochs: 30 for 300,000 words."""
    epochs = int(np.clip(round(30 * (3e5 / corpus.n_words) ** 0.5), 3, 40))
    return {"alpha": 0.05, "negative": 10, "epochs": epochs} | with_window(options)


def context_vectors(vectors: KeyedVectors) -> KeyedVectors:
    """What each context adds to a use: its unit vector, less what all share, and shorter if it is very frequent.

    `vectors` need counts. Only their 64 principal directions are kept.
    """
    counts = vectors.expandos["count"]
    centred = normalized(np.array(vectors.vectors, np.float32))
    centred -= centred.mean(axis=0)
    with one_blas_thread():
        axes = np.linalg.eigh(centred.T @ centred)[1][:, -_DIMENSIONS:]
        directions = normalized(centred @ axes)
    weights = _HALF_WEIGHT / (_HALF_WEIGHT + counts / counts.sum())
    return keyed_vectors(vectors.index_to_key, counts, directions * weights[:, None])


class Uses(NamedTuple):
    """Single uses, in the corpus's order. One with no known context, or in a copy, is not among them.

    Attributes:
        sentence, position: Each one's sentence in `Units.corpus`, and its first word's place there, from 0.
        document: Its document, by which `Units` gives its side, unit, stratum and row of fields.
    """

    sentence: Numbers
    position: Numbers
    document: Numbers
    vectors: Vectors


class MeanUses(NamedTuple):
    """Each word's mean use in each group of documents that has it. One word in one group is a *cell*.

    Attributes:
        starts: The cells of word `w` are those from `starts[w]` up to `starts[w + 1]`, in the groups' order.
        group, count: Each cell's group, and its number of uses.
        weight: How many independent uses those are worth. A document's many are worth at most five.
        vectors: Each cell's mean use, by those weights. Times `weight`, it is a sum that can be added to others.
    """

    starts: Numbers
    group: NDArray[np.int32]
    count: NDArray[np.int32]  # type: ignore[assignment]  # It hides the method of a tuple.
    weight: Vectors
    vectors: Vectors

    @property
    def word(self) -> Numbers:
        """Each cell's word."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))


class UseReader:
    """Reads the uses in the text of some `Units`.

    In a window, a word without a key, such as punctuation, takes no place, and one without a vector does. The word
    itself is never its own context there.

    Attributes:
        finder: Finds the places of a word or a phrase, for `uses_at`.

    Args:
        options: The context, and how words are spelled.
        vectors: What each context adds to a use, as from `context_vectors`, or any others as they are.
        scale: "unit" scales each use to length 1, and "mean" divides it by its number of contexts.
    """

    def __init__(
        self,
        units: Units,
        options: PairOptions,
        vectors: KeyedVectors,
        scale: Literal["unit", "mean"] = "unit",
    ) -> None:
        self.units, self.vectors, self.scale = units, vectors, scale
        self._matrix = np.require(vectors.vectors, np.float32, "C")
        self.finder = WordFinder(units.corpus, options)
        self._reader = reader = self.finder.reader
        self._types = self.finder.types_of(reader.word_token)
        if reader.window:
            (self._context_token,) = reader.groups
            known, of_value = self.finder.types_of(self._context_token)
            self._has_key = of_value != known.get(None, -1)
            self._rows = np.array([vectors.key_to_index.get(key, -1) for key in known], np.int32)[of_value]
        else:
            every_word = replace(options, min_count=1, max_final_vocab=None, trim_rule=None)
            self._pairs = make_pairs(
                units.corpus, every_word, known_contexts=vectors.key_to_index, new_contexts=False
            )
            self._rows = rows_of(self._pairs.contexts.keys, vectors).astype(np.int32)

    @classmethod
    def trained(cls, units: Units, options: Mapping[str, Any]) -> tuple["UseReader", KeyedVectors]:
        """A reader by the `background_model` of the units' text with these options, and that model's word vectors."""
        wanted = pair_options_of(with_window(options)).for_corpus(units.corpus)
        if units.recleaned > _MOST_RECLEANED and any(
            term.rule.needs_trees for term in terms_of(wanted.context)
        ):
            raise ValueError(
                f"Only some of this text was cleaned before it was parsed. Of a corpus that was not, "
                f"{units.recleaned:.0%} of the sentences have curly apostrophes, HTML or the like, which spoil trees, "
                f"so the context {str(wanted.context)!r} would find the cleaning as a difference. Parse that corpus "
                "again, or leave out context to compare by a window."
            )
        if options.get("negative") == 0:
            raise ValueError(
                "Uses are made from the vectors of contexts, which negative=0 does not give. Leave "
                "negative out."
            )
        model = background_model(units.text, options)
        # Labelled contexts, tags and the like have vectors only on the contexts' side.
        are_words = model.cv.key_to_index.keys() <= model.wv.key_to_index.keys()
        return cls(units, wanted, context_vectors(model.wv if are_words else model.cv)), model.wv

    def uses_at(
        self, sentences: NDArray[np.integer], positions: NDArray[np.integer], length: Any = 1
    ) -> Uses:
        """The uses that begin at these places, as `WordFinder.find` gives them, and are `length` words long.

        `length` is one number, or one for each place. Only their own sentences are read.
        """
        order = np.lexsort((positions, sentences))
        order = order[self.units.documents_of(sentences[order]) >= 0]
        lengths = np.broadcast_to(length, len(sentences))[order]
        sentences, positions = sentences[order].astype(np.int64), positions[order].astype(np.int64)
        vectors = np.zeros((len(order), self._matrix.shape[1]), np.float32)
        edges = np.unique(sentences.searchsorted(self.units.corpus.bounds(_BATCH_WORDS)))
        for first, last in pairwise(edges.tolist()):
            start, stop, own = int(sentences[first]), int(sentences[last - 1]) + 1, slice(first, last)
            firsts = self.units.corpus.span(start, stop).offsets[sentences[own] - start] + positions[own]
            vectors[own] = self._vectors(start, stop, firsts, firsts + lengths[own] - 1)
        known = vectors.any(axis=1)
        return Uses(
            sentences[known], positions[known], self.units.documents_of(sentences[known]), vectors[known]
        )

    def mean_uses(self, words: Sequence[str], groups: NDArray[np.integer]) -> MeanUses:
        """The mean use of each of `words` in each group. `groups` has one for each document, or -1 to leave it out.

        Memory follows the number of cells, at 256 bytes each, and not the number of uses.
        """
        numbers, options, n_groups = self._numbers(words), self.finder.options, int(groups.max()) + 1

        def find(ends: tuple[int, int]) -> tuple[Numbers, Numbers, Numbers]:
            """The wanted positions of a batch, and the cell and the document of each."""
            batch = self._reader.batch(*ends)
            word = numbers[batch.column(self._reader.word_token.column).ids]
            document = self.units.documents_of(np.arange(*ends))[batch.sentence]
            places = np.flatnonzero(batch.present & (word >= 0) & (document >= 0) & (groups[document] >= 0))
            return places, word[places] * n_groups + groups[document[places]], document[places]

        def add_up(ends: tuple[int, int]) -> tuple[Numbers, Numbers, Vectors, Vectors]:
            places, codes, documents = find(ends)
            vectors = self._vectors(*ends, places, places)
            known = np.flatnonzero(np.einsum("ij,ij->i", vectors, vectors))
            own = Codes()
            rows = own.add(codes[known])
            repeats = Codes().add(documents[known] * len(own) + rows)
            weights = (1 / (1 + LIKENESS * (np.bincount(repeats)[repeats] - 1))).astype(np.float32)
            adder = sparse.csr_array((weights, (rows, known)), (len(own), len(vectors)))
            return own.codes, np.bincount(rows), adder.sum(axis=1), adder @ vectors

        seen, threads = Codes(), thread_count(options.workers)
        for _, codes, _ in in_threads(find, self._batches(), threads):
            seen.add(codes)
        cells = np.sort(seen.codes)
        rows_by_arrival = cells.searchsorted(seen.codes)
        count, weight = np.zeros(len(cells), np.int32), np.zeros(len(cells), np.float32)
        sums = np.zeros((len(cells), self._matrix.shape[1]), np.float32)
        batches = list(self._batches())
        with progress_bar("Reading uses", len(batches), "batches", options.progress) as bar:
            for codes, counts, weights, added in in_threads(add_up, batches, threads):
                rows = rows_by_arrival[seen.find(codes)]
                count[rows] += counts
                weight[rows] += weights
                sums[rows] += added
                bar.update()
        # Cells whose uses had no known context are closed up in place, since a copy would double the memory.
        full = np.flatnonzero(count)
        for start in range(0, len(full), _BATCH_WORDS):
            some = full[start : start + _BATCH_WORDS]
            sums[start : start + len(some)] = sums[some] / weight[some, None]
        word, group = np.divmod(cells[full], n_groups)
        starts = offsets_of(np.bincount(word, minlength=len(words)))
        return MeanUses(starts, group.astype(np.int32), count[full], weight[full], sums[: len(full)])

    def commonest_tags(self, words: Sequence[str]) -> list[str] | None:
        """The part of speech that each of `words` has most often, or None if the corpus has no tags."""
        if "upos" not in self.units.corpus.columns:
            return None
        numbers, tags = self._numbers(words), self.units.corpus.strings("upos")
        counts = np.zeros((len(words) + 1, len(tags)), np.int64)  # The last row takes all other words.
        for batch in self.finder.batches():
            word = numbers[batch.column(self._reader.word_token.column).ids]
            np.add.at(counts.reshape(-1), word * len(tags) + batch.ids("upos"), 1)
        # Text without tags may be joined to text with them, and must not outvote it.
        counts[:, [tag == "_" for tag in tags]] = counts[:, [tag == "_" for tag in tags]] > 0
        return [tags[number] for number in counts[:-1].argmax(axis=1)]

    def _numbers(self, words: Sequence[str]) -> Numbers:
        """For each value in the words' column, its key's place in `words`, or -1."""
        index: dict[str | None, int] = {word: number for number, word in enumerate(words)}
        return np.array([index.get(key, -1) for key in self._types.known])[self._types.of_value]

    def _batches(self) -> Iterator[tuple[int, int]]:
        """Runs of sentences that end where a document does, unless it is longer than a batch."""
        cuts, bounds = self.units.corpus.bounds(_BATCH_WORDS), self.units.bounds
        moved = bounds[bounds.searchsorted(cuts, "right") - 1]
        return pairwise(np.unique(np.where(moved > np.append(-1, cuts[:-1]), moved, cuts)).tolist())

    def _vectors(self, start: int, stop: int, firsts: Numbers, lasts: Numbers) -> Vectors:
        """The uses from each of `firsts` to its last position in these sentences. Zero if no context is known."""
        sum_up = self._window_sums if self._reader.window else self._arc_sums
        sums, counts = sum_up(start, stop, firsts, lasts)
        sizes = np.sqrt(np.einsum("ij,ij->i", sums, sums)) if self.scale == "unit" else counts
        sums /= np.where(sizes > 0, sizes, 1).astype(np.float32)[:, None]
        return sums

    def _window_sums(self, start: int, stop: int, firsts: Numbers, lasts: Numbers) -> tuple[Vectors, Any]:
        batch, window = self._reader.batch(start, stop), self._reader.window
        assert window is not None
        contexts = batch.column(self._context_token.column).ids
        takes_place = batch.present & self._has_key[contexts]
        takes_place[firsts] = takes_place[lasts] = True
        places, profile = takes_place.cumsum() - 1, window.profile.astype(np.float32)
        return window_sums(
            self._rows[contexts[takes_place]],
            self._types.of_value[batch.column(self._reader.word_token.column).ids[takes_place]],
            batch.sentence[takes_place].astype(np.int64),
            places[firsts],
            places[lasts],
            profile if window.left else profile[:0],
            profile if window.right else profile[:0],
            self._matrix,
        )

    def _arc_sums(self, start: int, stop: int, firsts: Numbers, lasts: Numbers) -> tuple[Vectors, Any]:
        """For any other context, by way of its pairs. Those between two words of one use are left out."""
        found = self._pairs.located(start, stop)
        order = np.argsort(found.word_positions, kind="stable")
        lows, highs = (found.word_positions[order].searchsorted(ends) for ends in (firsts, lasts + 1))
        use, pair = np.repeat(np.arange(len(firsts)), highs - lows), order[ranges(lows, highs)]
        outward = (found.context_positions[pair] < firsts[use]) | (found.context_positions[pair] > lasts[use])
        use, pair = use[outward], pair[outward]
        weights = np.ones(len(pair)) if found.weights is None else found.weights[pair]
        cells = weights.astype(np.float32), (use, self._rows[found.contexts[pair]])
        adder = sparse.coo_array(cells, (len(firsts), len(self._matrix)))
        return adder @ self._matrix, np.bincount(use, minlength=len(firsts))
