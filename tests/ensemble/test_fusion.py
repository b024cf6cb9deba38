import numpy as np
import pytest
from gensim.models import KeyedVectors
from threadpoolctl import threadpool_limits

from syntactic_w2v.ensemble import fuse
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


def test_vocabularies_are_merged_with_frequent_words_first():
    models = {
        "forms": keyed({"the": [1, 0], "cats": [0, 1], "cat": [1, 1]}),
        "lemmas": keyed({"the": [1, 2], "be": [2, 1], "cat": [3, 0]}),
    }
    union = fuse(models, center=False)
    assert union.index_to_key == ["the", "cats", "be", "cat"]
    np.testing.assert_allclose(union["cats"], [0, 0.5**0.5, 0, 0])
    assert fuse(models, vocabulary="intersection").index_to_key == ["the", "cat"]
    assert fuse(models, {"forms": 1, "lemmas": 0}).vectors.shape == (3, 2)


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
