"""What a word's spelling suggests of its vector."""

from array import array
from collections.abc import Sequence

import numpy as np
from scipy import sparse

_LENGTHS = (3, 4, 5)
_LONGEST_WORD = 50  # Anything longer is an address or a formula, and gives only its beginning.
_PRIOR = 3  # Words of zeros in each mean, so that an n-gram which few words share says little.


def spelled_alike(words: Sequence[str], vectors: np.ndarray) -> np.ndarray:
    """For each word, the sum over its character n-grams of the mean vector of the other words with that n-gram."""
    has = _ngrams(words)
    sharers = has.sum(axis=0)
    has, sharers = has[:, sharers > 1], sharers[sharers > 1]
    weighted = has @ sparse.diags_array(1 / (sharers - 1 + _PRIOR))
    return weighted @ (has.T @ vectors) - weighted.sum(axis=1)[:, None] * vectors


def _ngrams(words: Sequence[str]) -> sparse.csr_array:
    """Words by n-grams, which include marks for the two ends, as fastText's do."""
    numbers: dict[str, int] = {}
    columns, starts = array("q"), [0]
    for word in words:
        marked = f"<{word}>"[:_LONGEST_WORD]
        own = dict.fromkeys(marked[at : at + n] for n in _LENGTHS for at in range(len(marked) - n + 1))
        columns.extend(numbers.setdefault(ngram, len(numbers)) for ngram in own)
        starts.append(len(columns))
    return sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), (len(words), len(numbers)))
