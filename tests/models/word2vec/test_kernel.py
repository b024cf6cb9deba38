"""Every SIMD variant of the native loops, against the NumPy reference."""

import heapq

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from syntactic_w2v.models.word2vec._huffman import huffman_paths
from syntactic_w2v.models.word2vec.cpu.backend import taker_weights
from syntactic_w2v.native._tables import alias_table, balanced_groups
from tests.models.word2vec import reference
from tests.models.word2vec.trial import N_CONTEXTS, N_WORDS, Trial, single


@pytest.mark.parametrize("size", [1, 3, 8, 16, 17, 32, 44, 100, 301])
@pytest.mark.parametrize("negative", [1, 5, 12])
def test_a_step_shares_its_negatives_and_follows_the_gradient(variant, size, negative):
    trial = Trial(variant, size, negative=negative, masses=np.r_[np.zeros(16), np.ones(3000)])
    loss = trial.on_schedule(range(13), range(13), 1e-3)
    drawn = 16 + np.flatnonzero((trial.now()["contexts"] != trial.start["contexts"])[16:].any(1))
    assert len(drawn) == negative
    trial.check(
        loss, reference.changes(trial.start, single(range(13), range(13)), 1e-3, negatives=drawn), 0.02
    )


@pytest.mark.parametrize("size", [5, 40, 100])
@pytest.mark.parametrize(("rate", "scale"), [(0.01, 1), (0.075, 1), (0.2, 8), (2.0, 1)])
@pytest.mark.parametrize("n_rows", [1, 3, 30])
def test_a_step_takes_its_gradients_first_and_damps_the_rows_that_fill_it(variant, size, rate, scale, n_rows):
    trial = Trial(variant, size)
    trial.padded["words"] *= scale
    trial.start = trial.now()
    words, contexts = trial.random.integers(
        n_rows, size=(2, 15)
    )  # Fewer than fill a step, so their order is kept.
    loss = trial.on_schedule(words, contexts, rate)
    trial.check(loss, reference.steps(trial.start, words, contexts, [0] * 5, rate), 3e-3)


def test_a_burst_moves_its_word_no_further_than_the_limit(variant):
    trial = Trial(variant, 4, negative=1)
    trial.padded["words"][:], trial.padded["contexts"][:2, :4] = 0, [[0, 0, 0, 0], [1, 0, 0, 0]]
    trial.on_schedule([7] * 16, [1] * 16, 0.1)
    # 16 pairs each pull by 0.1 / 2, which makes 0.8 where 0.4 is allowed. Each run of four moves the word 0.1 towards a
    # context that it draws on in turn, so the two grow as sinh and cosh do. The negative is zeros, and adds nothing.
    assert trial.padded["words"][7, 0] == pytest.approx((1.1**4 - 0.9**4) / 2, rel=1e-4)


@given(
    n=st.integers(1, 200),
    blocks=st.integers(1, 7),
    locked=st.booleans(),
    negative=st.integers(1, 11),
)
def test_the_schedule_trains_each_pair_once_and_gives_it_its_negatives(variant, n, blocks, locked, negative):
    locks = np.resize(np.float32([0, 1, 0.5]), N_WORDS) if locked else None
    rate = 2e-5 * 200 / n / negative**0.5
    trial = Trial(variant, 20, negative=negative, locks=locks, blocks=blocks)
    words, contexts = trial.random.integers(N_WORDS, size=n), trial.random.integers(N_CONTEXTS, size=n)
    loss = trial.on_schedule(words, contexts, rate)
    expected = reference.changes(
        trial.start, single(words, contexts), rate, negatives=[0] * negative, locks=locks
    )
    trial.check(loss, expected, 0.03)


@pytest.mark.parametrize("scale", [0.01, 1, 30])
def test_the_loss_is_exact_over_many_pairs_and_for_saturated_ones(variant, scale):
    trial = Trial(variant, 10)
    trial.padded["words"] *= scale
    words, contexts = (
        trial.random.integers(N_WORDS, size=300_000),
        trial.random.integers(N_CONTEXTS, size=300_000),
    )
    dots = trial.now()["words"].astype(float) @ trial.now()["contexts"].T
    expected = np.logaddexp(0, -dots[words, contexts]).sum() + 5 * np.logaddexp(0, dots[words, 0]).sum()
    assert trial.on_schedule(words, contexts, 0.0) == pytest.approx(expected, rel=1e-5)


def test_a_frequent_word_takes_a_quarter_of_its_negatives_at_four_times_the_weight(variant):
    trial = Trial(variant, 20, negative=1, blocks=3)
    trial.padded["contexts"][1] = 0  # So each pair loses log 2, and the rest of the loss counts the takers.
    dots = trial.start["words"][:2].astype(float) @ trial.start["contexts"][0]
    light, heavy = np.logaddexp(0, dots)
    losses = [trial.on_schedule([0, 1] * 2000, [1] * 4000, 0.0, seed, weights=[1, 4]) for seed in range(40)]
    n_takers = (np.array(losses) - 4000 * np.log(2) - 2000 * light) / (4 * heavy)
    np.testing.assert_allclose(n_takers, n_takers.round(), atol=0.05)
    # Each count is binomial, with a mean of 500 and a standard deviation of 19.
    assert n_takers.mean() == pytest.approx(500, abs=10)
    assert 10 < n_takers.std() < 30


def test_thinned_takers_follow_the_same_gradient(variant):
    trial = Trial(variant, 20, blocks=3)
    loss = trial.on_schedule([0, 1, 2] * 2000, [3, 4, 5] * 2000, 5e-6, weights=[4, 1, 4])
    once, changes = reference.changes(
        trial.start, single([0, 1, 2], [3, 4, 5]), 2000 * 5e-6, negatives=[0] * 5
    )
    trial.check(loss, (2000 * once, changes), 0.12)  # Three standard deviations of a word's number of takers.


@pytest.mark.parametrize(
    ("word_pairs", "negative", "expected"),
    [
        ([10_000, 20_000, 9999, 3000] + [1000] * 100, 5, [4, 4, 1, 1] + [1] * 100),
        ([10_000, 20_000, 9999, 3000] + [1000] * 100, 10, [4, 4, 4, 4] + [1] * 100),
        ([1e6, 4e6, 3e6, 2e6], 5, [1, 4, 1, 1]),  # With the next word, they would be more than half.
        ([1e6], 5, [1]),
    ],
)
def test_only_words_with_plenty_of_negatives_are_thinned(word_pairs, negative, expected):
    assert taker_weights(np.array(word_pairs, float), negative, 0.025).tolist() == expected


@pytest.mark.parametrize(("negative", "highest"), [(5, 0.025), (10, 0.0375), (15, 0.05), (40, 0.05)])
def test_no_word_is_thinned_at_a_high_rate(negative, highest):
    word_pairs = np.full(4, 1e6)
    assert taker_weights(word_pairs, negative, highest).tolist() == [4, 4, 1, 1]
    assert taker_weights(word_pairs, negative, highest + 0.001).tolist() == [1, 1, 1, 1]


@pytest.mark.parametrize("context", [3, 0], ids=["in a pair", "in a negative"])
def test_a_nan_reaches_the_loss(variant, context):
    trial = Trial(variant, 10)
    trial.padded["contexts"][context, 2] = np.nan
    assert np.isnan(trial.on_schedule([1, 2], [3, 4], 0.01))


def test_negatives_follow_the_noise_whatever_the_own_context_is():
    masses = np.r_[0, np.arange(1.0, 12) ** 2]
    trial = Trial(0, 1, masses=masses / masses.sum(), blocks=4)
    trial.padded["words"][:, 0], trial.padded["contexts"][:, 0] = 1e-3, 0
    for seed in range(300):
        trial.on_schedule(np.zeros(800), np.zeros(800), 1e-6, seed)
    # Each draw moves its context by rate * sigmoid(0) * word.
    draws = -trial.now()["contexts"][1:, 0] / (1e-6 * 0.5 * 1e-3)
    assert draws.sum() == pytest.approx(300 * 800 * 5, rel=0.02)
    np.testing.assert_allclose(draws / draws.sum(), masses[1:] / masses.sum(), atol=0.004)


def test_ids_outside_the_matrices_are_refused():
    trial = Trial(0, 4)
    for word, context in [(N_WORDS, 0), (-1, 0), (0, N_CONTEXTS), (0, -1)]:
        with pytest.raises(ValueError, match="inconsistent"):
            trial.on_schedule([word], [context], 0.1)


WEIGHTS = st.lists(st.integers(1, 10**6), min_size=2, max_size=60).map(
    lambda weights: np.array(weights, float)
)


@given(WEIGHTS)
def test_the_huffman_code_is_optimal_and_free_of_prefixes(weights):
    starts, steps = huffman_paths(weights)
    heap, cost = sorted(weights), 0
    while len(heap) > 1:
        merged = heapq.heappop(heap) + heapq.heappop(heap)
        heapq.heappush(heap, merged)
        cost += merged
    assert weights @ np.diff(starts) == cost
    codes = sorted("".join(map(str, path % 2)) for path in np.split(steps, starts[1:-1]))
    assert not any(codes[i + 1].startswith(codes[i]) for i in range(len(codes) - 1))


@given(WEIGHTS)
def test_an_alias_table_holds_its_distribution(weights):
    table = alias_table(weights, np.arange(len(weights)))
    first = table[:, 0] / 2**32
    chances = np.bincount(table[:, 1], first, len(weights)) + np.bincount(
        table[:, 2], 1 - first, len(weights)
    )
    np.testing.assert_allclose(chances / len(weights), weights / weights.sum(), atol=1e-8)


def test_groups_of_a_zipfian_vocabulary_weigh_the_same():
    weights = 1 / np.arange(30.0, 50_000)
    totals = np.bincount(balanced_groups(weights, 32), weights)
    assert totals.max() / totals.min() < 1.01
