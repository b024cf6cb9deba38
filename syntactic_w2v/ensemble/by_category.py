"""The thesis's ensemble: each question goes to the best model for its known category."""

from collections.abc import Mapping

import numpy as np

from ..evaluation import AnalogyComparison, AnalogyResult
from .selection import ScoreTable


def oracle(results: Mapping[str, AnalogyResult] | AnalogyComparison) -> AnalogyResult:
    """Each category's answers from the model that did best on it, over the questions that all can answer.

    This is a bound, not a system: it is told each question's category, and it picks the winners on the very
    questions that it reports. They are in the result's `settings["winners"]`.
    """
    compared = results if isinstance(results, AnalogyComparison) else AnalogyComparison(results)
    return answer_by_category(compared, ScoreTable.from_results(compared).winners(), "oracle")


def answer_by_category(compared: AnalogyComparison, winners: Mapping[str, str], name: str) -> AnalogyResult:
    """The common questions of each category as answered by its winner."""
    analogies = compared.analogies
    answerable, correct = np.zeros((2, len(analogies)), bool)
    predicted = np.full(len(analogies), None, object)
    for category, model in winners.items():
        result, asked = (
            compared.common[model],
            analogies._coded.categories == analogies.categories.index(category),
        )
        answerable[asked], correct[asked] = result._answerable[asked], result._correct[asked]
        predicted[asked] = result._predicted[asked]
    settings = {**next(iter(compared.own.values())).settings, "ensemble": name, "winners": dict(winners)}
    return AnalogyResult(analogies, answerable, correct, predicted, settings)
