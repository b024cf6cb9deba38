"""One call of `train`: its epochs, with their callbacks, checkpoints, progress and checks."""

import logging
import math
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ...errors import warn
from ...pairs import Pairs
from ...progress import progress_bar
from ...storage import StrPath
from ..options import warn_if_collapsed
from .backend import Backend, Trained
from .checkpoints import Checkpoint, RunState
from .cpu import CpuBackend
from .embeddings import Embeddings
from .settings import Settings, check_rates

if TYPE_CHECKING:
    from .model import SyntacticWord2Vec

logger = logging.getLogger(__name__)

# Training has diverged at this many times the loss of untrained vectors, over at least so many examples.
_DIVERGED, _LEAST_EXAMPLES = 100, 100


@dataclass
class TrainingRun:
    """The arguments of `train`. A rate of None follows the model's attribute, which a callback may change."""

    model: "SyntacticWord2Vec"
    epochs: int
    start_alpha: float | None
    end_alpha: float | None
    callbacks: Sequence[Any]
    chunks_ahead: int
    report_delay: float
    checkpoint_path: StrPath | None
    checkpoint_every: float

    def __post_init__(self) -> None:
        self.state, self.reported = RunState(), time.monotonic()
        self.checkpoint: Checkpoint | None = None

    def train(self, settings: Settings, embeddings: Embeddings, pairs: Pairs) -> int:
        """Hand each epoch to the back end, and return the number of pairs trained."""
        model = self.model
        self._rates(0)
        self.backend: Backend = CpuBackend(settings, embeddings, pairs, self.chunks_ahead)
        if not embeddings.is_finite():
            raise ValueError("The model's vectors hold NaN or infinity, so they cannot be trained further.")
        with ExitStack() as stack:
            if self.checkpoint_path is not None:
                self.checkpoint = Checkpoint(self.checkpoint_path, model, self._identity(pairs))
                self.state = stack.enter_context(self.checkpoint.claimed())
            model.simd, model.running_training_loss = self.backend.name, self.state.loss
            self.call("on_train_begin")
            bar = stack.enter_context(progress_bar("Training", self.epochs, "epochs", settings.progress))
            epochs = range(self.state.epoch, self.epochs)
            # Only a callback needs the vectors back between epochs.
            for together in [[epoch] for epoch in epochs] if self.callbacks else [list(epochs)]:
                self.call("on_epoch_begin")
                if self.checkpoint:  # After the callback, whose effects the checkpoint already holds.
                    self.checkpoint.restore(embeddings)
                with self.backend.holding():
                    for self.state.epoch in together:
                        self._epoch(bar)
                if not embeddings.is_finite():
                    raise self._diverged()
                self.call("on_epoch_end")
        self._warn_if_useless(settings)
        return self.state.pairs

    def call(self, event: str) -> None:
        for callback in self.callbacks:
            getattr(callback, event)(self.model)

    def _identity(self, pairs: Pairs) -> dict[str, Any]:
        """What decides the result, besides the model as it stands."""
        return {
            "epochs": self.epochs,
            "start_alpha": self.start_alpha,
            "end_alpha": self.end_alpha,
            "data": pairs.source.fingerprint,
            "SIMD variant": self.backend.name,
            "kernel": self.backend.version,
        }

    def _epoch(self, bar: Any) -> None:
        losses, state, rates = self.model.losses, self.state, self._rates(self.state.epoch)
        for trained in self.backend.epoch(len(losses), rates, state.slices):
            self._record(trained, rates, bar)
        losses.append(state.epoch_loss / state.epoch_examples if state.epoch_examples else math.nan)
        logger.info("epoch %i of %i: loss %.4f", state.epoch + 1, self.epochs, losses[-1])
        state.slices, state.epoch_examples, state.epoch_loss = 0, 0, 0.0

    def _rates(self, epoch: int) -> tuple[float, float]:
        first = self.model.alpha if self.start_alpha is None else self.start_alpha
        last = self.model.min_alpha if self.end_alpha is None else self.end_alpha
        check_rates(first, last)
        fall = (first - last) / self.epochs
        return first - fall * epoch, first - fall * (epoch + 1)

    def _record(self, trained: Trained, rates: tuple[float, float], bar: Any) -> None:
        model, state = self.model, self.state
        state.slices, pairs, examples, loss = trained
        if not loss <= _DIVERGED * self._untrained_loss * max(examples, _LEAST_EXAMPLES):  # Or it is NaN.
            raise self._diverged()
        state.epoch_examples += examples
        state.epoch_loss += loss
        state.pairs += pairs
        state.loss += loss
        share = state.slices / self.backend.n_slices
        model.running_training_loss = state.loss
        model.min_alpha_yet_reached = rates[0] + (rates[1] - rates[0]) * share
        if self.checkpoint and (share == 1 or self.checkpoint.age >= self.checkpoint_every):
            self.backend.publish()
            self.checkpoint.write(state)
        bar.set_postfix_str(f"loss {state.epoch_loss / max(state.epoch_examples, 1):.4f}", refresh=False)
        bar.update(state.epoch + share - bar.n)
        if time.monotonic() - self.reported >= self.report_delay:
            logger.info("%.2f of %i epochs, %i pairs", state.epoch + share, self.epochs, state.pairs)
            self.reported = time.monotonic()

    @property
    def _untrained_loss(self) -> float:
        """Untrained vectors lose log 2 on each decision. Under a tree this is the most that they can lose."""
        return self.backend.most_decisions * math.log(2)

    def _diverged(self) -> FloatingPointError:
        return FloatingPointError(
            f"Training diverged in epoch {self.state.epoch + 1}: the vectors have blown up. Train a new "
            f"model with a lower alpha than {self._rates(0)[0]:g}; 0.025 is usual."
        )

    def _warn_if_useless(self, settings: Settings) -> None:
        # An epoch in which subsampling left no pair has no loss.
        loss = next((each for each in reversed(self.model.losses) if not math.isnan(each)), math.nan)
        untrained = self._untrained_loss
        if not self.state.pairs:
            problem = "No pair was trained, so the vectors are as they were."
            advice = "Subsampling drops most of a tiny corpus: try sample=0."
        elif loss > 2 * untrained:
            problem = f"The loss, {loss:.3g}, is worse than chance."
            advice = "Train a new model with a lower alpha; 0.025 is usual."
        elif not settings.hs and math.isclose(loss, untrained, rel_tol=0.01):
            problem = (
                "The model has learned almost nothing: its loss is within 1% of that of untrained vectors."
            )
            advice = "Little data needs more training: try epochs=50 and sample=0."
        else:
            advice = "Try more epochs or alpha=0.05. On a parsed corpus, both follow the data if you leave them out."
            return warn_if_collapsed(self.model.wv.vectors, advice)
        warn(f"{problem} {advice}", RuntimeWarning)
