"""An epoch on the grid of cells, or in rounds. Either way, the bits do not depend on the threads."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ....native._tables import alias_table, balanced_groups
from ....native.simd import VARIANTS, chosen_variant
from ....native.threads import derived_seed, results, start_threads
from ....pairs import Pairs
from ....pairs.source import Sampling
from .._huffman import huffman_paths
from ..backend import Trained, noise_masses
from ..embeddings import Embeddings
from ..settings import Settings
from ._kernel import Buckets, Chunk, Grid, Kernel
from ._rounds import Blocks, Rounds, Workspace
from .matrices import Matrices

# A slice is the job that one thread takes: with gensim's batch_words of 10,000 it has 250,000 pairs.
_PAIRS_PER_BATCH_WORD = 25
# A word is thinned from this many pairs in an epoch, over the square of `negative`: 10,000 at 5, and 1,111 at 15.
# With more negatives there are more to spare, and each pushes less.
_PLENTY = 250_000
_ORDER, _SLICE, _CHUNK = range(3)  # Names of the random streams of an epoch.


class CpuBackend:
    """A `Backend` whose `name` is the instruction set."""

    version = 4

    def __init__(self, settings: Settings, embeddings: Embeddings, pairs: Pairs, chunks_ahead: int) -> None:
        assert settings.chunk_size is not None
        self.name = chosen_variant()
        self.settings, self.chunks_ahead, self.blocks = settings, chunks_ahead, settings.blocks or 1
        words, contexts = sides = embeddings.vocabularies_for(pairs)
        slice_size = min(settings.chunk_size, settings.batch_words * _PAIRS_PER_BATCH_WORD)
        self.slices_per_chunk = round(settings.chunk_size / slice_size)
        self.stream = pairs.source.stream(
            Sampling(words, contexts, settings.sample, settings.seed, slice_size, bags=not settings.on_grid)
        )
        self.n_slices, self.has_positions = self.stream.n_slices, pairs.corpus is not None
        side = self.blocks if settings.on_grid else 1
        kept = [each.weights * each.keep_probabilities(settings.sample) for each in sides]
        self.rows, self.columns = (balanced_groups(each, side) for each in kept)
        # The model's counts may be of far more data than this epoch has.
        in_epoch = min(self.n_slices * slice_size, pairs.words.weights.sum())
        self.word_pairs = kept[0] / max(1, kept[0].sum() / in_epoch)
        masses = noise_masses(contexts.weights, settings.ns_exponent)
        self.column_noise, self.noise, self.noise_starts = noise_tables(masses, self.columns, side)
        self.paths = huffman_paths(contexts.weights) if settings.hs else None
        self.most_decisions = 1 + settings.negative if settings.negative else 0
        self.most_decisions += int(np.diff(self.paths[0]).max()) if self.paths else 0
        self.matrices = Matrices(settings, embeddings)

    @contextmanager
    def holding(self) -> Iterator[None]:
        settings, matrices = self.settings, self.matrices
        # In this order, the threads stop before the matrices change their layout.
        with matrices.in_training(), start_threads(settings.workers) as self.threads:
            self.kernel = Kernel(
                variant=VARIANTS.index(self.name),
                size=settings.vector_size,
                words=matrices.words,
                pieces=matrices.pieces,
                contexts=matrices.padded("context vectors"),
                nodes=matrices.padded("nodes"),
                locks=matrices.locks(),
                negative=settings.negative,
                noise=self.noise,
                noise_starts=self.noise_starts,
                paths=self.paths,
                stop=self.threads.stop,
            )
            if settings.on_grid:
                weights = taker_weights(self.word_pairs, settings.negative, settings.alpha)
                self.grid = Grid(self.kernel, self.rows, self.columns, self.column_noise, weights)
            else:
                self.workspace = Workspace(self.kernel, self._combining, self.blocks, self._seats)
            yield

    def epoch(self, number: int, rates: tuple[float, float], start: int) -> Iterator[Trained]:
        settings, submit = self.settings, self.threads.pool.submit
        order = np.random.RandomState(self._seed(number, _ORDER, 0) >> 32).permutation(self.n_slices).tolist()
        seats, chunks = self._seats, partial(self._runs_of, self.slices_per_chunk, start)
        coming = (
            [submit(self._slice, number, order[place], place) for place in places] for places in chunks()
        )
        ready: deque[list[Future[Any]]] = deque()
        for places in chunks():
            slices: list[Any] = results(ready.popleft() if ready else next(coming))
            line, seed = self._rates_over(places, rates), self._seed(number, _CHUNK, places.start)
            chunk = (
                Chunk(self.grid, slices, line, seed)
                if settings.on_grid
                else Rounds(self.workspace, slices, line, seed)
            )
            working = [submit(chunk.work, seat, seats) for seat in range(seats)]
            # Queued behind the training, so that a thread that runs out of it makes the next chunk.
            ready.extend(islice(coming, self.chunks_ahead - len(ready)))
            results(working)
            n_pairs, loss = sum(each.n_pairs for each in slices), float(chunk.losses.sum())
            n_examples = n_pairs if settings.sg else sum(each.n_bags for each in slices)
            del slices, chunk
            yield Trained(places.stop, n_pairs, n_examples, loss)

    def publish(self) -> None:
        self.matrices.publish()

    def _slice(self, epoch: int, number: int, place: int) -> Buckets | Blocks:
        if self.settings.on_grid:
            return self.grid.bucket(*self.stream.pairs(epoch, number), self._seed(epoch, _SLICE, place))
        if self.has_positions:
            return Blocks(self.kernel, *self.stream.bags(epoch, number))
        words, contexts = self.stream.pairs(epoch, number)
        return Blocks(self.kernel, words, np.arange(len(words) + 1, dtype=np.int32), contexts)

    @property
    def _seats(self) -> int:
        return min(self.threads.workers, self.blocks)

    @property
    def _combining(self) -> Literal["mean", "sum"] | None:
        return None if self.settings.sg else "mean" if self.settings.cbow_mean else "sum"

    def _seed(self, epoch: int, purpose: int, place: int) -> int:
        return derived_seed(self.settings.seed, epoch, purpose, place)

    def _rates_over(self, places: range, rates: tuple[float, float]) -> tuple[float, float]:
        fall = (rates[1] - rates[0]) / self.n_slices
        return rates[0] + fall * places.start, rates[0] + fall * places.stop

    def _runs_of(self, most: int, start: int) -> Iterator[range]:
        """Equal runs of at most `most` places in the epoch's order, from `start` on."""
        count = -(-self.n_slices // most)
        for run in range(count):
            if places := range(max(self.n_slices * run // count, start), self.n_slices * (run + 1) // count):
                yield places


def taker_weights(word_pairs: NDArray[np.float64], negative: int, alpha: float) -> NDArray[np.uint8]:
    """How many of each word's pairs one taker stands for, given how many pairs it has in an epoch.

    The most frequent words meet far more negatives than they need, so they take a quarter as many, and each counts
    four times. That adds noise to the contexts too, so it stops at the words that make half of the pairs.
    At a high rate such large steps cost quality, and no word is thinned.
    """
    plentiful = np.flatnonzero(word_pairs >= _PLENTY / negative**2)
    ranked = plentiful[np.argsort(-word_pairs[plentiful], kind="stable")]
    weights = np.ones(len(word_pairs), np.uint8)
    if alpha <= (min(negative, 15) + 5) / 400:  # From 0.025 at 5 negatives to 0.05 at 15.
        weights[ranked[np.cumsum(word_pairs[ranked]) <= word_pairs.sum() / 2]] = 4
    return weights


def noise_tables(
    masses: NDArray[np.float64], columns: NDArray[np.uint8], blocks: int
) -> tuple[NDArray[np.uint32], NDArray[np.uint32], NDArray[np.int64]]:
    """An alias table that draws a column; those that draw a context in each, end to end; and where each begins."""
    members = [np.flatnonzero((columns == column) & (masses > 0)) for column in range(blocks)]
    filled = np.flatnonzero([len(ids) for ids in members])
    return (
        alias_table(np.bincount(columns, masses)[filled].astype(float), filled),
        np.concatenate([alias_table(masses[members[column]], members[column]) for column in filled]),
        np.cumsum([0, *map(len, members)], dtype=np.int64),
    )
