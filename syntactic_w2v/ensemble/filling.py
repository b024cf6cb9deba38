"""A word's vector in a model that lacks it, predicted from the models that have it.

Left as zeros, it would be unlike every word that the model has, and the vocabulary would fall into parts by which
models know a word.
"""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from ..native.arithmetic import blocks, map_blocks, one_blas_thread


def fill_missing(matrices: Sequence[np.ndarray], known: np.ndarray, workers: int = 1) -> None:
    """Replace, in place, the rows that are not `known` by predictions of unit length.

    Each other matrix that has the word predicts it by a linear map, and counts inversely to that map's error on
    the words that the two share. A row stays zero if no such matrix shares a word.

    Args:
        matrices: Each has a row for each word, of unit length where it is known.
        known: Words by matrices.
    """
    with one_blas_thread():
        for target, has in zip(matrices, known.T, strict=True):
            for source, source_has in zip(matrices, known.T, strict=True):
                wanted, shared = np.flatnonzero(source_has & ~has), np.flatnonzero(source_has & has)
                if len(wanted) and len(shared):
                    mapping, error = _linear_map(source, target, shared, workers)
                    for rows in _blocks(wanted):
                        target[rows] += source[rows] @ mapping / error
            for rows in _blocks(np.flatnonzero(~has)):
                lengths = np.linalg.norm(target[rows], axis=1, keepdims=True)
                target[rows] /= np.where(lengths > 0, lengths, 1)


def _linear_map(
    source: np.ndarray, target: np.ndarray, shared: np.ndarray, workers: int
) -> tuple[np.ndarray, float]:
    """The map from `source` to `target` on the `shared` rows, and its mean squared error.

    It is a ridge regression that shrinks towards the best rotation, and not towards zero. So the directions that
    a few shared words leave open keep the source's cosines, and a model maps onto its own copy exactly.
    """

    def products(block: slice) -> np.ndarray:
        rows = source[shared[block]].astype(np.float64)
        return np.hstack([rows.T @ rows, rows.T @ target[shared[block]]])

    gram, cross = np.hsplit(reduce(np.add, map_blocks(products, len(shared), workers)), [source.shape[1]])
    left, _, right = np.linalg.svd(cross, full_matrices=False)
    mapping = np.linalg.solve(gram + np.eye(len(gram)), cross + left @ right)
    squared_errors = len(shared) - np.sum(mapping * (2 * cross - gram @ mapping))
    # One wholly missed word is added, so that a map which fits a handful of words is not taken for exact.
    return mapping, float(squared_errors + 1) / len(shared)


def _blocks(rows: np.ndarray) -> list[np.ndarray]:
    return [rows[block] for block in blocks(len(rows))]
