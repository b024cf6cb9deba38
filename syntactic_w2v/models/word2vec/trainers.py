"""One epoch of training: on the reproducible schedule, or lock-free."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Literal, NamedTuple, Protocol

import numpy as np

from ...native.threads import Threads, derived_seed, results
from ...pairs.source import Stream
from ._kernel import Buckets, Chunk, Grid, Kernel

_ORDER, _PART, _CHUNK = range(3)  # Names of the random streams of an epoch.


class Done(NamedTuple):
    """Where an epoch stands when no thread is training: its parts so far, and the sums of the last stretch."""

    parts: int
    pairs: int
    examples: int
    loss: float


@dataclass(frozen=True)
class Epoch:
    """An epoch's parts in their shuffled order, each with its seed and learning rate."""

    stream: Stream
    seed: int
    number: int
    rates: tuple[float, float]

    def order(self) -> list[int]:
        return (
            np.random.RandomState(self.seed_for(_ORDER, 0) >> 32).permutation(self.stream.n_slices).tolist()
        )

    def seed_for(self, purpose: int, place: int) -> int:
        return derived_seed(self.seed, self.number, purpose, place)

    def rates_over(self, places: range) -> tuple[float, float]:
        first, fall = self.rates[0], (self.rates[1] - self.rates[0]) / self.stream.n_slices
        return first + fall * places.start, first + fall * places.stop

    def stretches(self, most: int, start: int) -> list[range]:
        """Equal runs of at most `most` places, from `start` on."""
        n_slices = self.stream.n_slices
        count = -(-n_slices // most)
        cuts = [max(n_slices * cut // count, start) for cut in range(count + 1)]
        return [range(first, last) for first, last in pairwise(cuts) if first < last]


class Trainer(Protocol):
    def run(self, epoch: Epoch, start: int) -> Iterator[Done]:
        """Train the parts of `epoch` after the first `start`."""


@dataclass(frozen=True)
class ScheduledTrainer:
    """Skip-gram with negative sampling, with the same bits on any number of threads."""

    grid: Grid
    blocks: int
    parts_per_chunk: int
    chunks_ahead: int
    threads: Threads

    def run(self, epoch: Epoch, start: int) -> Iterator[Done]:
        order, submit = epoch.order(), self.threads.pool.submit
        seats = min(self.threads.workers, self.blocks)

        def bucket(place: int) -> Buckets:
            return self.grid.bucket(
                *epoch.stream.pairs(epoch.number, order[place]), epoch.seed_for(_PART, place)
            )

        stretches = epoch.stretches(self.parts_per_chunk, start)
        coming = ([submit(bucket, place) for place in places] for places in stretches)
        ready: deque[list[Future[Buckets]]] = deque()
        for places in stretches:
            buckets = results(ready.popleft() if ready else next(coming))
            chunk = Chunk(self.grid, buckets, epoch.rates_over(places), epoch.seed_for(_CHUNK, places.start))
            working = [submit(chunk.work, seat, seats) for seat in range(seats)]
            # Queued behind the cells, so that a thread that runs out of cells makes the next chunk.
            ready.extend(islice(coming, self.chunks_ahead - len(ready)))
            results(working)
            pairs, loss = sum(part.n_pairs for part in buckets), float(chunk.losses.sum())
            del buckets, chunk
            yield Done(places.stop, pairs, pairs, loss)


@dataclass(frozen=True)
class LockFreeTrainer:
    """CBOW, hierarchical softmax and subwords, whose examples share rows. Exact with one thread.

    `combine` is how CBOW joins a bag's words, or None for skip-gram.
    """

    kernel: Kernel
    combine: Literal["mean", "sum"] | None
    has_positions: bool
    threads: Threads

    def run(self, epoch: Epoch, start: int) -> Iterator[Done]:
        order = epoch.order()

        def train(place: int) -> tuple[int, int, float]:
            seed, rates = epoch.seed_for(_PART, place), epoch.rates_over(range(place, place + 1))
            if self.has_positions:
                words, offsets, contexts = epoch.stream.bags(epoch.number, order[place])
            else:
                words, contexts = epoch.stream.pairs(epoch.number, order[place])
                offsets = np.arange(len(words) + 1, dtype=np.int32)
            loss = self.kernel.train_bags(
                words, offsets, contexts, self.combine, rates, seed, self.threads.workers
            )
            return len(words), len(contexts if self.combine else words), loss

        for places in epoch.stretches(16 * self.threads.workers, start):
            sums = results([self.threads.pool.submit(train, place) for place in places])
            pairs, examples, losses = zip(*sums, strict=True)
            yield Done(places.stop, sum(pairs), sum(examples), sum(losses))
