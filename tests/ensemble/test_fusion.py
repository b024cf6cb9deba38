import tracemalloc

import numpy as np
import pytest
from gensim.models import KeyedVectors
from threadpoolctl import threadpool_limits

from syntactic_w2v.ensemble import Ensemble, fuse
from syntactic_w2v.ensemble.fusion import concatenate
from syntactic_w2v.native import arithmetic
from tests.evaluation.models import as_sparse, keyed, planted, unit, without

ONE, TWO = planted({"a": 1}, others=60, seed=1), planted({"a": 1}, others=60, size=9, seed=2)
MODELS = {"one": ONE, "two": TWO}


def test_a_cosine_is_the_weighted_mean_of_the_models_cosines():
    fused = fuse(MODELS, {"one": 3, "two": 1}, center=False)
    expected = 0.75 * ONE.similarity("a_x0", "other5") + 0.25 * TWO.similarity("a_x0", "other5")
    assert type(fused) is KeyedVectors
    assert fused.vector_size == 16 + 9
    assert fused.similarity("a_x0", "other5") == pytest.approx(expected, abs=1e-6)


def test_centring_subtracts_the_mean_direction_and_leaves_the_model_alone():
    before = ONE.vectors.copy()
    centred = unit(ONE, "a_x0") - ONE.get_normed_vectors().mean(axis=0)
    np.testing.assert_allclose(fuse({"one": ONE})["a_x0"], centred / np.linalg.norm(centred), atol=1e-6)
    np.testing.assert_array_equal(ONE.vectors, before)


def test_reduction_is_the_truncated_svd():
    u, s, _ = np.linalg.svd(fuse(MODELS).vectors.astype(float), full_matrices=False)
    np.testing.assert_allclose(np.abs(fuse(MODELS, vector_size=5).vectors), np.abs(u * s)[:, :5], atol=1e-4)


def test_reduction_gives_the_same_bits_on_any_number_of_threads():
    models = {name: planted({}, others=600, size=150, seed=seed) for seed, name in enumerate("ab")}
    with threadpool_limits(1):
        one = fuse(models, vector_size=100)
    with threadpool_limits(2):
        np.testing.assert_array_equal(fuse(models, vector_size=100).vectors, one.vectors)


def test_reduction_holds_only_a_few_square_matrices_at_once(monkeypatch):
    monkeypatch.setattr(arithmetic, "_BLOCK_ROWS", 2)
    matrix = np.eye(40, 400, dtype=np.float32)  # Wide enough to dwarf what finding the BLAS libraries takes.
    tracemalloc.start()
    concatenate([(matrix, 1)], np.arange(40), 5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6 * np.zeros((400, 400)).nbytes


def test_vocabularies_are_merged_with_frequent_words_first():
    models = {
        "forms": keyed({"the": [1, 0], "cats": [0, 1], "cat": [1, 1]}),
        "lemmas": keyed({"the": [1, 2], "be": [2, 1], "cat": [3, 0]}),
    }
    union = fuse(models, center=False)
    assert union.index_to_key == ["the", "cats", "be", "cat"]
    np.testing.assert_allclose(union["cats"][:2], [0, 0.5**0.5])
    assert fuse(models, vocabulary="intersection").index_to_key == ["the", "cat"]
    assert fuse(models, {"forms": 1, "lemmas": 0}).vectors.shape == (3, 2)


def first(vectors, n):
    return keyed({word: vectors[word] for word in vectors.index_to_key[:n]})


def cosines(vectors, words):
    rows = np.array([unit(vectors, word) for word in words])
    return rows @ rows.T


@pytest.mark.parametrize("center", [False, True])
def test_a_copy_of_the_first_words_changes_nothing(center):
    copy = first(ONE, 25)
    copy.vectors = copy.vectors @ np.linalg.qr(np.random.default_rng(0).normal(size=(16, 16)))[0]
    fused, alone = fuse({"all": ONE, "copy": copy}, center=center), fuse({"all": ONE}, center=center)
    np.testing.assert_allclose(cosines(fused, ONE.index_to_key), cosines(alone, ONE.index_to_key), atol=1e-5)
    ensemble = Ensemble({"all": ONE, "copy": copy}, center=center)
    word = ONE.index_to_key[0]
    assert dict(ensemble.most_similar(word)) == pytest.approx(dict(alone.most_similar(word)), abs=1e-5)


def test_a_missing_vector_comes_from_the_model_that_predicts_it_best():
    large, unrelated = planted({}, others=600), planted({}, others=600, seed=5)
    fused = fuse({"part": first(large, 500), "unrelated": unrelated, "all": large}, center=False)
    np.testing.assert_allclose(fused.vectors[:, :16], fused.vectors[:, 32:], atol=2e-3)


def test_models_that_share_few_words_or_none_keep_their_own_cosines():
    words = ONE.index_to_key
    for n_shared in (0, 2):
        other = keyed({word: TWO[word] for word in words[:n_shared]} | {"x": TWO["other1"]})
        other.vectors = np.pad(other.vectors, ((0, 0), (0, 7)))
        fused = fuse({"one": ONE, "other": other}, center=False)
        np.testing.assert_allclose(cosines(fused, words[2:]), cosines(ONE, words[2:]), atol=0.1)


def test_a_cased_model_and_a_lower_cased_one_share_their_words():
    cased = keyed({"Paris": [1, 0], "Apple": [0, 1], "apple": [-1, 0], "pad": [0, 0]})
    models = {"cased": cased, "lower": keyed({"paris": [0, 1], "apple": [1, 0]})}
    fused = fuse(models, center=False, vocabulary="intersection")
    assert {word: (fused[word] * 2**0.5).round().tolist() for word in fused.index_to_key} == {
        "Paris": [1, 0, 0, 1],
        "paris": [1, 0, 0, 1],
        "Apple": [0, 1, 1, 0],
        "apple": [-1, 0, 1, 0],
    }
    assert fuse(models, vocabulary="intersection", case_insensitive=False).index_to_key == ["apple"]
    assert "pad" not in fuse(models)


def test_counts_are_the_models_own(tmp_path):
    one, two = keyed({"a": [1, 0], "b": [0, 1]}), keyed({"b": [1, 1], "c": [1, 0]})
    assert "count" not in fuse({"one": one, "two": two}).expandos
    one.expandos["count"], two.expandos["count"] = np.array([90, 7]), np.array([8, 5])
    Ensemble({"one": one, "two": two}).save(tmp_path / "ensemble.npz")
    for fused in fuse({"one": one, "two": two}), Ensemble.load(tmp_path / "ensemble.npz").fuse():
        assert [fused.get_vecattr(word, "count") for word in "abc"] == [90, 8, 5]
    two.expandos["count"] = np.array([2, 1])  # As gensim's reader makes them up.
    assert fuse({"one": one, "two": two}).expandos["count"].tolist() == [90, 7, 0]


def test_gensim_saves_and_extends_the_result(tmp_path):
    fused = fuse({"one": without(ONE, "other3"), "two": TWO}, vector_size=4)
    fused.save_word2vec_format(str(tmp_path / "fused.bin"), binary=True)
    loaded = KeyedVectors.load_word2vec_format(str(tmp_path / "fused.bin"), binary=True)
    assert loaded.most_similar("other3") == fused.most_similar("other3")
    fused.add_vectors(["copy"], [fused["other3"]])
    fused.fill_norms(force=True)
    assert fused.most_similar("other3")[0][0] == "copy"


@pytest.mark.parametrize(
    ("models", "options", "error", "message"),
    [
        ({}, {}, ValueError, "no models"),
        ([ONE, TWO], {}, TypeError, "map names to vectors"),
        ({"ppmi": as_sparse(ONE)}, {}, TypeError, "'ppmi' are sparse"),
        (MODELS, {"weights": {"one": 1}}, TypeError, "weight of 'two'"),
        (MODELS, {"weights": {"one": 1, "too": 1}}, ValueError, "Did you mean 'two'"),
        (MODELS, {"weights": {"one": 1, "two": -1}}, ValueError, "weight of 'two'"),
        (MODELS, {"weights": {"one": 0, "two": 0}}, ValueError, "above zero"),
        (MODELS, {"vector_size": 26}, ValueError, "from 1 to 25"),
        ({"one": ONE, "x": keyed({"x": [1]})}, {"vocabulary": "intersection"}, ValueError, "is empty"),
    ],
)
def test_bad_arguments(models, options, error, message):
    with pytest.raises(error, match=message):
        fuse(models, **options)
