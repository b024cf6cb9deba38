"""Ensembles of a study's models, scored on questions that had no part in making them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..ensemble import ScoreTable, compare_ensembles
from ..evaluation import AnalogyResult
from ..models.loading import load_model
from .run import Run
from .scoring import Scoring
from .steps import Record, Step
from .vectors import vectors_of


def choose_members(results: dict[str, AnalogyResult], scoring: Scoring, size: int) -> list[str]:
    """Maximum Information Selection on the training questions alone.

    If one model wins everywhere, the runner-up joins it, since a fusion can gain where no oracle would.
    """
    training = set(scoring.analogies.split()[0])
    asked = np.array([question in training for question in scoring.analogies])
    table = ScoreTable.from_results({name: result._restricted(asked) for name, result in results.items()})
    members = table.select("mis", size).models
    return members if len(members) > 1 else table.select("sum", 2).models


@dataclass(frozen=True)
class Combining(Step):
    """`compare_ensembles` on the models of these runs."""

    members: list[Run]
    scoring: Scoring

    def identity(self) -> list[Any]:
        members = [(run.variant.name, run.model_path.name) for run in self.members]
        return [members, self.scoring.identity, dict(self.scoring.analogies.groups)]

    def memory(self) -> int:
        return sum(run.memory() for run in self.members)

    def make(self, workers: int) -> Record:
        # Numbered, since a context may be called "fusion" or "oracle".
        models = {
            str(number): vectors_of(load_model(run.model_path, "r"), self.scoring.side)
            for number, run in enumerate(self.members)
        }
        try:
            compared = compare_ensembles(
                models,
                self.scoring.analogies,
                vector_size=max(vectors.vector_size for vectors in models.values()),
                case_insensitive=self.scoring.settings["case_insensitive"],
            )
        except ValueError as error:  # The models are too weak to fit, which must not cost the report.
            return {"rows": [], "notes": [f"No ensemble was fitted. {error}"]}
        best = max(models, key=lambda number: compared.common[number].correct)
        rows = [
            {
                "kind": "member" if name in models else "ensemble",
                "name": self.members[int(name)].variant.name if name in models else name,
                "questions": result.answerable,
                "analogies": result.accuracy,
                **{group: score.accuracy for group, score in result.groups.items()},
                "p against best": None if name == best else compared.test(name, best).overall.p_value,
            }
            for name, result in compared.common.items()
        ]
        return {"rows": rows, "notes": []}
