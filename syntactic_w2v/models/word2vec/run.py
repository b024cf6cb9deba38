"""One call of `train`: its epochs, with their callbacks, checkpoints, progress and checks."""

import logging
import math
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ...errors import TrainingWarning, warn
from ...pairs import KEY_OPTIONS, NoPairsError, Pairs
from ...progress import progress_bar
from ...storage import StrPath
from ..options import warn_if_collapsed
from .anchors import Anchors
from .backend import Backend, Trained
from .building import pairs_to_train
from .checkpoints import Checkpoint, RunState
from .cpu import CpuBackend
from .data import Opened
from .embeddings import settled_counts
from .gpu import GpuBackend
from .settings import INCIDENTAL, SETTING_NAMES, Settings, check_rates

if TYPE_CHECKING:
    from .model import SyntacticWord2Vec

logger = logging.getLogger(__name__)

# Training has diverged at this many times the loss of untrained vectors, over at least so many examples.
_DIVERGED, _LEAST_EXAMPLES = 100, 100
_OF_PAIRS = {"context", "window", "shrink_windows", *KEY_OPTIONS}


class Stopped(NamedTuple):
    """What a model must remember of a run that it has been through in part, so that the same call resumes it."""

    path: Path
    start: str
    anchors: Anchors | None
    first_settings: Settings
    first_left_out: frozenset[str]
    last_settings: dict[str, Any]


@dataclass
class TrainingRun:
    """The arguments of `train`. A rate of None follows the model's attribute, which a callback may change."""

    model: "SyntacticWord2Vec"
    given_epochs: int | None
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
        self.anchors: Anchors | None = None
        self.n_words = 0
        self._held, self._is_holding, self._has_moved = ExitStack(), False, False

    def train(self, opened: Opened) -> None:
        """Train the model, and keep its records."""
        model = self.model
        if not model._training.acquire(blocking=False):
            raise busy("train")
        start = time.perf_counter()
        try:
            if not self._train(opened):
                return
        except KeyboardInterrupt as interrupt:
            vars(interrupt)["model"] = model
            interrupt.add_note("The partly trained model is this exception's `model`: sys.last_value.model")
            raise
        finally:
            model._training.release()
            model.total_train_time += time.perf_counter() - start
        for each in opened, model._data.opened:
            if each and each.lists:
                each.lists.release()
        n_pairs = self.state.pairs
        model.train_count += 1
        model.pairs_trained += n_pairs
        model.add_lifecycle_event(
            "train", msg=f"{self.epochs} epochs trained {n_pairs} pairs with {model.simd}"
        )
        self.call("on_train_end")

    def _train(self, opened: Opened) -> bool:
        """Hand each epoch to a back end. False if the data has no pair to train."""
        model, stopped = self.model, self._rewound()
        try:
            pairs = pairs_to_train(model, opened)
        except NoPairsError:
            advice = "To add its words, call build_vocab(update=True) first."
            warn(f"Nothing was trained: the data has no pair that the model knows. {advice}", TrainingWarning)
            self.n_words = opened.size[1] * (self.given_epochs or model.epochs)
            return False
        settings, left_out, embeddings = model._settings, model._left_out, model._embeddings
        self.opened, self.epochs = opened, self.given_epochs or int(settings.epochs)
        self._rates(0)
        self._take(replace(settings, epochs=self.epochs), pairs)
        if not embeddings.is_finite(settings.workers):
            raise ValueError(
                "The model's vectors hold NaN or infinity, so they cannot be trained further. Train a new "
                "model, with a lower alpha if this one diverged."
            )
        with ExitStack() as stack:
            if self.checkpoint_path is not None:
                start = stopped.start if stopped else None
                self.checkpoint = Checkpoint(self.checkpoint_path, model, self._identity(pairs), start)
                self.state = stack.enter_context(self.checkpoint.claimed())
            if stopped and self.checkpoint and self.checkpoint.resumes:
                self.anchors = stopped.anchors
            elif self.start_alpha is None and "alpha" in left_out and settled_counts(model.wv).any():
                self.anchors = Anchors(embeddings, pairs)
            model._stopped = None
            if self.epochs != settings.epochs:  # Callbacks see the run's own number, as in gensim.
                model._change(epochs=self.epochs)
                stack.callback(model.__dict__.update, epochs=settings.epochs)
            try:
                self._all_epochs()
            except BaseException:
                if self.checkpoint:
                    place = self.checkpoint.path.resolve(), self.checkpoint.start
                    model._stopped = Stopped(*place, self.anchors, settings, left_out, _decisive(model))
                self._pull_back()
                raise
        embeddings.note_run(pairs)
        self._warn_if_useless()
        return True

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

    def _rewound(self) -> Stopped | None:
        """The earlier try at this run, if the model is in the midst of it. Its settings are then as at the start."""
        model, stopped = self.model, self.model._stopped
        path = self.checkpoint_path and Path(self.checkpoint_path).expanduser().resolve()
        if not (stopped and path == stopped.path and stopped.path.exists()):
            return None
        if _decisive(model) == stopped.last_settings:
            first = {name: getattr(stopped.first_settings, name) for name in stopped.last_settings}
            model._adopt(Settings.checked(vars(model) | first), stopped.first_left_out)
        return stopped

    def _all_epochs(self) -> None:
        model, state = self.model, self.state
        model.running_training_loss = 0.0
        self.call("on_train_begin")
        for _ in range(state.epoch):
            self._next_pass()  # A resumed run takes the same passes as one that was never stopped.
        with progress_bar("Training", self.epochs, "epochs", self.settings.progress) as bar, self._held:
            for epoch in range(state.epoch, self.epochs):
                state.epoch = epoch
                self.call("on_epoch_begin")
                if self.checkpoint:  # After the callback, whose effects the checkpoint already holds.
                    self.checkpoint.begin(state)
                self._next_pass()
                self._epoch(bar)
                self.call("on_epoch_end")

    def _next_pass(self) -> None:
        if self.opened.lists:
            self.opened.lists.next_pass(watched=bool(self.callbacks))
        self.n_words += self.opened.size[1]

    def _epoch(self, bar: Any) -> None:
        losses, state, rates = self.model.losses, self.state, self._rates(self.state.epoch)
        if self._hold():
            for trained in self.backend.epoch(len(losses), rates, state.slices):
                self._record(trained, rates, bar)
        is_last = state.epoch + 1 == self.epochs
        if is_last or self.callbacks:  # Only a callback needs the vectors back between epochs.
            self._release()
            if not self.model._embeddings.is_finite(self.settings.workers):
                raise self._diverged()
        if is_last and self._pull_back() and self.checkpoint:
            self.checkpoint.write(state)
        losses.append(state.epoch_loss / state.epoch_examples if state.epoch_examples else math.nan)
        logger.info("epoch %i of %i: loss %.4f", state.epoch + 1, self.epochs, losses[-1])
        state.slices, state.epoch_examples, state.epoch_loss = 0, 0, 0.0

    def _hold(self) -> bool:
        """Give the vectors to a back end for the settings and the data as they are now. False if there is no pair."""
        model, settings = self.model, self.model._settings
        changed = {name for name in SETTING_NAMES if getattr(settings, name) != getattr(self.settings, name)}
        changed -= {"alpha", "min_alpha"}  # A back end is given the rates with each epoch.
        fixed = changed & ({"epochs", *_OF_PAIRS} if isinstance(self.opened.data, Pairs) else {"epochs"})
        if fixed:
            raise ValueError(
                f"A callback changed {', '.join(sorted(fixed))}, which cannot change during this training: "
                "its number of epochs is fixed, and so are pairs that are already made. Call train once "
                "for each stage instead."
            )
        if changed or self.opened.corpus is not self.corpus:
            self._release()
            model._embeddings.check_fit(settings)
            try:
                self._take(
                    settings, model._data.to_train(settings, model._embeddings, self.opened, self.pairs)
                )
            except NoPairsError:
                return False
        if not self._is_holding:
            self._held.enter_context(self.backend.holding())
            self._is_holding = self._has_moved = model._embeddings.has_trained = True
        return True

    def _take(self, settings: Settings, pairs: Pairs) -> None:
        self.settings, self.pairs, self.corpus = settings, pairs, self.opened.corpus
        embeddings = self.model._embeddings
        self.backend: Backend = (
            CpuBackend(settings, embeddings, pairs, self.chunks_ahead)
            if settings.device == "cpu"
            else GpuBackend(settings, embeddings, pairs)
        )
        self.model.simd = self.backend.name

    def _release(self) -> None:
        self._is_holding = False
        self._held.close()

    def _pull_back(self) -> bool:
        """Once in a run, however it ends."""
        if not (self.anchors and self._has_moved) or self.state.is_pulled_back:
            return False
        self.state.is_pulled_back = True
        self.anchors.pull_back()
        return True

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
        share = state.slices / self.backend.n_slices
        model.running_training_loss += loss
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

    def _warn_if_useless(self) -> None:
        # An epoch in which subsampling left no pair has no loss.
        loss = next((each for each in reversed(self.model.losses) if not math.isnan(each)), math.nan)
        untrained = self._untrained_loss
        if not self.state.pairs:
            problem = "No pair was trained, so the vectors are as they were."
            advice = "Subsampling drops most of a tiny corpus: try sample=0."
        elif loss > 2 * untrained:
            problem = f"The loss, {loss:.3g}, is worse than chance."
            advice = "Train a new model with a lower alpha; 0.025 is usual."
        elif not self.settings.hs and math.isclose(loss, untrained, rel_tol=0.01):
            problem = (
                "The model has learned almost nothing: its loss is within 1% of that of untrained vectors."
            )
            advice = "Little data needs more training: try epochs=50 and sample=0."
        else:
            advice = "Try more epochs or alpha=0.05. On a small corpus, both follow the data if you leave them out."
            return warn_if_collapsed(self.model.wv.vectors, advice)
        warn(f"{problem} {advice}", TrainingWarning)


def busy(action: str) -> RuntimeError:
    return RuntimeError(f"Cannot {action} while this model is training. Wait for train() to return.")


def _decisive(model: "SyntacticWord2Vec") -> dict[str, Any]:
    """The settings that decide a run's result, unchecked, since a wrong one may be what stopped it."""
    return {name: getattr(model, name) for name in SETTING_NAMES if name not in (*INCIDENTAL, "epochs")}
