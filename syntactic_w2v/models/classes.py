"""Word classes from vectors, as word2vec's `-classes` makes them."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

_ROUNDS = 10
_SCORES_AT_ONCE = 1 << 22


def word_classes(vectors: NDArray[np.float32], n_classes: int) -> NDArray[np.intp]:
    """K-means by cosine, for ten rounds, from word i in class i mod `n_classes`."""
    words = np.arange(len(vectors))
    n_classes = min(n_classes, len(words))
    classes, step = words % n_classes, max(1, _SCORES_AT_ONCE // n_classes)
    for _ in range(_ROUNDS):
        members = csr_array(
            (np.ones(len(words), np.float32), (classes, words)), shape=(n_classes, len(words))
        )
        sums = members @ vectors
        lengths = np.linalg.norm(sums, axis=1)
        alive = np.flatnonzero(lengths)  # A class that loses all its words stays empty.
        centres = sums[alive] / lengths[alive, None]
        for start in range(0, len(words), step):
            classes[start : start + step] = alive[(vectors[start : start + step] @ centres.T).argmax(axis=1)]
    return classes
