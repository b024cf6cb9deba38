"""A correction for words that are close to many others, after the CSLS of Conneau et al. (2018).

A cosine of 0.6 is ordinary between two villages, and rare between two abstract nouns. CSLS subtracts each word's
closeness to its neighbours at every comparison. One more dimension does nearly the same within an ordinary cosine.
"""

import numpy as np

from ...native.arithmetic import one_blas_thread
from ...tasks import in_threads
from ._largest import keep_largest

_NEIGHBOURS = 20
# Neighbours are among the most frequent words, so that time grows only as the vocabulary.
_CANDIDATES = 30_000
_BLOCK = 512  # The cosines of so many words with so many others stay in the cache.
_CROWDED = 0.98  # The quantile of crowding from which a word gets nothing.
_STRENGTH = 0.5
_LARGEST_SHARE = 0.5


def with_isolation(unit: np.ndarray, workers: int) -> np.ndarray:
    """Unit rows with one more column, which takes more of a row's length the further off its neighbours are.

    Two words that each give it a share t of their squared length go from a cosine of c to c + t (1 - c).
    """
    closeness = crowding(unit, workers)
    share = np.clip(_STRENGTH * (np.quantile(closeness, _CROWDED) - closeness), 0, _LARGEST_SHARE)[:, None]
    return np.hstack([np.sqrt(1 - share) * unit, np.sqrt(share)], dtype=np.float32)


def crowding(unit: np.ndarray, workers: int) -> np.ndarray:
    """Each row's mean cosine to its nearest others."""
    unit = unit.astype(np.float32, copy=False)
    candidates = unit[:_CANDIDATES]
    count = min(_NEIGHBOURS, len(candidates) - 1)
    if not count:
        return np.zeros(len(unit), np.float32)

    def of_block(start: int) -> np.ndarray:
        rows = unit[start : start + _BLOCK]
        nearest = np.full((len(rows), count), -1, np.float32)
        for first in range(0, len(candidates), _BLOCK):
            cosines = rows @ candidates[first : first + _BLOCK].T
            if first == start:
                np.fill_diagonal(cosines, -1)
            keep_largest(nearest, cosines)
        return nearest.mean(axis=1)

    with one_blas_thread():
        return np.concatenate(list(in_threads(of_block, range(0, len(unit), _BLOCK), workers)))
