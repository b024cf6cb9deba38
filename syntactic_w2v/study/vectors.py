"""The vectors by which each kind of model is scored."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ..models.brown import BrownClusters

SIDES = ("words", "contexts", "sum")


class Vectors(NamedTuple):
    """What the evaluation needs of vectors that are not KeyedVectors."""

    index_to_key: list[str]
    vectors: Any


def is_dense(model_class: type) -> bool:
    """Whether such a model has KeyedVectors of words and of contexts."""
    return hasattr(model_class, "combined_vectors")


def vectors_of(model: Any, side: str = "words") -> Any:
    """One of the `SIDES` of a dense model, the rows of a PPMI, or the path prefixes of Brown clusters."""
    if isinstance(model, BrownClusters):
        return _prefixes(model.paths)
    if not is_dense(type(model)):
        return model
    return model.combined_vectors() if side == "sum" else model.wv if side == "words" else model.cv


def _prefixes(paths: dict[str, str]) -> Vectors:
    """A column for each node of the tree, which is 1 for the words below it: a tagger's features."""
    distinct, cluster = np.unique(list(paths.values()), return_inverse=True)
    nodes: dict[str, int] = {}
    ones = [
        (row, nodes.setdefault(path[:length], len(nodes)))
        for row, path in enumerate(distinct.tolist())
        for length in range(1, len(path) + 1)
    ]
    matrix = sparse.csr_array((np.ones(len(ones), np.float32), tuple(np.transpose(ones))))
    return Vectors(list(paths), matrix[cluster])
