"""Words that are used side by side, as in "cats and dogs" or "hot or cold", are related but not the same.

Their contexts are nearly alike, so every model puts them as close as synonyms, which seldom stand together.
"""

import numpy as np
from scipy import sparse

from ...native.arithmetic import blocks
from ...pairs import Pairs
from ..members import normalized

_PRIOR = 10  # Pairs added to each word's total, so that a rare word's few say little.
_ALIKE = 0.4  # Words with a lower cosine are apart already.
_FURTHEST = 0.8


def pushes(pairs: Pairs, lemma_vectors: np.ndarray, counts: sparse.csr_array, strength: float) -> np.ndarray:
    """For each word of `pairs`, the sum of its offsets from the words that it stands with, each times their bond.

    A bond is `strength` times the two words' count together, less one, over the geometric mean of their totals.
    """
    cells, totals = counts.tocoo(), counts.sum(axis=1) + _PRIOR
    others = pairs.words.ids(pairs.contexts.keys)[cells.col]
    kept = (others >= 0) & (cells.data > 1)
    words, others = cells.row[kept], others[kept]
    bonds = strength * (cells.data[kept] - 1) / np.sqrt(totals[words] * totals[others])
    unit = normalized(lemma_vectors)
    for block in blocks(len(bonds)):
        bonds[block] *= np.vecdot(unit[words[block]], unit[others[block]]) > _ALIKE
    graph = sparse.csr_array((bonds.astype(np.float32), (words, others)), (len(unit), len(unit)))
    strengths = graph.sum(axis=1)[:, None]
    return (strengths * unit - graph @ unit) / np.maximum(strengths / _FURTHEST, 1)
