"""Accuracy against the distance between a question's two word pairs."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..arguments import whole_number
from .analogies import evaluate_analogies
from .analogy_files import AnalogySource
from .matching import Matched
from .results import Score
from .space import Space, dense, row_dots
from .tables import Row, Tabular

_BATCH = 1024


class DistanceBin(NamedTuple):
    """The score of the questions whose pairs are from `nearest` to `farthest` apart, `mean` on average."""

    nearest: float
    farthest: float
    mean: float
    score: Score


@dataclass(frozen=True, repr=False)
class DistanceAnalysis(Tabular):
    """The answerable questions in `bins` of about equal size, from the nearest pairs to the farthest."""

    name: str
    bins: list[DistanceBin]

    def to_dict(self) -> dict[str, Any]:
        """The figures, for JSON."""
        return {"analogies": self.name, "bins": self._rows()}

    def _rows(self) -> list[Row]:
        return [
            {"nearest": nearest, "farthest": farthest, "mean": mean, "questions": score.answerable}
            | {name: score.to_dict()[name] for name in ("correct", "accuracy", "low", "high")}
            for nearest, farthest, mean, score in self.bins
        ]

    def _title(self) -> str:
        return f"Accuracy on {self.name} by the cosine distance between a question's two pairs"


def accuracy_by_distance(
    vectors: Any, analogies: AnalogySource = None, *, bins: int = 10, **options: Any
) -> DistanceAnalysis:
    """Accuracy by the cosine distance between the midpoint of a and b and that of c and the right answer.

    Midpoints are those of unit vectors. `options` are those of `evaluate_analogies`.
    """
    whole_number("bins", bins, 1, 1000)
    result = evaluate_analogies(vectors, analogies, **options)
    space = Space.of(vectors, result.settings["restrict_vocab"])
    matched = Matched(result.analogies, space.keys, result.settings["case_insensitive"])
    if not matched.answerable.any():
        return DistanceAnalysis(result.analogies.name, [])
    distances = _distances(space, np.column_stack([matched.queries, matched.known_answers]))
    places = np.searchsorted(np.quantile(distances, np.arange(1, bins) / bins), distances)
    found = []
    for place in np.unique(places):
        questions = matched.answerable.copy()
        questions[matched.answerable] = places == place
        within = distances[places == place]
        score = result._measure(questions)
        found.append(DistanceBin(float(within.min()), float(within.max()), float(within.mean()), score))
    return DistanceAnalysis(result.analogies.name, found)


def _distances(space: Space, quadruples: np.ndarray) -> np.ndarray:
    """By batches of questions, which share few pairs, so that long sparse rows are not copied for each."""
    distances = np.empty(len(quadruples))
    for start in range(0, len(quadruples), _BATCH):
        pairs, index = np.unique(
            quadruples[start : start + _BATCH].reshape(-1, 2), axis=0, return_inverse=True
        )
        midpoints = (space.unit(pairs[:, 0]) + space.unit(pairs[:, 1])).astype(np.float64)
        lengths = np.sqrt(row_dots(midpoints, midpoints))
        first, second = index.reshape(-1, 2).T
        dots, scale = dense(midpoints @ midpoints.T)[first, second], lengths[first] * lengths[second]
        distances[start : start + _BATCH] = 1 - np.divide(
            dots, scale, out=np.zeros(len(dots)), where=scale > 0
        )
    # Rounded so that a question and its mirror image fall in one bin, in whatever order BLAS summed.
    return distances.round(9)
