"""Read-only access to a model's vectors, dense or sparse."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from ..arguments import switch, whole_number

Matrix = Any  # An ndarray or a SciPy CSR array.


@dataclass(frozen=True)
class Space:
    """Words and their vectors. Norms are never cached: gensim's go stale while a model trains."""

    keys: Sequence[Any]
    matrix: Matrix

    @classmethod
    def of(cls, vectors: Any, restrict_vocab: int | None = None) -> "Space":
        """The first `restrict_vocab` words of KeyedVectors, of a look-alike, or of a model's `wv`."""
        vectors = getattr(vectors, "wv", vectors)
        if not (hasattr(vectors, "index_to_key") and hasattr(vectors, "vectors")):
            raise TypeError(
                "Expected KeyedVectors, a model with `wv`, or an object with `index_to_key` and `vectors`; "
                f"got {type(vectors).__name__}."
            )
        keys, matrix = vectors.index_to_key, vectors.vectors
        matrix = sparse.csr_array(matrix) if sparse.issparse(matrix) else np.asarray(matrix)
        if matrix.ndim != 2 or matrix.shape[0] != len(keys):
            raise ValueError(f"There are {len(keys):,} words, but their vectors have shape {matrix.shape}.")
        if restrict_vocab is not None and whole_number("restrict_vocab", restrict_vocab, 1) < len(keys):
            keys, matrix = keys[:restrict_vocab], matrix[:restrict_vocab]
        return cls(keys, matrix)

    def lengths(self, rows: np.ndarray | slice) -> np.ndarray:
        """The Euclidean lengths of these rows."""
        return self._checked_lengths(self.matrix[rows], rows)

    def unit(self, rows: np.ndarray | slice) -> Matrix:
        """A float32 copy of these rows at unit length. A zero vector stays zero."""
        block = self.matrix[rows]
        lengths = self._checked_lengths(block, rows)
        scale = np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 0)
        scaled = sparse.diags_array(scale) @ block if sparse.issparse(block) else block * scale[:, None]
        return scaled.astype(np.float32)

    def _checked_lengths(self, block: Matrix, rows: np.ndarray | slice) -> np.ndarray:
        lengths = np.sqrt(row_dots(block, block))
        if not np.isfinite(lengths).all():
            row = np.arange(len(self.keys))[rows][~np.isfinite(lengths)][0]
            raise ValueError(
                f"The vector of {self.keys[row]!r} holds NaN or infinity, so these vectors cannot be scored. "
                "If training diverged, lower its learning rate."
            )
        return lengths


def row_dots(left: Matrix, right: Matrix) -> np.ndarray:
    """The dot product of each pair of rows, in float64."""
    if sparse.issparse(left):
        return left.astype(np.float64).multiply(right).sum(axis=1)
    return np.einsum("ij,ij->i", left, right, dtype=np.float64, casting="same_kind")


def dense(matrix: Matrix) -> np.ndarray:
    """`matrix` as an ndarray."""
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def fold_case(word: str) -> str:
    """What a word's spellings share. It is upper case, as in gensim, with accents composed."""
    return unicodedata.normalize("NFC", word).upper()


def find_words(
    keys: Sequence[Any], words: Sequence[str], case_insensitive: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The row of each word (-1 if it has none), and for each row the row that stands for it.

    Without regard to case, the first spelling of a word stands for the later ones, as in gensim. Only the
    words asked for are indexed, so a large vocabulary costs no dictionary.
    """
    fold = fold_case if switch("case_insensitive", case_insensitive) else str
    folded = [fold(word) for word in words]
    first = dict.fromkeys(folded, -1)
    identities = np.arange(len(keys), dtype=np.int64)
    for row, key in enumerate(keys):
        if isinstance(key, str) and (word := fold(key)) in first:
            if first[word] < 0:
                first[word] = row
            identities[row] = first[word]
    return np.array([first[word] for word in folded], np.int64), identities


def vocabulary_keys(vocabulary: Any, restrict_vocab: int | None) -> list[Any]:
    """The first `restrict_vocab` words of vectors, of a model, or of any collection of words."""
    if isinstance(vocabulary, str | bytes):
        raise TypeError(f"Expected a collection of words, or vectors; got the string {vocabulary!r}.")
    vocabulary = getattr(vocabulary, "wv", vocabulary)
    keys = list(getattr(vocabulary, "index_to_key", vocabulary))
    return keys if restrict_vocab is None else keys[: whole_number("restrict_vocab", restrict_vocab, 1)]
