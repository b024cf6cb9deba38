"""SciPy's solvers on a sparse matrix, threaded, interruptible, and with the same bits on any number of threads."""

from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, svds

from ...native.arithmetic import one_blas_thread
from ...native.threads import Threads, start_threads
from ...progress import progress_bar
from ...tasks import result_of
from ..ppmi import row_runs

_DENSE_SIDE = 500
_DENSE_AT_ONCE = 1 << 20
_ENTRIES_A_TASK = 1 << 20
_TOLERANCE = 1e-3  # SciPy squares it.
_NEGLIGIBLE = 1e-6


class Triplets(NamedTuple):
    """Singular values, largest first, with their vectors as columns."""

    left: NDArray[np.float64]
    values: NDArray[np.float64]
    right: NDArray[np.float64]


def largest_triplets(matrix: csr_array, k: int, seed: int, workers: int, progress: bool | None) -> Triplets:
    """The `k` largest triplets, or fewer if the rank is less. Each left vector's largest element is positive."""
    # The solver has a thread of its own, since PROPACK cannot pass a KeyboardInterrupt on from its callbacks.
    with (
        one_blas_thread(),
        progress_bar("SVD", None, "products", progress) as bar,
        start_threads(workers) as multipliers,
        start_threads(1) as solver,
    ):
        if min(matrix.shape) <= max(_DENSE_SIDE, 2 * k):
            solving = solver.pool.submit(_by_gram_matrix, matrix, k, solver)
        else:
            solving = solver.pool.submit(_by_lanczos, _operator(matrix, solver, multipliers, bar), k, seed)
        left, values, right = result_of(solving)
    order = np.argsort(-values, kind="stable")[: np.count_nonzero(values > _NEGLIGIBLE * values.max())]
    signs = np.where(left.max(axis=0) < -left.min(axis=0), -1, 1)[order]
    return Triplets(left[:, order] * signs, values[order], right[:, order] * signs)


def _by_lanczos(operator: LinearOperator, k: int, seed: int) -> Triplets:
    # PROPACK is the faster, but fails or loses orthogonality on a matrix with few distinct singular values.
    with suppress(np.linalg.LinAlgError):
        left, values, right = svds(
            operator, k, tol=_TOLERANCE, maxiter=6 * k + 400, solver="propack", rng=seed
        )
        if np.allclose(right @ right.T, np.eye(k), atol=1e-5):
            return Triplets(left, values, right.T)
    left, values, right = svds(operator, k, tol=_TOLERANCE, solver="arpack", rng=seed)
    return Triplets(left, values, right.T)


def _operator(matrix: csr_array, solver: Threads, multipliers: Threads, bar: Any) -> LinearOperator:
    """The matrix in bands of rows, whose cuts, and so the order of every sum, do not depend on the threads."""
    runs = row_runs(matrix, max(_ENTRIES_A_TASK, 8 * matrix.shape[1]))
    bands = [matrix[run].astype(np.float64) for run in runs]

    def each_band(product: Callable[[csr_array, slice], np.ndarray]) -> Any:
        _check(solver)
        bar.update()
        return (map if len(bands) == 1 else multipliers.pool.map)(product, bands, runs)

    def forward(x: np.ndarray) -> np.ndarray:
        return np.concatenate([*each_band(lambda band, _: band @ x)])

    def backward(x: np.ndarray) -> np.ndarray:
        return np.asarray(sum(each_band(lambda band, run: band.T @ x[run])))

    return LinearOperator(matrix.shape, forward, backward, forward, np.float64, backward)


def _by_gram_matrix(matrix: csr_array, k: int, solver: Threads) -> Triplets:
    """For a matrix with one short side, as when the contexts are tags."""
    if matrix.shape[0] < matrix.shape[1]:
        return Triplets(*_by_gram_matrix(matrix.T.tocsr(), k, solver)[::-1])
    n_rows, n_columns = matrix.shape
    gram, step = np.zeros((n_columns, n_columns)), _DENSE_AT_ONCE // n_columns + 1
    for start in range(0, n_rows, step):
        _check(solver)
        band = matrix[start : start + step].toarray().astype(np.float64)
        gram += band.T @ band
    right = np.linalg.eigh(gram).eigenvectors[:, -k:]
    left = matrix @ right
    values = np.linalg.norm(left, axis=0)
    return Triplets(left / np.where(values > 0, values, 1), values, right)


def _check(solver: Threads) -> None:
    if solver.stop[0]:
        raise CancelledError
