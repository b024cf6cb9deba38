"""Training one model and scoring it."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ..corpus import Corpus
from ..errors import FormatError
from ..models.loading import load_model
from ..storage.archive import format_name
from .scoring import Curve, Scoring
from .steps import RECORD, Record, Step, digest
from .variants import Variant
from .vectors import vectors_of

MODELS = "models"


@dataclass(frozen=True)
class Run(Step):
    """The model has a file of its own, so that scoring it on other sets does not train it again.

    Attributes:
        analyse: Also keep the scores after each epoch, and the analyses of offsets and distances.
        exact: The model must not depend on the number of threads.
        survey: What the variant's `Survey` found.
    """

    corpus: Corpus
    variant: Variant
    seed: int
    scoring: Scoring
    analyse: bool
    exact: bool
    survey: Record

    @cached_property
    def model_path(self) -> Path:
        variant = self.variant
        readable = re.sub(r"[^a-z0-9]+", "-", f"{variant.model} {variant.context}".lower())[:40].strip("-")
        key = digest(self.corpus.fingerprint, variant.identity(self.seed))
        return self.folder / MODELS / f"{readable}-{key}.model"

    def identity(self) -> list[Any]:
        return [self.model_path.name, self.scoring.identity]

    def memory(self) -> int:
        return memory_needed(self.variant, self.survey)

    def accepts(self, record: Record) -> bool:
        return ("offsets" in record or not self.analyse) and self.has_model()

    def has_model(self) -> bool:
        try:
            return bool(format_name(self.model_path))
        except (FileNotFoundError, FormatError):
            return False

    def make(self, workers: int) -> Record:
        try:
            model = load_model(self.model_path)
        except (FileNotFoundError, FormatError):
            model = self._train(workers)
        vectors = vectors_of(model, self.scoring.side)
        record = self.scoring.score(vectors)
        return record | self.scoring.analyse(vectors) | self._curve() if self.analyse else record

    @property
    def _curve_path(self) -> Path:
        return self.path.with_name(self.path.name.replace("run-", "curve-"))

    def _curve(self) -> Record:
        try:
            return {"epochs": RECORD.read_json(self._curve_path)["epochs"]}
        except (FileNotFoundError, FormatError):
            return {"epochs": []}

    def _train(self, workers: int) -> Any:
        curves = [Curve(self.scoring)] if self.analyse else []
        try:
            model = self.variant.train(self.corpus, self.seed, workers, self.exact, curves)
        except Exception as error:
            error.add_note(f"This was in the run of {self.variant.name!r}. The finished runs are kept.")
            raise
        for curve in curves:  # Before the model, so that no kill leaves a model without its curve.
            RECORD.write_json(self._curve_path, {"epochs": curve.stored()})
        model.save(self.model_path)
        return model


def memory_needed(variant: Variant, survey: Record) -> int:
    """An estimate, in bytes, of what training and scoring hold at once."""
    rows = survey["words"] + survey["contexts"]
    matrices = 4 * rows * variant.options.get("vector_size", 100)
    if variant.model in ("skipgram", "cbow"):
        return 2 * matrices + 400 * rows
    # Distinct pairs grow more slowly than the corpus. The curve is a rough fit to English Wikipedia.
    distinct = min(survey["pairs"], survey["words"] * survey["contexts"], 200 * survey["pairs"] ** 0.65)
    return 4 * matrices + 400 * rows + int(24 * distinct)
