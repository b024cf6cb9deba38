"""Every SIMD variant of CBOW, hierarchical softmax and subwords, against the NumPy reference."""

from functools import partial

import numpy as np
import pytest

from syntactic_w2v.models.word2vec._huffman import huffman_paths
from syntactic_w2v.models.word2vec.cpu._rounds import Blocks, Rounds, Workspace
from tests.models.word2vec import reference
from tests.models.word2vec.trial import N_CONTEXTS, N_WORDS, Trial, single

FURTHEST_IN_ROUND, FURTHEST_IN_PERIOD = 1.0, 3.0
# Fibonacci weights give paths of up to 39 steps, which fill several vectors.
DEEP_TREE = huffman_paths(1.618 ** np.arange(N_CONTEXTS))


def in_rounds(trial, bags, rate, combine=None, width=1):
    words, contexts = zip(*bags, strict=True)
    columns = np.concatenate(words), np.cumsum([0, *map(len, words)]), contexts
    blocks = Blocks(trial.kernel, *(np.array(each, np.int32) for each in columns))
    rounds = Rounds(Workspace(trial.kernel, combine, width, 3), [blocks], (rate, rate), 1)
    rounds.work(0, 3)
    return rounds.losses.sum()


@pytest.mark.parametrize("combine", [None, "mean", "sum"])
@pytest.mark.parametrize(
    ("negative", "paths"), [(3, None), (0, DEEP_TREE), (5, DEEP_TREE)], ids=["ns", "hs", "both"]
)
@pytest.mark.parametrize("subwords", [False, True], ids=["words", "subwords"])
@pytest.mark.parametrize("locked", [False, True], ids=["free", "locked"])
def test_bags_follow_the_gradient(variant, combine, negative, paths, subwords, locked):
    random = np.random.default_rng(0)
    pieces = (
        [[word, *random.integers(30, N_WORDS, size=word % 5)] for word in range(30)] if subwords else None
    )
    options = {
        "paths": paths,
        "pieces": pieces,
        "locks": random.random(N_WORDS, np.float32) if locked else None,
    }
    trial = Trial(variant, 37, negative=negative, **options)
    bags = [(random.integers(30, size=1 + bag % 7), random.integers(20, N_CONTEXTS)) for bag in range(135)]
    bags[7] = (bags[7][0], 1)
    loss = in_rounds(trial, bags, 5e-6, combine, width=2)
    expected = reference.changes(
        trial.start, bags, 5e-6, negatives=[0] * negative, combine=combine, **options
    )
    trial.check(loss, expected, 0.02)


def damped_step(matrices, bags, negatives, rate, combine):
    """The loss and the changes of one step, in which no row is pulled by more than a limit."""
    words, contexts = (matrices[name].astype(float) for name in ("words", "contexts"))
    counts = np.array([np.bincount(bag, minlength=len(words)) for bag, _ in bags])
    shares = counts / counts.sum(1, keepdims=True)
    reading, moving, pulling = {
        None: (counts, counts, counts),
        "mean": (shares, counts, counts / 4),
        "sum": (counts, shares, shares),
    }[combine]
    inputs, outputs = reading @ words, np.array([[context, *negatives] for _, context in bags])
    labels = np.r_[1, -np.ones(len(negatives))]
    margins = labels * np.vecdot(inputs[:, None], contexts[outputs])

    pulls, limit = rate * reference.slope(margins), max(rate, 0.4)
    on_words = np.where(counts, pulls.sum(1) @ pulling, 0).max(1, keepdims=True)
    on_outputs = np.bincount(outputs.ravel(), pulls.ravel())[outputs]
    g = (labels * pulls * limit / np.maximum(np.maximum(on_words, on_outputs), limit))[..., None]
    return np.logaddexp(0, -margins).sum(), {
        "words": moving.T @ (g * contexts[outputs]).sum(1),
        "contexts": reference.summed(contexts, outputs, g * inputs[:, None]),
    }


@pytest.mark.parametrize(("combine", "most"), [(None, 16), ("mean", 8), ("sum", 8)])
def test_a_step_starts_from_the_rows_as_they_were_and_damps_those_that_fill_it(variant, combine, most):
    sizes = [*range(1, 230, 12), 301]  # Tiles of many widths, and rows of several tiles.
    for case, size in enumerate(sizes):
        rate, n_rows, negative = [0.01, 0.1, 2.0][case % 3], [1, 3, 30, N_CONTEXTS][case % 4], 1 + case % 7
        trial = Trial(variant, size, negative=negative)
        draw = partial(trial.random.integers, n_rows)
        bags = [(draw(size=1 + bag if combine else 1), draw()) for bag in range(most - case % 5)]
        loss = in_rounds(trial, bags, rate, combine)
        trial.check(loss, damped_step(trial.start, bags, [0] * negative, rate, combine), 1e-3)


def test_every_context_is_a_negative_very_nearly_as_often_as_it_should_be():
    masses = np.r_[0, np.arange(1.0, 12) ** 2]
    trial = Trial(0, 1, masses=masses / masses.sum())
    trial.padded["words"][:, 0], trial.padded["contexts"][:, 0] = 1e-3, 0
    in_rounds(trial, single([0] * 8000, [0] * 8000), 1e-6, "mean", width=4)
    # Each draw moves its context by rate * sigmoid(0) * word, for each of the 8 bags that share it.
    draws = -trial.now()["contexts"][1:, 0] / (1e-6 * 0.5 * 1e-3 * 8)
    # Independent draws would be off by about 30.
    np.testing.assert_allclose(draws, 5000 * masses[1:] / masses.sum(), atol=8)


@pytest.mark.parametrize("size", [1, 24, 100, 301])
def test_the_tree_matches_sequential_descent_at_a_real_rate(variant, size):
    paths = huffman_paths(np.arange(1.0, N_CONTEXTS + 1))
    trial = Trial(variant, size, negative=0, paths=paths)
    bags = single(trial.random.integers(N_WORDS, size=150), trial.random.integers(N_CONTEXTS, size=150))
    matrices, total = trial.start, 0.0
    for bag in bags:
        loss, change = reference.changes(matrices, [bag], 0.05, paths=paths)
        matrices, total = {name: matrices[name] + change[name] for name in change}, total + loss
    trial.check(
        in_rounds(trial, bags, 0.05),
        (total, {name: matrices[name] - trial.start[name] for name in matrices}),
        1e-4,
    )


@pytest.mark.parametrize(("rate", "moved"), [(0.001, 8 * 0.0005), (1.0, FURTHEST_IN_ROUND), (6.0, 3.0)])
def test_the_blocks_of_a_round_together_move_a_row_only_so_far(variant, rate, moved):
    trial = Trial(variant, 4, negative=0, paths=huffman_paths(np.ones(2)))
    trial.padded["words"][:], trial.padded["words"][1, 0], trial.padded["nodes"][:] = 0, 1, 0
    # The last bag of each of eight blocks moves the root by rate / 2, and the others by nothing.
    in_rounds(trial, 8 * single([0] * 63 + [1], [0] * 64), rate, width=8)
    assert abs(trial.padded["nodes"][0, 0]) == pytest.approx(moved, rel=1e-4)


@pytest.mark.parametrize(("rate", "moved"), [(0.01, 20 * 0.005), (1.0, FURTHEST_IN_PERIOD)])
def test_the_words_of_a_period_together_move_a_subword_only_so_far(variant, rate, moved):
    paths = np.arange(23), 2 * np.r_[:21, 0].astype(np.int32)  # Context i has only node i, on its branch 0.
    trial = Trial(variant, 4, negative=0, paths=paths, pieces=[[word, 50] for word in range(20)])
    trial.padded["words"][:], trial.padded["nodes"][:, :4] = 0, [1, 0, 0, 0]
    # Each of 20 words meets a node of its own, which moves it by rate / 2.
    in_rounds(trial, single(range(20), range(20)), rate)
    assert trial.padded["words"][50, 0] == pytest.approx(moved, rel=1e-4)


def test_ids_outside_the_matrices_are_refused():
    trial = Trial(0, 4)
    for word, context in [(N_WORDS, 0), (-1, 0), (0, N_CONTEXTS), (0, -1)]:
        with pytest.raises(ValueError, match="inconsistent"):
            in_rounds(trial, [([word], context)], 0.1)
    with pytest.raises(ValueError, match="subwords"):
        Trial(0, 4, pieces=[[N_WORDS]])
