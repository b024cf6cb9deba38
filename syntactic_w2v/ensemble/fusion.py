"""Several models as one ordinary KeyedVectors."""

from collections.abc import Mapping, Sequence

import numpy as np
from gensim.models import KeyedVectors

from ..arguments import finite_number, one_of, whole_number
from ..models.keyed import keyed_vectors
from ..native.arithmetic import blocks, for_blocks, one_blas_thread
from ..tasks import in_threads
from ..vectors.interface import WordVectors
from .members import Members, SharedWords

_LEAST_VARIANCE = 1e-4  # Of the first axis's. Whitening must not magnify axes that hold only rounding error.


def fuse(
    models: Mapping[str, WordVectors],
    weights: Mapping[str, float] | None = None,
    *,
    vector_size: int | None = None,
    vocabulary: SharedWords = "union",
    center: bool = True,
    case_insensitive: bool = True,
) -> KeyedVectors:
    """Join several models' vectors into one set, in which a cosine is the weighted mean of the models' cosines.

    Each word's unit vectors are put side by side. If a model lacks a word, its vector there is predicted from
    the models that have it. A word's count is its largest in any model, and there are no counts if no model
    has them.

    Args:
        models: A mapping from each model's name to its `KeyedVectors`, or to a model that has them as `wv`.
            They are left unchanged.
        weights: A mapping from each model's name to its weight, in any unit. By default all weigh alike.
        vector_size: The number of dimensions to reduce the result to, by SVD. By default it is not reduced.
        vocabulary: "union" keeps every word that any model has, and "intersection" only those that all have.
        center: Whether to subtract each model's mean direction first, since that says nothing about any one
            word.
        case_insensitive: Whether a model that lacks a word may give the vector of one that differs only in
            letter case.

    Returns:
        The joined vectors, as gensim's `KeyedVectors`.

    Examples:
        >>> from syntactic_w2v import SVD
        >>> from syntactic_w2v.datasets import make_treebank
        >>> from syntactic_w2v.ensemble import fuse
        >>> corpus = make_treebank(300)
        >>> models = {name: SVD(corpus, context=name, vector_size=10) for name in ("window", "tree")}
        >>> fuse(models, {"window": 2, "tree": 1})["pilot"].shape
        (20,)
    """
    members = Members.of(models, vocabulary, center, case_insensitive)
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
    """The fusion of the members. One of weight zero gives neither columns nor words."""
    matrices = [(matrix, w) for matrix, w in zip(members.matrices, weights, strict=True) if w > 0]
    rows = np.flatnonzero(members.known[:, weights > 0].any(axis=1))
    vectors = concatenate(matrices, rows, vector_size)
    counts = None if members.counts is None else members.counts[rows]
    return keyed_vectors([members.keys[row] for row in rows], counts, vectors)


def concatenate(
    matrices: Sequence[tuple[np.ndarray, float]],
    rows: np.ndarray,
    size: int | None,
    *,
    importance: np.ndarray | None = None,
    whitening: float = 0.0,
    workers: int = 1,
) -> np.ndarray:
    """These rows of the matrices side by side, each times the root of its weight, on `size` principal axes.

    Args:
        importance: How much each of the first rows counts in finding the axes. By default all rows, equally.
        whitening: 0 leaves each axis its variance, and 1 gives all the same.
    """
    width = sum(matrix.shape[1] for matrix, _ in matrices)

    def joined(some: np.ndarray) -> np.ndarray:
        return np.hstack([np.sqrt(weight) * matrix[some] for matrix, weight in matrices])

    reduce, size = size is not None, width if size is None else whole_number("vector_size", size, 1, width)
    scale = np.ones(len(rows)) if importance is None else np.sqrt(importance)
    vectors, axes = np.empty((len(rows), size), np.float32), None

    def gram(block: slice) -> np.ndarray:
        weighted = joined(rows[: len(scale)][block]) * scale[block, None]
        return weighted.T @ weighted

    def project(block: slice) -> None:
        vectors[block] = joined(rows[block]) if axes is None else joined(rows[block]) @ axes

    with one_blas_thread():
        if reduce:
            # A task for each block, since `map_blocks` would hold many of these large results at once.
            grams = in_threads(gram, blocks(len(scale)), workers)
            axes = _leading_axes(sum(grams, np.zeros((width, width))), size, whitening)
        for_blocks(project, len(rows), workers)
    return vectors


def _leading_axes(gram: np.ndarray, size: int, whitening: float) -> np.ndarray:
    """The first right singular vectors of X, from X'X, each signed so that its largest entry is positive."""
    variances, axes = (each[..., ::-1][..., :size] for each in np.linalg.eigh(gram))
    relative = np.maximum(variances / (variances[0] or 1), _LEAST_VARIANCE)
    return axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(size)]) * relative ** (-whitening / 2)
