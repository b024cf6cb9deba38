from math import log

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st

from syntactic_w2v import PPMI, Pairs, evaluate_analogies
from syntactic_w2v.datasets import make_treebank
from syntactic_w2v.models import ppmi

#         purr  bark | all
#   cat     12     1 |  13
#   dog      4     8 |  12
#   all     16     9 |  25
TINY = [("cat", "purr", 12), ("cat", "bark", 1), ("dog", "purr", 4), ("dog", "bark", 8)]


@pytest.fixture(scope="module")
def model():
    return PPMI(make_treebank(1000), context="window")


@pytest.fixture(scope="module")
def dense(model):
    vectors = KeyedVectors(len(model.contexts))
    vectors.add_vectors(model.index_to_key, model.vectors.toarray())
    return vectors


@pytest.mark.parametrize(
    ("options", "cat_purr", "dog_bark"),
    [
        ({"smoothing": 1}, log(12 * 25 / (13 * 16)), log(8 * 25 / (12 * 9))),
        ({"smoothing": 1, "shift": 1.5}, 0, log(8 * 25 / (12 * 9) / 1.5)),
        ({"smoothing": 0.5}, log((12 / 13) / (4 / 7)), log((8 / 12) / (3 / 7))),
    ],
)
def test_a_tiny_matrix_by_hand(options, cat_purr, dog_bark):
    model = PPMI(pairs=TINY, **options)
    assert (model.index_to_key, model.contexts) == (["cat", "dog"], ["purr", "bark"])
    np.testing.assert_allclose(model.vectors.toarray(), [[cat_purr, 0], [0, dog_bark]], rtol=1e-6)
    assert model.vectors.nnz == 1 + (cat_purr > 0)


@given(seed=st.integers(0, 1000), shift=st.floats(1, 3), smoothing=st.floats(0, 1), run=st.integers(1, 50))
def test_any_counts_follow_the_formula_however_the_rows_are_cut(seed, shift, smoothing, run):
    random = np.random.default_rng(seed)
    pairs = Pairs.from_arrays(*random.integers(0, 9, (2, 40)), random.random(40) * 9 + 0.1)
    counts = pairs.counts().toarray()
    noise = counts.sum(axis=0) ** smoothing / (counts.sum(axis=0) ** smoothing).sum()
    expected = np.log(np.maximum(counts / counts.sum(axis=1, keepdims=True) / noise / shift, 1))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ppmi, "_ENTRIES_AT_ONCE", run)
        found = PPMI(pairs=pairs, shift=shift, smoothing=smoothing).vectors
    np.testing.assert_allclose(found.toarray(), expected, atol=1e-6)


def test_independent_counts_give_exact_zeros():
    pairs = [(f"w{a}", f"c{b}", a * b / 7) for a in range(1, 9) for b in range(1, 12)]
    model = PPMI(pairs=pairs, smoothing=1)
    assert model.vectors.nnz == 0
    assert model.similarity("w1", "w2") == 0
    assert model.top_contexts("w1") == []
    assert [score for _, score in model.most_similar("w1", topn=2)] == [0, 0]


def test_top_contexts_go_by_association_and_not_by_count():
    pairs = [
        ("tea", "the", 10),
        ("tea", "green", 3),
        ("tea", "hot", 4),
        ("sun", "the", 60),
        ("sun", "hot", 4),
    ]
    found = PPMI(pairs=pairs, smoothing=1).top_contexts("tea")
    assert found == [("green", pytest.approx(log(81 / 17))), ("hot", pytest.approx(log(81 / 34)))]


@pytest.mark.parametrize("query", [("pilot", None), (["king", "paris"], ["queen"]), (["king", "plane"], [])])
def test_queries_equal_gensims_on_the_dense_matrix(model, dense, query):
    found, expected = (dict(vectors.most_similar(*query, topn=7)) for vectors in (model.wv, dense))
    assert list(found) == list(expected)
    assert found == pytest.approx(expected, rel=1e-4)


def test_cosmul_multiplies_the_cosines_as_they_are(model, dense):
    king, paris, queen = (dense.most_similar(word, topn=None) for word in ("king", "paris", "queen"))
    scores = dict(zip(dense.index_to_key, king * paris / (queen + 0.01), strict=True))
    best = sorted(scores.keys() - {"king", "paris", "queen"}, key=scores.get, reverse=True)[:5]
    found = model.most_similar_cosmul(["king", "paris"], ["queen"], topn=5)
    assert found == [(word, pytest.approx(scores[word], rel=1e-4)) for word in best]


def test_similarity_is_the_cosine(model, dense):
    assert model.similarity("king", "queen") == pytest.approx(dense.similarity("king", "queen"), rel=1e-5)


def test_the_scorers_take_it_while_sparse(model, dense):
    found, expected = evaluate_analogies(model), evaluate_analogies(dense)
    assert (found.correct, found.answerable) == (expected.correct, expected.answerable)
    assert found.answerable > 0


def test_bad_queries_say_why(model):
    assert "pilot" in model
    assert "zyzzyva" not in model
    with pytest.raises(KeyError, match=r"zyzzyva.*absent or below min_count"):
        model.most_similar("zyzzyva")
    with pytest.raises(ValueError, match="at least one word"):
        model.most_similar()
    with pytest.raises(TypeError, match="without weights"):
        model.most_similar([("pilot", 2.0)])
