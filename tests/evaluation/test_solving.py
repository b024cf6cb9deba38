import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from syntactic_w2v.evaluation._scan import scan
from syntactic_w2v.evaluation.solving import Queries, by_question, nearest
from syntactic_w2v.evaluation.space import Space


@given(st.integers(1, 1100), st.integers(1, 3), st.integers(1, 6), st.integers(0, 99))
def test_the_best_rows_are_those_of_a_full_sort(n_words, n_parts, topn, seed):
    random = np.random.default_rng(seed)
    rows = random.integers(n_words, size=(5, 3))
    parts, scores = [], np.zeros((5, n_words))
    for _ in range(n_parts):
        matrix, weights = random.normal(size=(n_words, 7)), random.normal(size=(5, 3))
        parts.append(Queries.of_words(Space(range(n_words), matrix), rows, weights))
        unit = matrix / np.linalg.norm(matrix, axis=1, keepdims=True)
        scores += np.einsum("qk,qkd,wd->qw", weights, unit[rows], unit)
    found = nearest(parts, np.arange(n_words), by_question(rows), topn)
    for question, best in enumerate(found.tolist()):
        ranked = [row for row in np.argsort(-scores[question]).tolist() if row not in rows[question]]
        assert best == [*ranked, *[-1] * topn][:topn]


@pytest.mark.parametrize(
    ("terms", "bounds", "error"),
    [
        ([0, 1, 2], [0, 3], IndexError),
        ([0, -1, 1], [0, 3], IndexError),
        ([0, 1], [0, 3], ValueError),
        ([0, 1, 1], [0, 4], IndexError),
        ([0, 1, 1], [-1, 3], IndexError),
        ([0, 1, 1], [0], ValueError),
    ],
)
def test_the_native_scan_trusts_no_index(terms, bounds, error):
    best = np.zeros((1, 1), np.float32), np.zeros((1, 1), np.int64)
    barred = np.full(3, -1), np.array(bounds)
    with pytest.raises(error):
        scan(np.ones((2, 4), np.float32), np.arange(4), 0, np.array([terms]), None, 1, 0, *barred, *best)
