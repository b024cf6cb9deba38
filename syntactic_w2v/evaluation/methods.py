"""The ways to answer "a is to b as c is to ?"."""

import numpy as np
from scipy import sparse

from .matching import Matched
from .search import Queries, nearest
from .space import Space

METHODS = ("3CosAdd", "3CosMul", "3CosAvg")
PROTOCOLS = ("standard", "thesis")
OFFSET = np.array([-1.0, 1.0, 1.0])  # b - a + c


def solve(space: Space, matched: Matched, method: str, protocol: str) -> np.ndarray:
    """The row of the answer to each answerable question."""
    rows = matched.queries
    excluded = rows
    if protocol == "thesis":
        queries, excluded = raw_queries(space, rows), np.full_like(rows, -1)
    elif method == "3CosAvg":
        queries, excluded = _average_queries(space, matched), rows[:, [2, 2, 2]]
    else:
        queries = Queries.of_words(space, rows, OFFSET if method == "3CosAdd" else None)
    return nearest([queries], matched.identities, excluded)[:, 0]


def raw_queries(space: Space, rows: np.ndarray) -> Queries:
    """b - a + c, on the vectors at their own lengths."""
    distinct, terms = np.unique(rows, return_inverse=True)
    return Queries.of_words(space, rows, OFFSET * space.lengths(distinct)[terms])


def _average_queries(space: Space, matched: Matched) -> Queries:
    """c plus the mean offset of its category's other pairs: their sum, less the question's own, over n."""
    pairs = matched.category_pairs()
    categories, c = matched.categories, matched.queries[:, 2]
    words = np.unique(np.concatenate([pairs[:, 1:].ravel(), c]))
    unit = space.unit(words)

    n_categories = len(matched.analogies.categories)
    signs = np.tile(np.array([-1, 1], np.float32), len(pairs))
    cells = np.repeat(pairs[:, 0], 2), np.searchsorted(words, pairs[:, 1:]).ravel()
    sums = sparse.csr_array((signs, cells), shape=(n_categories, len(words))) @ unit
    probes = sparse.vstack([unit, sums], format="csr") if sparse.issparse(unit) else np.vstack([unit, sums])

    own = matched.first_answers >= 0  # Otherwise the question's own pair is not in the sum.
    d = np.where(own, matched.first_answers, c)
    share = 1 / np.maximum(np.bincount(pairs[:, 0], minlength=n_categories)[categories] - own, 1)
    terms = np.column_stack([len(words) + categories, np.searchsorted(words, d), np.searchsorted(words, c)])
    return Queries(space, probes, terms, np.column_stack([share, -share, 1 + share]))
