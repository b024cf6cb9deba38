"""One call of `train`: its epochs, with their callbacks, checkpoints, progress and checks."""

import logging
import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...errors import warn
from ...native.simd import VARIANTS, chosen_variant
from ...native.threads import Threads, start_threads
from ...pairs.source import Sampling, Source
from ...progress import progress_bar
from ...storage import StrPath
from ._huffman import huffman_paths
from ._kernel import Grid, Kernel
from .checkpoints import Checkpoints, Place
from .layout import lay_out
from .matrices import Matrices
from .state import State, check_rates, vocabulary_of
from .trainers import Done, Epoch, LockFreeTrainer, ScheduledTrainer, Trainer

logger = logging.getLogger(__name__)

# A part is the job that one thread takes: with gensim's batch_words of 10,000 it has 250,000 pairs.
_PAIRS_PER_BATCH_WORD = 25


@dataclass(frozen=True)
class Plan:
    """The arguments of `train`. A rate of None follows the model's attribute, which a callback may change."""

    epochs: int
    start_alpha: float | None
    end_alpha: float | None
    callbacks: Sequence[Any]
    chunks_ahead: int
    report_delay: float
    checkpoint: StrPath | None
    checkpoint_every: float


class Run:
    def __init__(self, model: State, source: Source, plan: Plan) -> None:
        assert model.chunk_size is not None
        self.model, self.plan, self.place = model, plan, Place()
        self.simd = chosen_variant()
        words, contexts = vocabulary_of(model.wv), vocabulary_of(model._cv)
        part_size = min(model.chunk_size, model.batch_words * _PAIRS_PER_BATCH_WORD)
        self.parts_per_chunk = round(model.chunk_size / part_size)
        self.stream = source.stream(Sampling(words, contexts, model.sample, model.seed, part_size))
        self.blocks, self.has_positions = model.blocks or 1, source.has_positions
        self.layout = lay_out(words, contexts, model.sample, model.ns_exponent, self.blocks)
        self.paths = huffman_paths(contexts.weights) if model.hs else None
        self.matrices = Matrices(model)
        self.checkpoints = None
        if plan.checkpoint is not None:
            run: dict[str, Any] = {
                "epochs": plan.epochs,
                "start_alpha": plan.start_alpha,
                "end_alpha": plan.end_alpha,
            }
            run |= {"SIMD variant": self.simd}
            self.checkpoints = Checkpoints(plan.checkpoint, plan.checkpoint_every, model, source, run)
        self.reported = time.monotonic()

    def train(self) -> int:
        """Run it all, and return the number of pairs trained."""
        model, plan = self.model, self.plan
        resumed = self.checkpoints.resume() if self.checkpoints else None
        self._rates(0)
        self.matrices.adopt()
        if not self.matrices.are_finite():
            raise ValueError("The model's vectors hold NaN or infinity, so they cannot be trained further.")
        if resumed:
            self.place, model.losses = resumed.place, resumed.losses
            logger.info("resuming in epoch %i from %s", self.place.epoch + 1, plan.checkpoint)
        model.simd, model.running_training_loss = self.simd, self.place.loss
        self._call("on_train_begin")
        with (
            start_threads(model.workers) as threads,
            progress_bar("Training", plan.epochs, "epochs", model.progress) as bar,
        ):
            for epoch in range(self.place.epoch, plan.epochs):
                self.place.epoch = epoch
                self._call("on_epoch_begin")
                if resumed:  # After the callback, whose effects the checkpoint already holds.
                    resumed.restore(model, self.matrices)
                    resumed = None
                self._epoch(threads, bar)
                self._call("on_epoch_end")
        self._warn_if_useless()
        return self.place.pairs

    def _call(self, event: str) -> None:
        for callback in self.plan.callbacks:
            getattr(callback, event)(self.model)

    def _epoch(self, threads: Threads, bar: Any) -> None:
        model, place = self.model, self.place
        epoch = Epoch(self.stream, model.seed, len(model.losses), self._rates(place.epoch))
        with self.matrices.in_training():
            try:
                for done in self._trainer(threads).run(epoch, place.parts):
                    self._record(done, epoch, bar)
            except BaseException:
                threads.halt()  # Before the matrices change their layout under the threads.
                raise
        if not self.matrices.are_finite():
            raise self._diverged()
        model.losses.append(place.epoch_loss / place.epoch_examples if place.epoch_examples else math.nan)
        logger.info("epoch %i of %i: loss %.4f", place.epoch + 1, self.plan.epochs, model.losses[-1])
        place.parts, place.epoch_examples, place.epoch_loss = 0, 0, 0.0

    def _rates(self, epoch: int) -> tuple[float, float]:
        first = self.model.alpha if self.plan.start_alpha is None else self.plan.start_alpha
        last = self.model.min_alpha if self.plan.end_alpha is None else self.plan.end_alpha
        check_rates(first, last)
        fall = (first - last) / self.plan.epochs
        return first - fall * epoch, first - fall * (epoch + 1)

    def _trainer(self, threads: Threads) -> Trainer:
        model, matrices, layout = self.model, self.matrices, self.layout
        kernel = Kernel(
            variant=VARIANTS.index(self.simd),
            size=model.vector_size,
            words=matrices.words,
            pieces=matrices.pieces,
            contexts=matrices.padded("context_vectors"),
            nodes=matrices.padded("nodes"),
            locks=matrices.locks(),
            negative=model.negative,
            noise=layout.noise.contexts,
            noise_starts=layout.noise.starts,
            peaks=layout.peaks,
            paths=self.paths,
            stop=threads.stop,
        )
        if not model._scheduled:
            return LockFreeTrainer(
                kernel,
                None if model.sg else "mean" if model.cbow_mean else "sum",
                self.has_positions,
                threads,
            )
        grid = Grid(kernel, layout.rows, layout.columns, layout.noise.groups)
        return ScheduledTrainer(grid, self.blocks, self.parts_per_chunk, self.plan.chunks_ahead, threads)

    def _record(self, done: Done, epoch: Epoch, bar: Any) -> None:
        model, place = self.model, self.place
        if not math.isfinite(done.loss):
            raise self._diverged()
        place.parts = done.parts
        place.epoch_examples += done.examples
        place.epoch_loss += done.loss
        place.pairs += done.pairs
        place.loss += done.loss
        model.running_training_loss = place.loss
        model.min_alpha_yet_reached = epoch.rates_over(range(done.parts))[1]
        if self.checkpoints:
            self.checkpoints.offer(self.matrices, place, ends_epoch=done.parts == self.stream.n_parts)
        epochs_done = place.epoch + done.parts / self.stream.n_parts
        bar.set_postfix_str(f"loss {place.epoch_loss / max(place.epoch_examples, 1):.4f}", refresh=False)
        bar.update(epochs_done - bar.n)
        if time.monotonic() - self.reported >= self.plan.report_delay:
            logger.info("%.2f of %i epochs, %i pairs", epochs_done, self.plan.epochs, place.pairs)
            self.reported = time.monotonic()

    def _diverged(self) -> FloatingPointError:
        return FloatingPointError(
            f"Training diverged in epoch {self.place.epoch + 1}: the vectors are no longer finite. Train a new "
            f"model with a lower alpha than {self._rates(0)[0]:g}; 0.025 is usual."
        )

    def _warn_if_useless(self) -> None:
        model = self.model
        # An epoch in which subsampling left no pair has no loss.
        loss = next((each for each in reversed(model.losses) if not math.isnan(each)), math.nan)
        # Untrained vectors lose log 2 on each decision. Under a tree this is the most that they can lose.
        decisions = 1 + model.negative if model.negative else 0
        decisions += np.diff(self.paths[0]).max() if self.paths else 0
        chance = decisions * math.log(2)
        if not self.place.pairs:
            problem = "No pair was trained, so the vectors are as they were."
            advice = "Subsampling drops most of a tiny corpus: try sample=0."
        elif loss > 2 * chance:
            problem = f"The loss, {loss:.3g}, is worse than chance."
            advice = "Train a new model with a lower alpha; 0.025 is usual."
        elif not model.hs and math.isclose(loss, chance, rel_tol=0.01):
            problem = (
                "The model has learned almost nothing: its loss is within 1% of that of untrained vectors."
            )
            advice = "Little data needs more training: try epochs=50 and sample=0."
        else:
            return
        warn(f"{problem} {advice}", RuntimeWarning)
