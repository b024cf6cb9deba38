"""Choosing a few models from a table of category scores (Kilgore 2016)."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ..arguments import finite_number, one_of, whole_number
from ..evaluation import AnalogyComparison, AnalogyResult
from ..evaluation.sets import Groups, published_groups
from ..evaluation.tables import Row, Tabular
from ..storage import StrPath
from .score_files import read_scores

_ORDERS = ("rank", "sum")


@dataclass(frozen=True, repr=False)
class Selection(Tabular):
    """`models` in the order chosen. `scores[i]` is the score of the first i + 1 of them as a set."""

    method: str
    models: list[str]
    scores: list[float]

    def to_dict(self) -> dict[str, Any]:
        """The figures, for JSON."""
        return {"method": self.method, "models": list(self.models), "scores": list(self.scores)}

    def _rows(self) -> list[Row]:
        steps = enumerate(zip(self.models, self.scores, strict=True), 1)
        return [{"size": size, "model added": model, "oracle score": score} for size, (model, score) in steps]

    def _title(self) -> str:
        return f"Selection by {self.method}"


class ScoreTable(Tabular):
    """Accuracies as `{model: {category: accuracy or None}}`, with each category's number of `questions`.

    A category in which no model has a score is left out of every figure. A model that lacks a score which
    another has gets no points there, and adds nothing to a sum or to a set.
    """

    def __init__(
        self,
        scores: Mapping[str, Mapping[str, float | None]],
        questions: Mapping[str, int],
        *,
        groups: Groups | None = None,
    ) -> None:
        self.models, self.categories = tuple(scores), tuple(questions)
        self.questions = {
            name: whole_number(f"The questions of {name!r}", n, 0) for name, n in questions.items()
        }
        self.scores = {model: self._checked(model, row) for model, row in scores.items()}
        self.groups = {
            group: tuple(one_of("category", name, self.categories) for name in members)
            for group, members in (published_groups(self.categories) if groups is None else groups).items()
        }
        self._matrix = np.array([list(row.values()) for row in self.scores.values()], float, ndmin=2)
        self._weights = np.array(list(self.questions.values()))
        if not self.models or not self._columns_of(None).any():
            raise ValueError("There is nothing to select from: no model has a score in any category.")

    @classmethod
    def from_results(
        cls, results: Mapping[str, AnalogyResult] | AnalogyComparison, *, common: bool = True
    ) -> "ScoreTable":
        """The table of named analogy results, on the questions that all can answer.

        With `common=False`, as in the thesis, each model is scored on its own questions, and a category
        weighs as much as all its questions.
        """
        compared = results if isinstance(results, AnalogyComparison) else AnalogyComparison(results)
        chosen = compared.common if common else compared.own
        counted = next(iter(chosen.values())).categories
        return cls(
            {
                model: {name: score.accuracy for name, score in result.categories.items()}
                for model, result in chosen.items()
            },
            {name: score.answerable if common else score.total for name, score in counted.items()},
            groups=compared.analogies.groups,
        )

    @classmethod
    def from_csv(cls, path: StrPath) -> "ScoreTable":
        """Read the columns `category`, `questions`, optionally `group`, and one for each model."""
        scores, questions, groups = read_scores(path)
        return cls(scores, questions, groups=groups)

    def rank_scores(self, group: str | None = None) -> dict[str, int]:
        """Each model's points over the categories of `group`, or over all.

        A category's best model gets as many points as there are models, and each lower distinct score one
        less.
        """
        points = np.zeros(len(self.models), int)
        for column in self._matrix[:, self._columns_of(group)].T:
            scored = ~np.isnan(column)
            points[scored] += len(self.models) - np.unique(-column[scored], return_inverse=True)[1]
        return dict(zip(self.models, points.tolist(), strict=True))

    def score(self, models: str | Iterable[str], group: str | None = None) -> float | None:
        """The score of a set: each category's best member, weighted by questions. It is an oracle's score."""
        rows, columns = self._rows_of(models), self._columns_of(group)
        if not columns.any():
            return None
        best = np.nan_to_num(self._matrix[rows][:, columns]).max(axis=0)
        return float(np.average(best, weights=self._weights[columns]))

    def winners(self, models: str | Iterable[str] | None = None) -> dict[str, str]:
        """The best of `models`, or of all, in each category where one has a score. Ties go to the earlier."""
        rows = self._rows_of(self.models if models is None else models)
        return {
            category: self.models[rows[np.nanargmax(column)]]
            for category, column in zip(self.categories, self._matrix[rows].T, strict=True)
            if not np.isnan(column).all()
        }

    def select(
        self,
        method: Literal["mis", "rank", "sum"] = "mis",
        size: int | None = None,
        *,
        order: Literal["rank", "sum"] | None = None,
    ) -> Selection:
        """Up to `size` models, by "rank" score, by "sum" (the mean of category scores) or by "mis".

        Maximum Information Selection starts from the top model in `order` ("sum", or "rank"), and adds the
        model that beats the set in the most categories, ties going to that order, until none beats it
        anywhere.
        """
        one_of("method", method, (*_ORDERS, "mis"))
        size = len(self.models) if size is None else whole_number("size", size, 1)
        if method == "mis":
            order = order or "sum"
            rows = self._most_informative(self._ordered(one_of("order", order, _ORDERS)), size)
        elif order is None:
            rows = self._ordered(method)[:size]
        else:
            raise ValueError(f'order applies only to method="mis"; {method!r} is an order itself.')
        models = [self.models[row] for row in rows]
        name = f"mis from {order}" if order else method
        return Selection(name, models, [self.score(models[:n]) or 0.0 for n in range(1, len(models) + 1)])

    def to_dict(self) -> dict[str, Any]:
        """The table, for JSON. `ScoreTable(**content)` rebuilds it."""
        return {
            "scores": {model: dict(row) for model, row in self.scores.items()},
            "questions": dict(self.questions),
            "groups": {group: list(members) for group, members in self.groups.items()},
        }

    def _ordered(self, order: str) -> list[int]:
        if order == "rank":
            merit = np.array(list(self.rank_scores().values()))
        else:  # Rounded so that equal sums tie, whatever the order of their terms.
            merit = np.nansum(self._matrix[:, self._columns_of(None)], axis=1).round(12)
        return np.argsort(-merit, kind="stable").tolist()

    def _most_informative(self, ordered: list[int], size: int) -> list[int]:
        scores = np.nan_to_num(self._matrix[ordered][:, self._columns_of(None)])
        chosen = [0]
        while len(chosen) < size and (wins := (scores > scores[chosen].max(axis=0)).sum(axis=1)).any():
            chosen.append(int(wins.argmax()))
        return [ordered[place] for place in chosen]

    def _checked(self, model: str, row: Mapping[str, float | None]) -> dict[str, float | None]:
        checked: dict[str, float | None] = dict.fromkeys(self.categories)
        for name, score in row.items():
            one_of("category", name, self.categories)
            if score is not None and score == score:  # pandas spells None as NaN.
                checked[name] = finite_number(f"The accuracy of {model!r} on {name!r}", score, 0, 1)
        return checked

    def _rows_of(self, models: str | Iterable[str]) -> list[int]:
        names = [models] if isinstance(models, str) else list(models)
        if not names:
            raise ValueError("A set needs at least one model.")
        return [self.models.index(one_of("model", name, self.models)) for name in names]

    def _columns_of(self, group: str | None) -> np.ndarray:
        members = self.categories if group is None else self.groups[one_of("group", group, self.groups)]
        wanted = np.array([category in members for category in self.categories], bool)
        return wanted & (self._weights > 0) & ~np.isnan(self._matrix).all(axis=0)

    def _rows(self) -> list[Row]:
        # A model may be called "category" or "questions"; its column must not replace theirs.
        taken = ("category", "questions")
        headings = {model: f"{model} (model)" if model in taken else model for model in self.models}
        return [
            {"category": category, "questions": questions}
            | {headings[model]: row[category] for model, row in self.scores.items()}
            for category, questions in self.questions.items()
        ]

    def _title(self) -> str:
        return "Accuracy by category"
