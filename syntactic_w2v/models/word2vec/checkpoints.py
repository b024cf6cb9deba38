"""Checkpoints: the model as it stands between two chunks, with its place in the run."""

import hashlib
import json
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ...arguments import finite_number
from ...errors import FormatError
from ...pairs.source import Source
from ...release import version
from ...storage import StrPath, load_archive
from ...storage.streams import is_compressed
from .matrices import Matrices
from .saving import FORMAT, core_of, write_model
from .state import DECISIVE, State


@dataclass
class Place:
    """How far a call of `train` has come, and its sums so far."""

    epoch: int = 0
    parts: int = 0
    epoch_examples: int = 0
    epoch_loss: float = 0.0
    pairs: int = 0
    loss: float = 0.0


@dataclass
class Resumed:
    place: Place
    losses: list[float]
    settings: dict[str, Any]
    arrays: dict[str, np.ndarray] = field(repr=False)

    def restore(self, model: State, matrices: Matrices) -> None:
        """Put back the vectors, and what the callbacks of earlier epochs may have changed."""
        matrices.restore(self.arrays)
        model.alpha, model.min_alpha = self.settings["alpha"], self.settings["min_alpha"]


class Checkpoints:
    """The checkpoint file of one run, which only the same run can resume or replace."""

    def __init__(
        self, path: StrPath, every: float, model: State, source: Source, plan: dict[str, Any]
    ) -> None:
        self.path, self.every = Path(path).expanduser(), finite_number("checkpoint_every", every, 0)
        if is_compressed(path):
            raise ValueError(
                f"A checkpoint is written often, and so not compressed. Drop {self.path.suffix}."
            )
        content, arrays = core_of(model)
        start = hashlib.sha256(json.dumps([content["words"], content["contexts"]]).encode())
        for array in arrays.values():
            start.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
        self.run = {name: content["settings"][name] for name in DECISIVE} | plan
        self.run |= {"data": source.fingerprint, "starting vectors": start.hexdigest(), "release": version()}
        self.written = time.monotonic()

    def resume(self) -> Resumed | None:
        """What an earlier try at this run left, if anything."""
        if not self.path.exists():
            return None
        content, arrays = load_archive(self.path, FORMAT)
        if "checkpoint" not in content:
            raise FormatError(f"{self.path} is a finished model, not a checkpoint. Give another path.")
        theirs = content["checkpoint"]["run"]
        differences = [name for name, value in self.run.items() if theirs.get(name) != value]
        if differences:
            raise ValueError(
                f"{self.path} is the checkpoint of another run, which differs in: {', '.join(differences)}. "
                "Repeat that run exactly to resume it, or delete the file or give another path to start anew."
            )
        place = Place(**content["checkpoint"]["place"])
        return Resumed(place, arrays["losses"].tolist(), content["settings"], arrays)

    def offer(self, matrices: Matrices, place: Place, ends_epoch: bool) -> None:
        """Write one if it is due."""
        if ends_epoch or time.monotonic() - self.written >= self.every:
            matrices.publish()
            write_model(matrices.model, self.path, checkpoint={"run": self.run, "place": asdict(place)})
            self.written = time.monotonic()
