"""One set of vectors turned into the space of another."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from ..errors import CoverageWarning, warn
from ..lookup import find_rows
from ..models.keyed import keyed_vectors
from ..native.arithmetic import one_blas_thread
from .interface import WordVectors, dense_rows, word_counts

_BLOCK = 16_384


def align(
    vectors: WordVectors, reference: WordVectors, *, words: Iterable[str] | Mapping[str, str] | None = None
) -> KeyedVectors:
    """Rotate one set of vectors into the space of another, so that vectors from two trainings can be compared.

    The rotation brings the anchor words as near as it can to their vectors in `reference`. This is orthogonal
    Procrustes on unit vectors (Hamilton et al. 2016). Lengths and cosines within `vectors` do not change,
    unless `reference` has fewer dimensions, in which case they are projected into those.

    Args:
        vectors: The vectors to rotate: gensim's `KeyedVectors`, or a model that has them as `wv`.
        reference: The vectors whose space they are rotated into.
        words: The anchor words. By default they are all the words that the two share. A mapping pairs words
            of `vectors` with words of `reference`, as a bilingual dictionary does. An anchor that either side
            lacks is left out.

    Returns:
        A rotated copy of `vectors`.

    Examples:
        >>> from syntactic_w2v import SVD, align
        >>> from syntactic_w2v.datasets import make_treebank
        >>> first, second = (SVD(make_treebank(300, seed=seed), vector_size=10) for seed in (0, 1))
        >>> aligned = align(second, first)
        >>> neighbours = first.wv.similar_by_vector(aligned["pilot"], topn=3)
    """
    source, target = dense_rows(vectors), dense_rows(reference)
    if isinstance(words, str):
        raise TypeError(
            f"words must list the anchors, or map each to its translation; got the string {words!r}."
        )
    anchors = _anchors(source, target, source.index_to_key if words is None else words)
    if not len(anchors):
        raise ValueError(
            f"No anchor has a vector on both sides, whose keys look like {source.index_to_key[0]!r} and "
            f"{target.index_to_key[0]!r}. For two languages, give words={{word: translation}}."
        )
    size = min(source.vectors.shape[1], target.vectors.shape[1])
    if len(anchors) < size:
        warn(
            f"{len(anchors):,} anchors cannot fix {size:,} dimensions, so other words are only partly "
            "aligned. Give at least as many anchor words as there are dimensions.",
            CoverageWarning,
        )
    blocks = (anchors[start : start + _BLOCK] for start in range(0, len(anchors), _BLOCK))
    with one_blas_thread():
        product = sum(_unit(source, block[:, 0]).T @ _unit(target, block[:, 1]) for block in blocks)
        left, _, right = np.linalg.svd(product, full_matrices=False)
        rotated = source.vectors @ (left @ right).astype(np.float32)
    return keyed_vectors(source.index_to_key, word_counts(source), rotated)


def _anchors(source: Any, target: Any, words: Iterable[str] | Mapping[str, str]) -> np.ndarray:
    """Pairs of rows, sorted so that the bits do not depend on the order of a set."""
    own = list(words)
    other = [words[word] for word in own] if isinstance(words, Mapping) else own
    rows = np.column_stack([find_rows(own, source), find_rows(other, target)])
    # "Apple" is no anchor for the key "apple" where "apple" itself is one.
    exact = np.array(
        [target.index_to_key[row] == word for word, row in zip(other, rows[:, 1], strict=True)], bool
    )
    kept = (rows >= 0).all(axis=1) & (exact | ~np.isin(rows[:, 1], rows[exact, 1]))
    return np.unique(rows[kept], axis=0)


def _unit(keyed: Any, rows: np.ndarray) -> np.ndarray:
    block = keyed.vectors[rows].astype(np.float64)
    lengths = np.linalg.norm(block, axis=1, keepdims=True)
    if not (finite := np.isfinite(lengths)).all():
        raise ValueError(
            f"The vector of {keyed.index_to_key[rows[finite.argmin()]]!r} holds NaN or infinity. If "
            "training diverged, train again with a lower alpha."
        )
    return block / np.where(lengths > 0, lengths, 1)
