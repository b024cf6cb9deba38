"""Every SIMD variant of CBOW, hierarchical softmax and subwords, against the NumPy reference."""

import numpy as np
import pytest

from syntactic_w2v.models.word2vec._huffman import huffman_paths
from syntactic_w2v.models.word2vec.cpu._rounds import Blocks, Rounds, Workspace
from tests.models.word2vec import reference
from tests.models.word2vec.trial import N_CONTEXTS, N_WORDS, Trial, single

FURTHEST = 1.0
# Fibonacci weights give paths of up to 39 steps, which take several batches.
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


@pytest.mark.parametrize("size", [1, 24, 100])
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


@pytest.mark.parametrize(("rate", "moved"), [(0.001, 8 * 0.0005), (1.0, FURTHEST), (6.0, 3.0)])
def test_the_blocks_of_a_round_together_move_a_row_only_so_far(variant, rate, moved):
    trial = Trial(variant, 4, negative=0, paths=huffman_paths(np.ones(2)))
    trial.padded["words"][:], trial.padded["words"][1, 0], trial.padded["nodes"][:] = 0, 1, 0
    # The last bag of each of eight blocks moves the root by rate / 2, and the others by nothing.
    in_rounds(trial, 8 * single([0] * 63 + [1], [0] * 64), rate, width=8)
    assert abs(trial.padded["nodes"][0, 0]) == pytest.approx(moved, rel=1e-4)


def test_ids_outside_the_matrices_are_refused():
    trial = Trial(0, 4)
    for word, context in [(N_WORDS, 0), (-1, 0), (0, N_CONTEXTS), (0, -1)]:
        with pytest.raises(ValueError, match="inconsistent"):
            in_rounds(trial, [([word], context)], 0.1)
    with pytest.raises(ValueError, match="subwords"):
        Trial(0, 4, pieces=[[N_WORDS]])
