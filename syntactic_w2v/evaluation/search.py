"""Nearest words to many analogy queries at once.

Every method scores a candidate by its cosines to a few *probes*, usually the three query words. Questions
reuse their words (the Google set's 19,544 have about 900), so the vocabulary is multiplied by the distinct
probes only, one cache-sized block at a time, and native code combines three rows for each question.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ._scan import scan
from .space import Matrix, Space

_BLOCK = 512


@dataclass(frozen=True)
class Queries:
    """Question q scores word x as the sum over k of `weights[q, k] * (probes[terms[q, k]] @ unit(x))`.

    There are three terms a question. Without weights they are a, b and c of 3CosMul.
    """

    space: Space
    probes: Matrix
    terms: np.ndarray
    weights: np.ndarray | None

    @classmethod
    def of_words(cls, space: Space, rows: np.ndarray, weights: np.ndarray | None) -> "Queries":
        """Queries whose probes are the unit vectors of `rows`, three a question."""
        distinct, terms = np.unique(rows, return_inverse=True)
        if weights is not None:
            weights = np.broadcast_to(weights, rows.shape)
        return cls(space, space.unit(distinct), terms, weights)


def nearest(
    parts: Sequence[Queries], identities: np.ndarray, excluded: np.ndarray, topn: int = 1
) -> np.ndarray:
    """The `topn` best rows for each question by the sum of `parts`, whose spaces have the same words.

    A row is passed over if its identity is among the question's three `excluded`. Ties go to the earlier row,
    and -1 fills the list when candidates run out.
    """
    scores = np.full((len(excluded), topn), -np.inf, np.float32)
    rows = np.full(scores.shape, -1, np.int64)
    if not len(excluded):
        return rows
    firsts = np.cumsum([0, *(part.probes.shape[0] for part in parts)])
    terms = np.hstack([part.terms + first for part, first in zip(parts, firsts, strict=False)])
    terms, excluded = np.ascontiguousarray(terms, np.int64), np.ascontiguousarray(excluded, np.int64)
    given = [part.weights for part in parts if part.weights is not None]
    weights = np.ascontiguousarray(np.hstack(given), np.float32) if given else None
    # A sparse product reads its right side by rows, so that is converted once, not once a block.
    transposed = [part.probes.T.tocsr() if sparse.issparse(part.probes) else None for part in parts]

    for start in range(0, len(identities), _BLOCK):
        block = slice(start, min(start + _BLOCK, len(identities)))
        similarities = np.empty((firsts[-1], block.stop - start), np.float32)
        for part, columns, out in zip(parts, transposed, np.split(similarities, firsts[1:-1]), strict=True):
            if columns is None:
                np.matmul(part.probes, part.space.unit(block).T, out=out)
            else:
                out[:] = (part.space.unit(block) @ columns).toarray().T
        scan(similarities, identities[block], start, terms, weights, excluded, scores, rows)
    return rows
