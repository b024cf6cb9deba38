import numpy as np
import pytest

from syntactic_w2v.native import arithmetic
from syntactic_w2v.native.arithmetic import map_blocks
from syntactic_w2v.native.rows import Rows


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(arithmetic, "_BLOCK_ROWS", 3)


@pytest.mark.parametrize("workers", [1, 2, 16])
@pytest.mark.parametrize("n_rows", [0, 2, 3, 200])
def test_the_blocks_are_the_same_and_in_order_on_any_number_of_workers(n_rows, workers):
    rows = list(range(n_rows))
    assert list(map_blocks(rows.__getitem__, n_rows, workers)) == [rows[at : at + 3] for at in rows[::3]]


def test_rows_keep_their_values_in_both_layouts():
    matrix = np.arange(20 * 5.0).reshape(20, 5)
    rows = Rows(matrix, workers=2)
    for _ in range(2):
        assert np.array_equal(rows.padded, np.pad(matrix, [(0, 0), (0, 11)]))
        rows.pack()
        assert np.array_equal(rows.packed, matrix)
        rows.pad()
