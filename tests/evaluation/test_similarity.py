import json

import numpy as np
import pytest
from gensim.test.utils import datapath

from syntactic_w2v import evaluate_similarity
from syntactic_w2v.evaluation import load_similarity, similarity_coverage
from tests.evaluation.models import as_sparse, keyed

COMPASS = keyed({"e": [2, 0], "ne": [1, 1], "n": [0, 3], "nw": [-1, 1], "w": [-1, 0]})


@pytest.mark.parametrize("options", [{}, {"restrict_vocab": 300}, {"case_insensitive": False}])
def test_correlations_equal_gensims(options):
    random = np.random.default_rng(0)
    words = sorted({word.lower() for pair in load_similarity("wordsim353") for word in pair[:2]})
    vectors = keyed({word: random.normal(size=8) for word in words[20:]})
    pearson, spearman, unknown = vectors.evaluate_word_pairs(datapath("wordsim353.tsv"), **options)
    for model in (vectors, as_sparse(vectors)):
        result = evaluate_similarity(model, "wordsim353", **options)
        assert (result.pearson, result.spearman) == pytest.approx((pearson[0], spearman[0]), abs=1e-5)
        assert result.coverage == pytest.approx(1 - unknown / 100)
    assert similarity_coverage(words[20:], "wordsim353", **options).answerable == result.answerable


def test_spearman_by_hand():
    triples = [("e", "ne", 9), ("e", "n", 2), ("e", "nw", 3), ("e", "w", 1), ("e", "south", 5)]
    result = evaluate_similarity(COMPASS, triples)
    assert result.spearman == pytest.approx(1 - 6 * 2 / (4 * 15))
    assert result.interval == pytest.approx(
        np.tanh(np.arctanh(0.8) + np.array([-1.96, 1.96]) * 1.32**0.5), abs=1e-4
    )
    assert [pair.cosine for pair in result.pairs] == pytest.approx([0.5**0.5, 0, -(0.5**0.5), -1, None])
    assert result.to_pandas().loc[0, "coverage"] == 0.8
    assert result.pairs_to_pandas()["cosine"].count() == 4


@pytest.mark.parametrize(
    "triples",
    [[("x", "y", 1)], [("e", "n", 1), ("e", "w", 2)], [("e", "n", 1), ("e", "w", 1), ("e", "ne", 1)]],
)
def test_an_undefined_correlation_is_none(triples):
    figures = json.loads(json.dumps(evaluate_similarity(COMPASS, triples).to_dict(), allow_nan=False))
    assert figures["spearman"] is figures["pearson"] is figures["low"] is None


def test_a_score_must_be_a_finite_number():
    with pytest.raises(ValueError, match="The score of 'e' and 'n'"):
        evaluate_similarity(COMPASS, [("e", "n", float("nan"))])
