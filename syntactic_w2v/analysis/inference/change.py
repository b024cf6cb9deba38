"""Which words are used differently from one corpus to another."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import NDArray

from ...contexts.registry import ContextLike
from ...corpus import Corpus, CorpusLike, open_corpus
from ...corpus.opening import is_stored
from ...errors import CoverageWarning, warn
from ...evaluation.tables import Table
from ...models.options import chosen_seed
from ...native.arithmetic import one_blas_thread
from ...progress import progress_bar
from ...storage import StrPath
from ...tasks import in_threads, thread_count
from .comparison import CorpusComparison, Movements
from .differences import Cells, Design, Distances, distances, in_batches, is_mixed, shuffle_scores, whitening
from .drift import Drift
from .findings import Findings, flag_settings
from .resampling import checked_options
from .results import Record
from .scores import Changes, as_change, as_distance, noise_limits, scales
from .significance import pooled_p, shuffles_needed
from .units import FEWEST_UNITS, Fields, Numbers, Units
from .uses import UseReader

MOST_CORPORA = 100


def compare_corpora(
    corpora: Mapping[Any, CorpusLike] | Sequence[Corpus | StrPath],
    *,
    unit: Fields = None,
    within: Fields = None,
    names: bool = False,
    fdr: float = 0.05,
    context: ContextLike | None = None,
    seed: int | None = 1,
    **options: Any,
) -> CorpusComparison:
    """Rank words by how much their use changed between corpora, and flag those whose change is not chance.

    One model is trained on all the text, and each use of a word gets a vector from the words around it. The
    text is divided into *units*, such as documents, which are shuffled between the corpora to see what chance
    can do. A word `differs` if its uses lie further apart than such shuffles put them. It has `changed` if it
    also moved further than the other words did. Copies and near copies of a text count once.

    Args:
        corpora: A mapping from names to corpora, from 2 to 100 of them. If they are periods, give them in
            order.
        unit: A column of `corpus.documents`, such as "author", or a list of columns. Documents that share a
            value in it are shuffled together. By default the units are plain text files, or else documents,
            or else blocks of sentences.
        within: A column of `corpus.documents`, such as "genre", or a list of columns. Only units that share a
            value in it are compared, so that a different mix of genres is not taken for a change.
        names: Whether names, numbers and fragments may be among the words that `changed`. In text without
            tags they always may.
        fdr: The false discovery rate: the share of the flagged words that can be expected to be flagged by
            chance.
        context: Which words around a use make its vector. By default it is a window of ten words, even if the
            corpora have trees.
        seed: The seed for the training and the shuffles. With None, one is drawn at random and recorded in
            the result.
        **options: Options of `SyntacticWord2Vec`, such as `token` or `epochs`. A word is ranked if it has
            `min_count` uses in each of two corpora.

    Returns:
        The ranking of the words, with methods that show the neighbours and sentences behind each.

    Examples:
        >>> from syntactic_w2v import compare_corpora
        >>> from syntactic_w2v.datasets import make_treebank
        >>> corpora = {"early": make_treebank(500), "late": make_treebank(500, seed=1)}
        >>> result = compare_corpora(corpora, vector_size=8, epochs=3)
        >>> result.sides, len(result.changed)
        (['early', 'late'], 0)
    """
    settings = {"unit": unit, "within": within} | flag_settings(names, fdr)
    given = _named(corpora)
    options = checked_options(options, context=context, seed=chosen_seed(seed))
    running = {name: options.get(name) for name in ("workers", "progress")}
    opened = [open_corpus(each, **running) for each in given.values()]
    units = Units.of(opened, unit=unit, within=within, seed=options["seed"])
    design = Design.of(units)
    if not _enough(design.n_movable):
        counts = ", ".join(f"{name} has {n}" for name, n in zip(given, design.n_movable, strict=True))
        remedy = "Give more text, or a finer unit" + f", or a broader field than within={within!r}" * bool(
            within
        )
        raise ValueError(
            f"Too few {units.kind} can be shuffled to tell what is chance: {counts}, and each of two corpora needs "
            f"{FEWEST_UNITS}. {remedy}."
        )
    return compared(
        list(given), Sources(opened, *UseReader.trained(units, options), options), design, settings
    )


class Sources(NamedTuple):
    """What a comparison is made from: the corpora, their uses, the background model's vectors, and its options."""

    corpora: list[Corpus]
    reader: UseReader
    wv: KeyedVectors
    options: dict[str, Any]


def compared(
    sides: list[Hashable], sources: Sources, design: Design, settings: dict[str, Any]
) -> CorpusComparison:
    """The comparison itself, once the model is trained."""
    reader = sources.reader
    with one_blas_thread():
        words = _Words(reader, sources.wv, design)
        apart = words.distances(words.is_on)
        scale = scales(apart.agreement)
        p, movements = words.p_values(sources.options["seed"]), words.movements(apart, scale)
    changes = Changes.of(apart.squared / scale, apart.null_error / scale, apart.error / scale)
    tags = reader.commonest_tags(words.keys)
    findings, order = Findings.of(
        words.keys, tags, words.counts, changes, p, as_distance(changes.change), words.evidence, settings
    )
    if np.isnan(p).all():
        warn(
            f"No word has min_count uses and {FEWEST_UNITS} {reader.units.kind} in each of two corpora, so none was "
            "tested. Give more text.",
            CoverageWarning,
        )
    notes = findings.notes + _straddling(reader.units)
    record = Record.of(sources.corpora, reader, settings, sources.options, notes)
    return CorpusComparison(
        sides=sides,
        corpora=_sizes(sides, reader.units, design, words),
        record=record,
        _reader=reader,
        _findings=findings,
        _movements=Movements(*(values[order] for values in movements)),
        _drift=words.drift.means,
        _training={name: value for name, value in sources.options.items() if name in (record.model or ())},
    )


class _Words:
    """The mean uses of the words that are frequent enough in two corpora.

    Attributes:
        counts, is_on: Words by corpora: the word's uses there, and whether they are enough.
        evidence: What its uses are worth: the harmonic mean of their weights in those corpora.
        drift: What all words share on each side.
    """

    def __init__(self, reader: UseReader, wv: KeyedVectors, design: Design) -> None:
        self._design, self._options, n_sides = design, reader.finder.options, len(design.n_movable)
        least = max(self._options.min_counts[0], 1)
        keys = [wv.index_to_key[row] for row in np.flatnonzero(wv.expandos["count"] >= 2 * least)]
        self._uses = reader.mean_uses(keys, design.group)
        self.drift = Drift.of(self._uses, design.side, design.block)
        self._word, self._side = self._uses.word, design.side[self._uses.group]
        counts, weights = (
            np.bincount(self._word * n_sides + self._side, each, len(keys) * n_sides).reshape(-1, n_sides)
            for each in (self._uses.count, self._uses.weight)
        )
        is_ranked = np.sum(counts >= least, axis=1) > 1
        self.keys = [key for key, ranked in zip(keys, is_ranked, strict=True) if ranked]
        self._rows = np.where(is_ranked, is_ranked.cumsum() - 1, -1)
        self.counts = counts[is_ranked].astype(np.int64)
        self.is_on = self.counts >= least
        self.evidence = self.is_on.sum(axis=1) / np.sum(self.is_on / (weights[is_ranked] + 1e-9), axis=1)

    def distances(self, sides: NDArray[np.bool_]) -> Distances:
        """Between the corpora that `sides` marks for each word, without the drift that all words share."""
        found = np.full((len(Distances._fields), len(self.keys)), np.nan)
        batches = in_batches(self._uses, self._design, self._cells(sides), self.drift)
        for words, each in in_threads(lambda batch: (batch[0], distances(batch[1])), batches, self._threads):
            found[:, self._rows[words]] = each
        return Distances(*found)

    def p_values(self, seed: int) -> NDArray[np.float64]:
        """Of any difference at all. NaN for a word that is in too few units that can be shuffled."""
        cells, (n_words, n_sides) = self._cells(self.is_on), self.is_on.shape
        rows, blocks = self._rows[self._word[cells]], self._design.block[self._uses.group[cells]]
        moves = is_mixed(rows * len(self._design.block) + blocks, self._side[cells])
        n_movable = np.bincount(rows * n_sides + self._side[cells], moves, self.is_on.size)
        tested = _enough(n_movable.reshape(-1, n_sides))
        n_shuffles, cells = shuffles_needed(int(tested.sum())), cells[moves & tested[rows]]
        every_cell = (own for _, own in in_batches(self._uses, self._design, cells))
        evened = whitening(every_cell, self._uses.vectors.shape[1])

        def shuffle(batch: tuple[Numbers, Cells]) -> tuple[Numbers, NDArray[np.float32]]:
            words, own = batch[0], batch[1]._replace(vectors=batch[1].vectors @ evened)
            return words, shuffle_scores(own, n_shuffles, np.random.default_rng([seed, int(words[0])]))

        scores = np.full((n_words, 1 + n_shuffles), np.nan, np.float32)
        batches = in_batches(self._uses, self._design, cells)
        with progress_bar("Shuffling", int(tested.sum()), "words", self._options.progress) as bar:
            for words, own in in_threads(shuffle, batches, self._threads):
                scores[self._rows[words]] = own
                bar.update(len(words))
        return pooled_p(scores)

    def movements(self, overall: Distances, scale: NDArray[np.float64]) -> Movements:
        """Each word's change from the first corpus that has it, and from the one before, to each later one."""
        sides = np.arange(self.is_on.shape[1])
        first = previous = self.is_on.argmax(axis=1)
        from_first, errors, from_previous = np.full((3, *self.is_on.shape), np.nan)
        for side in sides[1:]:
            is_later = self.is_on[:, side] & (first < side)
            for start, out in (first, from_first), (previous, from_previous):
                pairs = is_later[:, None] & ((sides == start[:, None]) | (sides == side))
                found = overall if len(sides) == 2 else self.distances(pairs)
                out[:, side] = found.squared / scale
                if out is from_first:
                    errors[:, side] = found.null_error / scale
            previous = np.where(is_later, side, previous)
        limits = noise_limits(errors, self.is_on.sum(axis=1, keepdims=True) - 1)
        from_first[np.arange(len(first)), first] = limits[np.arange(len(first)), first] = 0
        return Movements(*map(as_change, (from_first, limits, from_previous)))

    @property
    def _threads(self) -> int:
        return thread_count(self._options.workers)

    def _cells(self, sides: NDArray[np.bool_]) -> NDArray[np.intp]:
        """The cells of each word in the corpora that its row of `sides` marks."""
        return np.flatnonzero(np.pad(sides, ((0, 1), (0, 0)))[self._rows[self._word], self._side])


def _enough(counts: NDArray[Any]) -> Any:
    """Whether there are enough units on these sides, apart from the side with the most."""
    return counts.sum(axis=-1) - counts.max(axis=-1) >= FEWEST_UNITS


def _sizes(sides: list[Hashable], units: Units, design: Design, words: _Words) -> Table:
    sizes = np.bincount(units.side, np.diff(units.corpus.view.words_before(units.bounds)))
    rows = [
        {
            "corpus": str(name),
            "words": int(sizes[side]),
            "vocabulary": int(words.is_on[:, side].sum()),
            "units": len(np.unique(units.unit[(units.side == side) & (units.unit >= 0)])),
            "shuffled": f"{design.n_movable[side]:,} {units.kind}",
        }
        for side, name in enumerate(sides)
    ]
    return Table("The corpora", rows)


def _straddling(units: Units) -> list[str]:
    parts = np.unique(np.column_stack([units.unit, units.side])[units.unit >= 0], axis=0)
    n = np.count_nonzero(np.bincount(parts[:, 0]) > 1)
    return [f"Units that lie in several corpora ({n:,} of them) exchange only their own parts."] if n else []


def _named(corpora: Any) -> Mapping[Hashable, CorpusLike]:
    if isinstance(corpora, list | tuple) and all(map(is_stored, corpora)):
        corpora = dict(enumerate(corpora))
    if not isinstance(corpora, Mapping):
        raise TypeError(
            f'Give the corpora by name, as {{"early": corpus, "late": corpus}}; got {corpora!r:.80}.'
        )
    if not 2 <= len(set(map(str, corpora))) == len(corpora) <= MOST_CORPORA:
        raise ValueError(
            f"Give from 2 to {MOST_CORPORA} corpora of different names; got {list(corpora)!r:.80}."
        )
    return corpora
