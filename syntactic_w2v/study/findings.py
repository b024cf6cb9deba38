"""From the records of a study's steps to the rows of its tables."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy import stats

from ..evaluation import Analogies, AnalogyComparison, AnalogyResult, Judgements
from ..evaluation.tables import Row
from .profile import ContextProfile
from .run import Run
from .scoring import Scoring
from .steps import Record
from .variants import Variant

OVERALL = "analogies"


def measures(analogies: Analogies) -> dict[str, tuple[str, ...]]:
    """The categories of the whole set, and of each group."""
    return {OVERALL: analogies.categories, **analogies.groups}


def coverage_rows(surveys: Mapping[str, Record], scoring: Scoring) -> list[Row]:
    """The size of each vocabulary, and the share of each set that it can answer."""
    totals = Counter(question.category for question in scoring.analogies)
    return [
        {"name": name, **{column: survey[column] for column in ("words", "contexts", "dropped")}}
        | _pooled(survey["coverage"]["categories"], totals, scoring.analogies)
        | {
            each.name: answerable / len(each)
            for each, answerable in zip(scoring.similarity, survey["coverage"]["similarity"], strict=True)
        }
        for name, survey in surveys.items()
    ]


def profile_of(variant: Variant, survey: Record) -> ContextProfile:
    return ContextProfile(str(variant.context), survey["n_words"], dict(survey["offsets"]), {})


def _pooled(parts: Mapping[str, int], wholes: Mapping[str, int], analogies: Analogies) -> Row:
    shares = {}
    for measure, categories in measures(analogies).items():
        whole = sum(wholes[name] for name in categories)
        shares[measure] = sum(parts[name] for name in categories) / whole if whole else None
    return shares


class Findings:
    """What the runs found. Each variant's first run is the one that is analysed, tested and combined."""

    def __init__(self, runs: Sequence[Run], scoring: Scoring) -> None:
        self.runs, self.scoring = runs, scoring
        self.first: dict[str, int] = {}
        self._records, results = [], {}
        for number, run in enumerate(runs):
            self.first.setdefault(run.variant.name, number)
            record = run.read()
            stored = record.pop("analogies")
            # The words that were predicted are in the step's file. Here they would only take memory.
            stored["predicted"] = [None] * len(scoring.analogies)
            results[str(number)] = AnalogyResult.from_dict(stored, scoring.analogies)
            self._records.append(record)
        self._compared = AnalogyComparison(results)

    @property
    def results(self) -> dict[str, AnalogyResult]:
        """Each variant's first result."""
        return {name: self._compared.own[str(number)] for name, number in self.first.items()}

    def scores(self) -> list[Row]:
        """A row for each run and measure: on the run's own questions, and on those common to all runs."""
        return [
            {"name": run.variant.name, "model": run.variant.model, "context": str(run.variant.context)}
            | {"seed": run.variant.with_seed(run.seed).get("seed")}
            | row
            for number, run in enumerate(self.runs)
            for row in [*self._analogy_rows(str(number)), *self._similarity_rows(self._records[number])]
        ]

    def p_values(self) -> dict[str, float | None]:
        """Each variant against the best, overall and on the common questions."""
        common = self._compared.common
        best = max(self.first.values(), key=lambda number: common[str(number)].correct)
        return {
            name: None if number == best else self._compared.test(str(number), str(best)).overall.p_value
            for name, number in self.first.items()
        }

    def curves(self) -> list[Row]:
        rows = []
        for name, record in self._analysed():
            answerable = {
                category: each.answerable for category, each in self.results[name].categories.items()
            }
            for epoch, scores in enumerate(record["epochs"], 1):
                similar = zip(self.scoring.similarity, scores["similarity"], strict=True)
                rows.append(
                    {"name": name, "epoch": epoch}
                    | _pooled(scores["correct"], answerable, self.scoring.analogies)
                    | {each.name: spearman for each, spearman in similar}
                )
        return rows

    def missing_curves(self) -> list[str]:
        """A note on the models that have epochs, but were scored only after their training."""
        names = [
            name
            for name, record in self._analysed()
            if not record["epochs"] and "epochs" in self.runs[self.first[name]].variant.kind.options
        ]
        note = "These models were trained before this scoring, so they have no learning curve"
        return [f"{note}: {', '.join(names)}."] if names else []

    def offsets(self) -> list[Row]:
        rows = []
        for name, record in self._analysed():
            for category, figures in record["offsets"]["categories"].items():
                rows.append({"name": name, "category": category} | figures)
            rows.append(dict.fromkeys(rows[-1]) | record["offsets"]["overall"] | {"name": name})
        return rows

    def distances(self) -> list[Row]:
        return [{"name": name, **row} for name, record in self._analysed() for row in record["distances"]]

    def _analysed(self) -> Iterator[tuple[str, Record]]:
        return ((name, self._records[n]) for name, n in self.first.items() if self.runs[n].analyse)

    def _analogy_rows(self, key: str) -> Iterator[Row]:
        own, common = self._compared.own[key], self._compared.common[key]
        for level, scores, shared in [
            ("overall", {OVERALL: own.overall}, {OVERALL: common.overall}),
            ("group", own.groups, common.groups),
            ("category", own.categories, common.categories),
        ]:
            for measure, score in scores.items():
                figures = score.to_dict() | {"score": score.accuracy}
                yield _score_row(
                    level, measure, figures, shared[measure].accuracy, shared[measure].answerable
                )

    def _similarity_rows(self, record: Record) -> Iterator[Row]:
        for judgements, figures, shared in zip(
            self.scoring.similarity, record["similarity"], self._common_pairs, strict=True
        ):
            common = _spearman(judgements, figures["cosines"], shared)
            own = figures | {"score": figures["spearman"], "correct": None}
            yield _score_row("similarity", judgements.name, own, common, int(shared.sum()))

    @cached_property
    def _common_pairs(self) -> list[np.ndarray]:
        by_set = zip(*(record["similarity"] for record in self._records), strict=True)
        return [~np.isnan(np.array([each["cosines"] for each in runs], float)).any(axis=0) for runs in by_set]


def _score_row(level: str, measure: str, own: Row, common: float | None, n_common: int) -> Row:
    figures = {column: own[column] for column in ("score", "low", "high", "correct", "answerable", "total")}
    return {
        "level": level,
        "measure": measure,
        **figures,
        "common_score": common,
        "common_answerable": n_common,
    }


def _spearman(judgements: Judgements, cosines: Iterable[Any], pairs: np.ndarray) -> float | None:
    human, model = np.array([each.score for each in judgements])[pairs], np.array(cosines, float)[pairs]
    defined = len(human) > 2 and np.ptp(human) > 0 and np.ptp(model) > 0
    return float(stats.spearmanr(human, model).statistic) if defined else None
