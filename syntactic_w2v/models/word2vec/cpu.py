"""The back end that trains on the CPU: all that knows how the kernel is set up."""

from collections.abc import Generator

import numpy as np

from ...native.simd import VARIANTS, chosen_variant
from ...native.threads import Threads
from ...pairs import Pairs
from ...pairs.source import Sampling
from ._huffman import huffman_paths
from ._kernel import Grid, Kernel
from .embeddings import Embeddings
from .layout import lay_out
from .matrices import Matrices
from .settings import Settings
from .trainers import Done, Epoch, LockFreeTrainer, ScheduledTrainer, Trainer

# Raise it with any change to what a step computes, so that no checkpoint resumes across the change.
KERNEL_VERSION = 2

# A slice is the job that one thread takes: with gensim's batch_words of 10,000 it has 250,000 pairs.
_PAIRS_PER_BATCH_WORD = 25


class CpuBackend:
    """Trains `embeddings` in place, an epoch at a time.

    Attributes:
        name: The instruction set, which decides the bits.
        version: Of the kernel.
        n_slices: In an epoch.
        most_decisions: The most logistic decisions that one example takes.
    """

    version = KERNEL_VERSION

    def __init__(
        self, settings: Settings, embeddings: Embeddings, pairs: Pairs, threads: Threads, chunks_ahead: int
    ) -> None:
        assert settings.chunk_size is not None
        self.name = chosen_variant()
        self.settings, self.threads, self.chunks_ahead = settings, threads, chunks_ahead
        words, contexts = embeddings.vocabularies_for(pairs)
        slice_size = min(settings.chunk_size, settings.batch_words * _PAIRS_PER_BATCH_WORD)
        self.slices_per_chunk = round(settings.chunk_size / slice_size)
        self.stream = pairs.source.stream(
            Sampling(words, contexts, settings.sample, settings.seed, slice_size)
        )
        self.n_slices, self.has_positions = self.stream.n_slices, pairs.corpus is not None
        self.blocks = settings.blocks or 1
        self.layout = lay_out(words, contexts, settings.sample, settings.ns_exponent, self.blocks)
        self.paths = huffman_paths(contexts.weights) if settings.hs else None
        self.most_decisions = 1 + settings.negative if settings.negative else 0
        self.most_decisions += int(np.diff(self.paths[0]).max()) if self.paths else 0
        self.matrices = Matrices(settings, embeddings)

    def epoch(self, number: int, rates: tuple[float, float], start: int) -> Generator[Done, None, None]:
        """Train the slices after the first `start`, and yield whenever no thread is training.

        Once it is exhausted or closed, `embeddings` holds ordinary arrays again.
        """
        with self.matrices.in_training():
            try:
                yield from self._trainer().run(Epoch(self.stream, self.settings.seed, number, rates), start)
            except BaseException:
                self.threads.halt()  # Before the matrices change their layout under the threads.
                raise

    def publish(self) -> None:
        """Bring `embeddings` up to date in the middle of an epoch, for a checkpoint."""
        self.matrices.publish()

    def is_finite(self) -> bool:
        """Whether all vectors are, between epochs."""
        self.matrices.adopt()
        return self.matrices.are_finite()

    def _trainer(self) -> Trainer:
        settings, matrices, layout, threads = self.settings, self.matrices, self.layout, self.threads
        kernel = Kernel(
            variant=VARIANTS.index(self.name),
            size=settings.vector_size,
            words=matrices.words,
            pieces=matrices.pieces,
            contexts=matrices.padded("context_vectors"),
            nodes=matrices.padded("nodes"),
            locks=matrices.locks(),
            negative=settings.negative,
            noise=layout.noise.contexts,
            noise_starts=layout.noise.starts,
            paths=self.paths,
            stop=threads.stop,
        )
        if not settings.in_blocks:
            return LockFreeTrainer(
                kernel,
                None if settings.sg else "mean" if settings.cbow_mean else "sum",
                self.has_positions,
                threads,
            )
        grid = Grid(kernel, layout.rows, layout.columns, layout.noise.groups)
        return ScheduledTrainer(grid, self.blocks, self.slices_per_chunk, self.chunks_ahead, threads)
