import numpy as np
from numpy.typing import NDArray

CELL: np.dtype

def packed(
    rows: NDArray[np.int32],
    columns: NDArray[np.int32],
    values: NDArray[np.float64] | None,
    n_rows: int,
    n_columns: int,
) -> np.ndarray:
    """A cell for each row and column, whose value is 1 if there are no `values`."""

def column_bits(n_columns: int) -> int:
    """How many of a key's low bits hold the column."""

def summed(given: np.ndarray) -> np.ndarray:
    """The cells sorted, with those of one key added in the order given. The result overwrites them."""

def unpacked(
    cells: np.ndarray, first_row: int, n_rows: int, n_columns: int
) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.float64]]:
    """The length of each of these rows, and the cells' columns and values."""
