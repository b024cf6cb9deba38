from itertools import permutations

import numpy as np
import pytest
from scipy import special, stats

from syntactic_w2v.evaluation.uncertainty import (
    accuracy_interval,
    design_effect,
    mcnemar,
    mean_difference,
    rank_difference,
    two_sided,
)

CROSSED = np.array(list(permutations(range(30), 2)))


@pytest.mark.parametrize(("right", "total"), [(0, 1), (0, 10), (3, 10), (10, 10), (81, 263)])
def test_questions_that_share_no_pair_get_wilsons_interval(right, total):
    interval = accuracy_interval(np.arange(total) < right, np.arange(2 * total).reshape(-1, 2))
    assert interval == pytest.approx(stats.binomtest(right, total).proportion_ci(method="wilson"))


@pytest.mark.parametrize(("wins", "losses"), [(0, 5), (12, 3), (7, 7), (900, 1000)])
def test_mcnemar_is_the_exact_binomial_test(wins, losses):
    assert mcnemar(wins, losses) == pytest.approx(stats.binomtest(wins, wins + losses).pvalue)


def test_a_perfect_category_counts_each_pair_once():
    expected = stats.binomtest(30, 30).proportion_ci(method="wilson")
    assert accuracy_interval(np.ones(len(CROSSED), bool), CROSSED) == pytest.approx(expected)


def outcomes(random):
    """Right half the time on average, with pairs that are easy or hard as an example and as a target."""
    example, target = random.normal(size=30), 2 * random.normal(size=30)
    return random.random(len(CROSSED)) < special.expit(example[CROSSED[:, 0]] + target[CROSSED[:, 1]])


def test_the_interval_covers_the_truth_where_wilsons_does_not():
    random = np.random.default_rng(0)
    samples = [outcomes(random) for _ in range(400)]

    def coverage(pairs):
        return np.mean(
            [low < 0.5 < high for low, high in (accuracy_interval(each, pairs) for each in samples)]
        )

    assert 0.92 <= coverage(CROSSED) <= 0.98
    assert coverage(np.arange(CROSSED.size).reshape(-1, 2)) < 0.5


def test_equally_good_models_seldom_differ_where_mcnemars_test_says_they_do():
    random, ours, plain = np.random.default_rng(0), [], []
    for _ in range(400):
        gains = outcomes(random).astype(float) - outcomes(random)
        wins, losses, effect = (gains > 0).sum(), (gains < 0).sum(), design_effect(gains, CROSSED)
        ours.append(mcnemar(wins / effect, losses / effect) < 0.05)
        plain.append(mcnemar(wins, losses) < 0.05)
    assert 0 < np.mean(ours) <= 0.06
    assert np.mean(plain) > 0.4


def test_the_paired_test_of_correlations_is_wrong_one_time_in_twenty_and_finds_a_real_gap():
    random = np.random.default_rng(0)

    def share_significant(noise):
        found = 0
        for _ in range(1500):
            human, shared, first, second = random.normal(size=(4, 150))
            models = human + shared + first, human + shared + noise * second
            found += two_sided(*rank_difference(human, *models), 150) < 0.05
        return found / 1500

    assert 0.03 < share_significant(1) < 0.08
    assert share_significant(4) > 0.8


def test_the_error_of_a_mean_gain_is_mcnemars():
    # 30 wins and 10 losses give McNemar's z = 20 / sqrt(40), however many ties there are.
    difference, error = mean_difference(np.repeat([1.0, -1.0, 0.0], [30, 10, 500]))
    assert difference / error == pytest.approx(20 / 40**0.5)
    assert two_sided(*mean_difference(np.zeros(9)), 9) == 1
