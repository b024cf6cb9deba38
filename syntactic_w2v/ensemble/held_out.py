"""Every way of combining models, fitted on one part of the questions and scored on the other."""

from collections.abc import Mapping
from typing import Any

from ..evaluation import AnalogyComparison, compare_analogies, evaluate_analogies, load_analogies
from ..evaluation.analogy_files import AnalogySource
from .by_category import answer_by_category, oracle
from .ensemble import Ensemble
from .selection import ScoreTable

_WAYS = ("oracle", "known category", "equal weights", "fusion", "reduced fusion", "router")


def compare_ensembles(
    models: Mapping[str, Any],
    analogies: AnalogySource = None,
    *,
    vector_size: int | None = None,
    test_size: float = 0.5,
    seed: int = 0,
    case_insensitive: bool = True,
) -> AnalogyComparison:
    """Compare the models and their combinations on the test part of `analogies.split(test_size, seed=seed)`.

    Beside each model, the comparison has "oracle" (winners picked on the test questions), "known category"
    (winners picked on the training questions), "equal weights" and "fusion" (concatenations, unfitted and
    fitted), "router", and with a `vector_size`, "reduced fusion".
    """
    ensemble = Ensemble(models)
    if taken := [name for name in models if name in _WAYS]:
        raise ValueError(f"{taken[0]!r} names a way of combining models. Give that model another name.")
    train, test = load_analogies(analogies).split(test_size, seed=seed)
    trained, tested = (
        compare_analogies(models, part, case_insensitive=case_insensitive) for part in (train, test)
    )

    table = ScoreTable.from_results(trained)
    best = max(models, key=lambda name: trained.common[name].correct)
    winners = dict.fromkeys(test.categories, best) | table.winners()
    results = {
        **tested.own,
        "oracle": oracle(tested),
        "known category": answer_by_category(tested, winners, "known category"),
        "equal weights": evaluate_analogies(ensemble.fuse(), test, case_insensitive=case_insensitive),
    }
    ensemble.fit(train, case_insensitive=case_insensitive)
    results["fusion"] = evaluate_analogies(ensemble.fuse(), test, case_insensitive=case_insensitive)
    if vector_size is not None:
        reduced = ensemble.fuse(vector_size)
        results["reduced fusion"] = evaluate_analogies(reduced, test, case_insensitive=case_insensitive)
    results["router"] = ensemble.evaluate(test, case_insensitive=case_insensitive)
    return AnalogyComparison(results)
