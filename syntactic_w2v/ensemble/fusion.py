"""Several models as one ordinary KeyedVectors."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from threadpoolctl import threadpool_limits

from ..arguments import finite_number, one_of, whole_number
from ..models.keyed import keyed_vectors
from .members import Members, blocks


def fuse(
    models: Mapping[str, Any],
    weights: Mapping[str, float] | None = None,
    *,
    vector_size: int | None = None,
    vocabulary: str = "union",
    center: bool = True,
) -> KeyedVectors:
    """Concatenate the models' unit vectors, so that a cosine is the weighted mean of their cosines.

    Args:
        models: Named KeyedVectors, or models with `wv`. They are left unchanged.
        weights: Each model's share, in any unit; equal by default.
        vector_size: Reduce the result to this many dimensions by SVD.
        vocabulary: "union" keeps a word that any model has, "intersection" one that all have.
        center: First subtract each model's mean direction, which says nothing of any one word.
    """
    members = Members.align(models, vocabulary, center)
    return fuse_members(members, shares(members.names, weights), vector_size)


def shares(names: Sequence[str], weights: Mapping[str, float] | None) -> np.ndarray:
    """`weights` in the order of `names`, scaled to sum to one."""
    if weights is None:
        return np.full(len(names), 1 / len(names))
    if not isinstance(weights, Mapping):
        raise TypeError(f"weights must map each model's name to a number; got {type(weights).__name__}.")
    for name in weights:
        one_of("model", name, names)
    given = np.array([finite_number(f"The weight of {name!r}", weights.get(name), 0) for name in names])
    if not given.any():
        raise ValueError("At least one weight must be above zero.")
    return given / given.sum()


def fuse_members(members: Members, weights: np.ndarray, vector_size: int | None) -> KeyedVectors:
    """The fusion of aligned members. One of weight zero gives neither columns nor words."""
    parts = [(matrix, np.sqrt(w)) for matrix, w in zip(members.matrices, weights, strict=True) if w > 0]
    rows = np.flatnonzero(members.known[:, weights > 0].any(axis=1))
    width = sum(matrix.shape[1] for matrix, _ in parts)

    def concatenated(block: slice) -> np.ndarray:
        return np.hstack([scale * matrix[rows[block]] for matrix, scale in parts])

    size = width if vector_size is None else whole_number("vector_size", vector_size, 1, width)
    vectors = np.empty((len(rows), size), np.float32)
    with threadpool_limits(1):  # LAPACK's last bits depend on its number of threads.
        axes = (
            None if vector_size is None else _leading_axes(map(concatenated, blocks(len(rows))), width, size)
        )
        for block in blocks(len(rows)):
            vectors[block] = concatenated(block) if axes is None else concatenated(block) @ axes
    # gensim's writer sorts by count. Falling counts keep the order, as those that its reader makes up do.
    return keyed_vectors([members.keys[row] for row in rows], np.arange(len(rows), 0, -1), vectors)


def _leading_axes(row_blocks: Iterable[np.ndarray], width: int, size: int) -> np.ndarray:
    """The first right singular vectors of X, from X'X, each signed so that its largest entry is positive."""
    gram = sum((block.T @ block for block in row_blocks), np.zeros((width, width)))
    axes = np.linalg.eigh(gram).eigenvectors[:, ::-1][:, :size]
    return axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(size)])
