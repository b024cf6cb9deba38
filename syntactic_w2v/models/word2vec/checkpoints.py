"""Checkpoints: the model as it stands between two chunks, with the state of its run."""

import hashlib
import json
import logging
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ...arguments import finite_number
from ...errors import FormatError, OutputWarning, warn
from ...release import version
from ...storage import StrPath, check_writable, exclusive, load_archive
from ...storage.archive import Stored
from ...storage.streams import is_compressed
from ...storage.system import FileInUseError
from .saving import FORMAT, core_of, write_model
from .settings import INCIDENTAL
from .subwords import MATRICES

if TYPE_CHECKING:
    from .model import SyntacticWord2Vec

logger = logging.getLogger(__name__)

DEFAULT_INTERVAL = 600.0


@dataclass
class RunState:
    """How far a call of `train` has come, and its sums so far."""

    epoch: int = 0
    slices: int = 0
    epoch_examples: int = 0
    epoch_loss: float = 0.0
    pairs: int = 0
    is_pulled_back: bool = False


def check_checkpoint(path: StrPath | None, every: float) -> None:
    """Refuse, before any data is read, what could not be written."""
    if path is None:
        if every != DEFAULT_INTERVAL:
            raise ValueError(
                "checkpoint_every has no effect without a file to save the training in. Give checkpoint=."
            )
        return
    check_writable(path)
    finite_number("checkpoint_every", every, 0)
    if is_compressed(path):
        raise ValueError(
            f"A checkpoint is written often, and so not compressed. Drop {Path(path).suffix} from its name."
        )


class Checkpoint:
    """The file of one run, which only the same run can resume or replace, and only one process at a time."""

    def __init__(
        self, path: StrPath, model: "SyntacticWord2Vec", identity: dict[str, Any], start: str | None = None
    ) -> None:
        """`start` is that of an earlier try, if the model has been through part of this run already."""
        self.path, self.model, self.start = Path(path).expanduser(), model, start or _digest(model)
        settings = model._settings.stored() | ({"seed": None} if "seed" in model._left_out else {})
        self.identity = {name: value for name, value in settings.items() if name not in INCIDENTAL}
        self.identity |= identity | {"starting vectors": self.start, "release": version()}
        self._written = time.monotonic()
        self._found: Stored | None = None
        self._is_begun = False

    @property
    def resumes(self) -> bool:
        """Whether the file holds an earlier try at this run, which has still to be put back."""
        return self._found is not None

    @property
    def age(self) -> float:
        """Seconds since it was last written."""
        return time.monotonic() - self._written

    @contextmanager
    def claimed(self) -> Iterator[RunState]:
        """Keep other runs away, and give the state in which an earlier try at this run stopped, if any."""
        target = self.path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        busy = (
            f"Another training is using the checkpoint {self.path}. Wait for it to end, or give another path."
        )
        with exclusive(target.with_name(f".{target.name}.lock"), busy):
            yield self._resume() if target.exists() else RunState()

    def begin(self, state: RunState) -> None:
        """Put back the vectors and whatever callbacks changed or, in a new run, write where it starts.

        Without that, a model that was stopped in its first minutes would have nothing to go back to.
        """
        if self._found:
            (content, arrays), self._found, model = self._found, None, self.model
            model._embeddings.set_vectors(arrays)
            now = model._settings.stored()
            for name, value in content["settings"].items():
                if name not in INCIDENTAL and value != now[name]:
                    setattr(model, name, value)
            model._adopt(model._settings, content["record"]["left_out"])
            model.running_training_loss = content["record"]["running_training_loss"]
        elif not self._is_begun:
            self.write(state)
        self._is_begun = True

    def write(self, state: RunState) -> None:
        try:
            write_model(self.model, self.path, checkpoint={"run": self.identity, "place": asdict(state)})
        except FileInUseError:
            if not self._is_begun:
                raise
            # As when a backup is reading it. That must not end a training of days.
            warn(
                f"{self.path} is in use, so it keeps its earlier state until the next checkpoint.",
                OutputWarning,
            )
        self._written = time.monotonic()

    def _resume(self) -> RunState:
        content, arrays = found = load_archive(self.path, FORMAT)
        if "checkpoint" not in content:
            raise FormatError(f"{self.path} is a finished model, not a checkpoint. Give another path.")
        theirs = content["checkpoint"]["run"]
        differences = [name for name, value in self.identity.items() if theirs.get(name) != value]
        if differences and content["checkpoint"]["place"] == asdict(RunState()):
            return RunState()  # That run never trained, so nothing is lost.
        if {"kernel", "release"}.intersection(differences) or content["version"] < FORMAT.version:
            raise ValueError(self._from_another_kernel(content))
        if differences:
            raise ValueError(
                f"{self.path} is the checkpoint of another training, which differs in: "
                f"{', '.join(differences)}. Repeat that training exactly to resume it, or delete the file "
                "or give another path to start anew."
            )
        state = RunState(**content["checkpoint"]["place"])
        self._found, self.model.losses = found, arrays["losses"].tolist()
        logger.info("resuming in epoch %i from %s", state.epoch + 1, self.path)
        return state

    def _from_another_kernel(self, content: dict[str, Any]) -> str:
        theirs, place = content["checkpoint"]["run"], content["checkpoint"]["place"]
        settings, rate = content["settings"], content["record"]["min_alpha_yet_reached"]
        first = settings["alpha"] if theirs["start_alpha"] is None else theirs["start_alpha"]
        last = settings["min_alpha"] if theirs["end_alpha"] is None else theirs["end_alpha"]
        share_left = (rate - last) / (first - last) if first > last else 1 - place["epoch"] / theirs["epochs"]
        keep = f"To keep its progress, open it with SyntacticWord2Vec.load({str(self.path)!r})"
        if epochs_left := math.ceil(share_left * theirs["epochs"] - 1e-6):
            keep += f" and call train(data, epochs={epochs_left}, start_alpha={rate:.6g})"
        return (
            f"{self.path} was written by another training kernel (release {theirs['release']}), so this one "
            f"cannot resume it. {keep}. To start anew, delete it or give another path."
        )


def _digest(model: "SyntacticWord2Vec") -> str:
    """A hash of the vocabularies and vectors, but not of vectors that only show which seed was drawn."""
    content, arrays = core_of(model)
    if "seed" in model._left_out and not model.losses:
        arrays = {name: each for name, each in arrays.items() if name not in ("word_vectors", *MATRICES)}
        arrays |= {"pretrained": model._pretrained.vectors.vectors} if model._pretrained else {}
    digest = hashlib.sha256(json.dumps([content["words"], content["contexts"]]).encode())
    for array in arrays.values():
        digest.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
    return digest.hexdigest()
