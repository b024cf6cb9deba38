"""KeyedVectors made from plain arrays."""

from itertools import count, repeat

import numpy as np
from gensim.models import KeyedVectors


def keyed_vectors(keys: list[str], counts: np.ndarray | None, vectors: np.ndarray) -> KeyedVectors:
    """KeyedVectors that hold `vectors` itself, if it is contiguous float32. `counts` is None if they are unknown."""
    n_counts = len(keys if counts is None else counts)
    if vectors.ndim != 2 or not len(keys) == n_counts == len(vectors):
        raise ValueError(f"{len(keys)} keys have {n_counts} counts and vectors of shape {vectors.shape}")
    keyed = KeyedVectors(vectors.shape[1])
    keyed.index_to_key, keyed.key_to_index = list(keys), dict(zip(keys, count()))
    keyed.vectors = np.require(vectors, np.float32, "C")
    if counts is not None:
        keyed.expandos["count"] = np.array(counts)
    return keyed


def rows_of(keys: list[str], keyed: KeyedVectors) -> np.ndarray:
    """The row of each key in `keyed`, or -1 where it has none."""
    return np.fromiter(map(keyed.key_to_index.get, keys, repeat(-1)), np.intp, len(keys))


def words_plus_contexts(wv: KeyedVectors, cv: KeyedVectors) -> KeyedVectors:
    """W+C: each word's vector plus, where it is a context too, its vector as a context."""
    rows = rows_of(wv.index_to_key, cv)
    if not np.any(rows >= 0):
        raise ValueError(
            "No context is also a word, so there is nothing to add. Use an unlabelled context, such as "
            '"window" or "dep2h".'
        )
    vectors = cv.vectors.take(rows, axis=0)
    vectors[rows < 0] = 0
    vectors += wv.vectors
    return keyed_vectors(wv.index_to_key, wv.expandos["count"], vectors)
