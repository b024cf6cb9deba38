"""What a word's spelling suggests of its vector."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse

from ...native._codes import Codes
from ...native.arithmetic import one_blas_thread
from ...tasks import in_threads

_LENGTHS = (3, 4, 5)
_LONGEST_WORD = 50  # Anything longer is an address or a formula, and gives only its beginning.
_PRIOR = 3  # Words of zeros in each mean, so that an n-gram which few words share says little.

_FITTED_LENGTHS = (3, 4, 5, 6)
_NOISE = 0.1  # The variance of a frequent word's vector about its n-grams' sum, where an n-gram's own is 1.
_RARE = 100  # The count at which that variance is doubled.
_STEPS = 15
_COLUMNS_AT_ONCE = 25


def spelled_alike(words: Sequence[str], vectors: np.ndarray, workers: int) -> np.ndarray:
    """For each word, the sum over its character n-grams of the mean vector of the other words with that n-gram."""
    has = _shared_ngrams(words, _LENGTHS)
    weighted = has @ sparse.diags_array(1 / (has.sum(axis=0) - 1 + _PRIOR))
    own_share = weighted.sum(axis=1)[:, None]
    return _by_columns(lambda some: weighted @ (has.T @ some) - own_share * some, vectors, workers)


def from_subwords(words: Sequence[str], vectors: np.ndarray, counts: np.ndarray, workers: int) -> np.ndarray:
    """Each word as the scaled sum of its character n-grams' vectors, which are fitted to the words' `vectors`.

    fastText learns such n-grams in every step of training. This ridge regression learns them afterwards, in time that
    follows the vocabulary and not the corpus. A word that shares no n-gram gets zeros.
    """
    has = _shared_ngrams(words, _FITTED_LENGTHS)
    has = sparse.diags_array(1 / np.sqrt(np.maximum(has.sum(axis=1), 1))) @ has
    precision = (1 / (_NOISE * (1 + _RARE / counts))).astype(np.float32)
    weighted = (has.T @ sparse.diags_array(precision)).tocsr()
    diagonal = 1 + weighted.multiply(has.T).sum(axis=1)[:, None]

    def fitted(some: np.ndarray) -> np.ndarray:
        """Conjugate gradients on (I + H'PH) G = H'PV. SciPy's take one column at a time, which is much slower."""
        residual = weighted @ some
        ngrams, direction, before = np.zeros_like(residual), np.zeros_like(residual), 1.0
        for _ in range(_STEPS):
            scaled = residual / diagonal
            if not (size := np.vdot(residual, scaled)):
                break
            direction, before = scaled + size / before * direction, size
            image = direction + weighted @ (has @ direction)
            step = size / np.vdot(direction, image)
            ngrams += step * direction
            residual -= step * image
        return has @ ngrams

    with one_blas_thread():
        return _by_columns(fitted, vectors, workers)


def _by_columns(work: Callable[[np.ndarray], np.ndarray], vectors: np.ndarray, workers: int) -> np.ndarray:
    parts = np.hsplit(vectors, range(_COLUMNS_AT_ONCE, vectors.shape[1], _COLUMNS_AT_ONCE))
    return np.hstack(list(in_threads(work, parts, workers)))


def _shared_ngrams(words: Sequence[str], lengths: Sequence[int]) -> sparse.csr_array:
    """Words by the n-grams that several of them have, which include marks for the two ends, as fastText's do."""
    marked = [f"<{word}>"[:_LONGEST_WORD] for word in words]
    letters = np.frombuffer("".join(marked).encode("utf-32-le", "surrogatepass"), "<u4")
    rows = np.repeat(np.arange(len(words)), list(map(len, marked)))
    starts, ngrams, parts = np.arange(len(letters)), letters, []
    # An n-gram is numbered by the number of its first n - 1 letters, together with its last letter.
    for n in range(2, max(lengths) + 1):
        fits = np.append(rows, -1).take(starts + n - 1) == rows[starts]
        starts, numbering = starts[fits], Codes()
        ngrams = numbering.add(ngrams[fits].astype(np.int64) << 32 | letters[starts + n - 1])
        if n in lengths:
            has = sparse.csr_array(
                (np.ones(len(starts), bool), (rows[starts], ngrams)), (len(words), len(numbering))
            )
            parts.append(has[:, np.bincount(has.indices) > 1])
    return sparse.hstack(parts, "csr", np.float32)
