import numpy as np
import pytest
from scipy import sparse
from threadpoolctl import threadpool_limits

from syntactic_w2v import PPMI, SVD, Pairs
from syntactic_w2v.datasets import make_treebank
from syntactic_w2v.models.svd import solver


@pytest.fixture(scope="module")
def ppmi():
    return PPMI(make_treebank(1000), context="window")


def scattered(n_rows, n_columns):
    return sparse.random_array((n_rows, n_columns), density=0.02, format="csr", dtype=np.float32, rng=0)


MATRICES = {
    "tall and thin": lambda: scattered(900, 40),
    "short and wide": lambda: scattered(40, 900),
    "large": lambda: scattered(520, 610),
    "large, of rank 5": lambda: sparse.csr_array(np.kron(np.tri(5, dtype=np.float32), np.ones((101, 103)))),
    "large, with one singular value": lambda: sparse.eye_array(501, format="csr"),
}


@pytest.mark.parametrize("name", MATRICES)
def test_the_solver_agrees_with_lapack(name, monkeypatch):
    monkeypatch.setattr(solver, "_ENTRIES_A_TASK", 1)
    matrix = MATRICES[name]()
    left, values, right = solver.largest_triplets(matrix, 12, 1, 2, False)
    expected = np.linalg.svd(matrix.toarray().astype(float), compute_uv=False)[:12]
    np.testing.assert_allclose(values, expected[expected > 1e-8], rtol=1e-6)
    np.testing.assert_allclose(matrix @ right, left * values, atol=1e-4)
    np.testing.assert_allclose(matrix.T @ left, right * values, atol=1e-4)
    np.testing.assert_allclose(left.T @ left, np.eye(len(values)), atol=1e-6)


def test_threads_do_not_change_a_bit_and_seeds_change_only_rounding(monkeypatch):
    monkeypatch.setattr(solver, "_ENTRIES_A_TASK", 1)
    matrix = scattered(2500, 700)
    runs = []
    for seed, threads in (1, 1), (1, 3), (2, 1):
        with threadpool_limits(threads):
            runs.append(solver.largest_triplets(matrix, 10, seed, threads, False).left)
    assert runs[0].tobytes() == runs[1].tobytes() != runs[2].tobytes()
    np.testing.assert_allclose(runs[0], runs[2], atol=1e-3)


@pytest.mark.parametrize("weight", [0, 0.5, 1])
def test_vectors_are_singular_vectors_weighted_by_a_power_of_the_values(ppmi, weight):
    model = SVD.from_ppmi(ppmi, vector_size=8, eigenvalue_weight=weight)
    left, values, right = np.linalg.svd(ppmi.vectors.toarray().astype(float), full_matrices=False)
    expected = left[:, :8] * values[:8] ** (2 * weight) @ right[:8]
    np.testing.assert_allclose(model.singular_values, values[:8], rtol=1e-6)
    np.testing.assert_allclose(model.wv[ppmi.index_to_key] @ model.cv[ppmi.contexts].T, expected, atol=1e-3)
    np.testing.assert_allclose(np.linalg.norm(model.wv.vectors, axis=0), values[:8] ** weight, rtol=1e-5)


def test_the_constructor_factors_the_ppmi_of_its_options():
    options = {
        "context": "window",
        "window": 2,
        "shift": 1.5,
        "smoothing": 0.5,
        "token": "lemma",
        "min_count": 3,
    }
    corpus = make_treebank(300)
    direct, in_two = (
        SVD(corpus, vector_size=5, **options),
        SVD.from_ppmi(PPMI(corpus, **options), vector_size=5),
    )
    assert direct.settings == in_two.settings
    np.testing.assert_array_equal(direct.wv.vectors, in_two.wv.vectors)


def test_w_plus_c_adds_by_key(ppmi):
    model = SVD.from_ppmi(ppmi, vector_size=8)
    np.testing.assert_array_equal(model.combined_vectors()["king"], model.wv["king"] + model.cv["king"])


def test_dimensions_past_the_rank_are_zero():
    model = SVD(pairs=[("cat", "purr", 3), ("dog", "bark", 2), ("pup", "bark", 2)], vector_size=5)
    assert model.wv.vectors.shape == (3, 5)
    assert np.count_nonzero(model.singular_values) == 2
    assert not model.wv.vectors[:, 2:].any()
    assert model.wv.similarity("dog", "pup") == pytest.approx(1)


def test_a_word_whose_vector_would_be_zero_is_dropped_and_reported():
    # "thing" has no context that it favours, and "ant" lies outside the one dimension that is kept.
    pairs = [(word, context, 1) for word in ("cat", "lion", "lynx") for context in ("purr", "claw", "hunt")]
    pairs += [("ant", "dig", 9)] + [("thing", context, 1) for context in ("purr", "claw", "hunt")]
    model = SVD(pairs=[*pairs, ("thing", "dig", 3)], vector_size=1, smoothing=1)
    assert set(model.wv.index_to_key) == {"cat", "lion", "lynx"}
    assert set(model.dropped_words) == {"ant", "thing"}


def test_nothing_positive_is_an_error():
    with pytest.raises(ValueError, match="Lower shift"):
        SVD(pairs=Pairs.from_arrays([0, 1], [0, 1]), shift=5)
