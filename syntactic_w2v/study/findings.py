"""From the records of a study's steps to the rows of its tables."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy import stats

from ..evaluation import Analogies, AnalogyComparison, AnalogyResult, Judgements
from ..evaluation.space import Space, dense, find_words
from ..evaluation.tables import Row
from ..models.catalogue import load_model
from .profile import ContextProfile
from .scoring import Scoring, vectors_of
from .steps import StepResult
from .training import Training
from .variants import Variant

OVERALL = "analogies"

_PROBES, _NEIGHBOURS, _BLOCK = 8, 6, 16_384


def measures(analogies: Analogies) -> dict[str, tuple[str, ...]]:
    """The categories of the whole set, and of each group."""
    return {OVERALL: analogies.categories, **analogies.groups}


def coverage_rows(surveys: Mapping[str, StepResult], scoring: Scoring) -> list[Row]:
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


def profile_of(variant: Variant, survey: StepResult) -> ContextProfile:
    return ContextProfile(str(variant.context), survey["n_words"], dict(survey["offsets"]), {})


def _pooled(parts: Mapping[str, int], wholes: Mapping[str, int], analogies: Analogies) -> Row:
    shares = {}
    for measure, categories in measures(analogies).items():
        whole = sum(wholes[name] for name in categories)
        shares[measure] = sum(parts[name] for name in categories) / whole if whole else None
    return shares


class StudyTables:
    """What the runs found. Each variant's first run is the one that is analysed, tested and combined."""

    def __init__(self, runs: Sequence[Training], scoring: Scoring) -> None:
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

    def neighbours(self, probes: list[str] | None) -> list[Row]:
        rows = []
        for name, number in self.first.items():
            vectors = vectors_of(load_model(self.runs[number].model_path, "r"), self.scoring.side)
            probes = (
                _choose_probes(vectors.index_to_key, self.scoring.analogies) if probes is None else probes
            )
            nearest = _nearest_words(vectors, probes, self.scoring.settings["case_insensitive"])
            rows += [{"word": word, "name": name, "neighbours": found} for word, found in nearest.items()]
        return sorted(rows, key=lambda row: (probes or []).index(row["word"]))

    def _analysed(self) -> Iterator[tuple[str, StepResult]]:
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

    def _similarity_rows(self, record: StepResult) -> Iterator[Row]:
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


def _choose_probes(keys: list[str], analogies: Analogies) -> list[str]:
    """The most frequent answer of some of the categories, and then words from across the frequencies."""
    coded = analogies._coded
    rows = find_words(keys, coded.words, case_insensitive=True)[0][coded.quadruples[:, 3]]
    answers = [
        rows[(coded.categories == number) & (rows >= 0)] for number in range(len(analogies.categories))
    ]
    frequent = list(dict.fromkeys(int(each.min()) for each in answers if len(each)))
    spread = np.geomspace(1 + len(keys) // 200, 1 + len(keys) // 2, _PROBES).astype(int) - 1
    chosen = dict.fromkeys([*frequent[:: max(1, round(len(frequent) / _PROBES))], *spread.tolist()])
    return [keys[row] for row in chosen][:_PROBES]


def _nearest_words(vectors: Any, probes: list[str], case_insensitive: bool) -> dict[str, list[str]]:
    """Each probe's neighbours by cosine, nearest first. A probe that has no vector has none."""
    space = Space.of(vectors)
    rows = find_words(space.keys, probes, case_insensitive)[0]
    queries = space.unit(np.maximum(rows, 0))
    blocks = (slice(start, start + _BLOCK) for start in range(0, len(space.keys), _BLOCK))
    cosines = np.vstack([dense(space.unit(block) @ queries.T) for block in blocks])
    neighbours = {}
    for probe, row, column in zip(probes, rows, cosines.T, strict=True):
        best = np.argsort(-column, kind="stable")[: _NEIGHBOURS + 1 if row >= 0 else 0]
        neighbours[probe] = [space.keys[other] for other in best if other != row][:_NEIGHBOURS]
    return neighbours
