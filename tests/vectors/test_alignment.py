import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import orthogonal_procrustes

from syntactic_w2v import align
from tests.vectors.samples import keyed

WORDS = [f"w{number}" for number in range(30)]


@given(st.integers(1, 6), st.integers(0, 3), st.integers(0, 99))
def test_a_rotation_is_undone_whatever_the_order_and_sizes(size, extra, seed):
    random = np.random.default_rng(seed)
    rows, order = random.normal(size=(30, size)), random.permutation(30)
    turned = rows @ np.linalg.qr(random.normal(size=(size + extra, size)))[0].T
    small, large = keyed(WORDS[:20], rows[:20]), keyed([WORDS[row] for row in order], turned[order])
    assert np.allclose(align(large, small)[WORDS], rows, atol=1e-4)
    assert np.allclose(align(small, large).vectors, turned[:20], atol=1e-4)


def test_the_rotation_is_scipys_on_the_anchors_unit_vectors():
    first, second = (keyed(WORDS, rows) for rows in np.random.default_rng(0).normal(size=(2, 30, 4)))
    first.set_vecattr("w0", "count", 7)
    before = first.vectors.copy()
    rotation, _ = orthogonal_procrustes(first.get_normed_vectors()[:10], second.get_normed_vectors()[:10])
    aligned = align(first, second, words={*WORDS[:10], "unknown"})
    assert np.allclose(aligned.vectors, before @ rotation, atol=1e-5)
    assert aligned.get_vecattr("w0", "count") == 7
    assert np.array_equal(first.vectors, before)


def test_two_languages_need_a_dictionary():
    english, german = (
        keyed(["sun", "moon", "sky"], [[1, 0], [0, 1], [2, 1]]),
        keyed(["Mond", "Sonne"], np.eye(2)),
    )
    assert np.allclose(align(english, german, words={"sun": "Sonne", "moon": "Mond"})["sky"], [1, 2])
    with pytest.warns(UserWarning, match="1 anchors cannot fix 2 dimensions"):
        align(english, german, words={"sun": "Sonne"})
    with pytest.raises(ValueError, match="For two languages"):
        align(english, german)
    with pytest.raises(ValueError, match="'sun' holds NaN"):
        align(english, keyed(["sun", "sky"], [[np.nan, 0], [1, 1]]))
