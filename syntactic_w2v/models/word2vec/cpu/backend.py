"""An epoch on the reproducible schedule, or lock-free."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Literal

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
from .matrices import Matrices

# A slice is the job that one thread takes: with gensim's batch_words of 10,000 it has 250,000 pairs.
_PAIRS_PER_BATCH_WORD = 25
_ORDER, _SLICE, _CHUNK = range(3)  # Names of the random streams of an epoch.


class CpuBackend:
    """A `Backend` whose `name` is the instruction set."""

    version = 2

    def __init__(self, settings: Settings, embeddings: Embeddings, pairs: Pairs, chunks_ahead: int) -> None:
        assert settings.chunk_size is not None
        self.name = chosen_variant()
        self.settings, self.chunks_ahead, self.blocks = settings, chunks_ahead, settings.blocks or 1
        words, contexts = sides = embeddings.vocabularies_for(pairs)
        slice_size = min(settings.chunk_size, settings.batch_words * _PAIRS_PER_BATCH_WORD)
        self.slices_per_chunk = round(settings.chunk_size / slice_size)
        self.stream = pairs.source.stream(
            Sampling(words, contexts, settings.sample, settings.seed, slice_size)
        )
        self.n_slices, self.has_positions = self.stream.n_slices, pairs.corpus is not None
        self.rows, self.columns = (
            balanced_groups(side.weights * side.keep_probabilities(settings.sample), self.blocks)
            for side in sides
        )
        masses = noise_masses(contexts.weights, settings.ns_exponent)
        self.column_noise, self.noise, self.noise_starts = noise_tables(masses, self.columns, self.blocks)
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
            if settings.in_blocks:
                self.grid = Grid(self.kernel, self.rows, self.columns, self.column_noise)
            yield

    def epoch(self, number: int, rates: tuple[float, float], start: int) -> Iterator[Trained]:
        order = np.random.RandomState(self._seed(number, _ORDER, 0) >> 32).permutation(self.n_slices)
        train = self._on_schedule if self.settings.in_blocks else self._lock_free
        return train(number, order, rates, start)

    def publish(self) -> None:
        self.matrices.publish()

    def _on_schedule(
        self, epoch: int, order: NDArray[np.int64], rates: tuple[float, float], start: int
    ) -> Iterator[Trained]:
        """Skip-gram with negative sampling, with the same bits on any number of threads."""
        submit, seats = self.threads.pool.submit, min(self.threads.workers, self.blocks)

        def bucket(place: int) -> Buckets:
            pairs = self.stream.pairs(epoch, int(order[place]))
            return self.grid.bucket(*pairs, self._seed(epoch, _SLICE, place))

        chunks = partial(self._runs_of, self.slices_per_chunk, start)
        coming = ([submit(bucket, place) for place in places] for places in chunks())
        ready: deque[list[Future[Buckets]]] = deque()
        for places in chunks():
            buckets = results(ready.popleft() if ready else next(coming))
            seed = self._seed(epoch, _CHUNK, places.start)
            chunk = Chunk(self.grid, buckets, self._rates_over(places, rates), seed)
            working = [submit(chunk.work, seat, seats) for seat in range(seats)]
            # Queued behind the cells, so that a thread that runs out of cells makes the next chunk.
            ready.extend(islice(coming, self.chunks_ahead - len(ready)))
            results(working)
            n_pairs, loss = sum(each.n_pairs for each in buckets), float(chunk.losses.sum())
            del buckets, chunk
            yield Trained(places.stop, n_pairs, n_pairs, loss)

    def _lock_free(
        self, epoch: int, order: NDArray[np.int64], rates: tuple[float, float], start: int
    ) -> Iterator[Trained]:
        """CBOW, hierarchical softmax and subwords, whose examples share rows. Exact with one thread."""
        settings, workers = self.settings, self.threads.workers
        combine: Literal["mean", "sum"] | None = (
            None if settings.sg else "mean" if settings.cbow_mean else "sum"
        )

        def train(place: int) -> tuple[int, int, float]:
            if self.has_positions:
                words, offsets, contexts = self.stream.bags(epoch, int(order[place]))
            else:
                words, contexts = self.stream.pairs(epoch, int(order[place]))
                offsets = np.arange(len(words) + 1, dtype=np.int32)
            line, seed = self._rates_over(range(place, place + 1), rates), self._seed(epoch, _SLICE, place)
            loss = self.kernel.train_bags(words, offsets, contexts, combine, line, seed, workers)
            return len(words), len(contexts if combine else words), loss

        for places in self._runs_of(16 * workers, start):
            sums = results([self.threads.pool.submit(train, place) for place in places])
            n_pairs, examples, losses = zip(*sums, strict=True)
            yield Trained(places.stop, sum(n_pairs), sum(examples), sum(losses))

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
