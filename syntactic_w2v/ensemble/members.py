"""Several models' vectors, over one vocabulary."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np
from scipy import sparse

from ..arguments import one_of, switch, whole_number
from ..evaluation.space import Space
from ..lookup import KeyIndex
from ..native.arithmetic import blocks, for_blocks, map_blocks
from ..vectors.interface import WordVectors, word_counts
from .filling import fill_missing

SharedWords = Literal["union", "intersection"]


@dataclass(frozen=True)
class Members:
    """Each member's unit vector for each of `keys`, predicted from the other members where it lacks the word.

    Attributes:
        known: Words by members: whether the vector is the member's own.
        counts: Each word's largest count in any member, or 0. None if no member has counts.
    """

    names: tuple[str, ...]
    keys: list[Any]
    matrices: list[np.ndarray]
    known: np.ndarray
    counts: np.ndarray | None

    @classmethod
    def of(
        cls, models: Mapping[str, WordVectors], vocabulary: SharedWords, center: bool, case_insensitive: bool
    ) -> "Members":
        """Copy `models`. Words are ordered by their best place in any model, so frequent ones stay first."""
        if not isinstance(models, Mapping) or not all(isinstance(name, str) for name in models):
            raise TypeError(
                'models must map names to vectors, as in {"window": first.wv, "deps": second.wv}; got '
                f"{type(models).__name__}."
            )
        if not models:
            raise ValueError("There are no models to combine.")
        spaces = [Space.of(model) for model in models.values()]
        for name, space in zip(models, spaces, strict=True):
            if sparse.issparse(space.matrix):
                raise TypeError(
                    f"The vectors of {name!r} are sparse. Reduce them with SVD to combine them, as in "
                    "SVD.from_ppmi(model)."
                )
        one_of("vocabulary", vocabulary, get_args(SharedWords))
        keys = _all_keys(spaces)
        exact = np.column_stack([_exact_rows(keys, space) for space in spaces])
        rows = _with_other_spellings(exact, keys, spaces, switch("case_insensitive", case_insensitive))
        kept = np.flatnonzero((rows >= 0).all(axis=1) | (vocabulary == "union"))
        if not len(kept):
            raise ValueError(
                f"The {vocabulary} of these models' vocabularies is empty. Check that they are trained, and "
                "that their words are written alike."
            )
        matrices = [_unit_rows(space, own) for space, own in zip(spaces, rows[kept].T, strict=True)]
        known = rows[kept] >= 0
        fill_missing(matrices, known)
        if center:  # After the filling, so that every member's mean is over the same words.
            matrices = [centered(matrix) for matrix in matrices]
        counts = _largest_counts(models.values(), exact[kept])
        return cls(tuple(models), [keys[row] for row in kept], matrices, known, counts)

    def first(self, restrict_vocab: int | None) -> "Members":
        """The same members with only so many of the first words, or with all for None."""
        if restrict_vocab is None:
            return self
        some = slice(whole_number("restrict_vocab", restrict_vocab, 1))
        matrices = [matrix[some] for matrix in self.matrices]
        counts = None if self.counts is None else self.counts[some]
        return Members(self.names, self.keys[some], matrices, self.known[some], counts)

    @property
    def spaces(self) -> list[Space]:
        """Each member's vectors, for searching."""
        return [Space(self.keys, matrix) for matrix in self.matrices]


def _all_keys(spaces: list[Space]) -> list[Any]:
    longest = max(len(space.keys) for space in spaces)
    interleaved = (space.keys[row] for row in range(longest) for space in spaces if row < len(space.keys))
    return [key for key in dict.fromkeys(interleaved) if key is not None]


def _exact_rows(keys: list[Any], space: Space) -> np.ndarray:
    rows = {key: row for row, key in enumerate(space.keys)}
    return np.array([rows.get(key, -1) for key in keys], np.int64)


def _with_other_spellings(
    exact: np.ndarray, keys: list[Any], spaces: list[Space], case_insensitive: bool
) -> np.ndarray:
    """Each key's row in each member, or -1. Only the keys that a member lacks need a search."""
    rows = exact.copy()
    for own, space in zip(rows.T, spaces, strict=True):
        if lacked := [keys[row] for row in np.flatnonzero(own < 0)]:
            own[own < 0] = KeyIndex(space.keys, lacked, case_insensitive=case_insensitive).rows(lacked)
    return rows


def _unit_rows(space: Space, rows: np.ndarray) -> np.ndarray:
    unit = np.zeros((len(rows), space.matrix.shape[1]), np.float32)
    for block in blocks(len(rows)):
        known = rows[block] >= 0
        unit[block][known] = space.unit(rows[block][known])
    return unit


def _largest_counts(models: Iterable[WordVectors], rows: np.ndarray) -> np.ndarray | None:
    """Not their sum, since members are usually trained on the same text."""
    counted = [
        np.append(counts, 0)[own]  # A row of -1 takes the 0.
        for model, own in zip(models, rows.T, strict=True)
        if (counts := word_counts(model)) is not None
    ]
    return np.max(counted, axis=0) if counted else None


def centered(unit: np.ndarray, importance: np.ndarray | None = None, workers: int = 1) -> np.ndarray:
    """Subtract their mean from unit rows, in place, and restore their length. Rows of zeros stay so.

    `importance` says how much each of the first rows counts in the mean. By default all do, equally.
    """
    weights = np.ones(len(unit)) if importance is None else importance

    def sums(block: slice) -> tuple[np.ndarray, float]:
        rows = unit[: len(weights)][block]
        shares = rows.any(axis=1) * weights[block]
        return np.einsum("i,ij->j", shares, rows), shares.sum()

    def center(block: slice) -> None:
        unit[block] -= unit[block].any(axis=1, keepdims=True) * mean
        unit[block] = space.unit(block)

    total, weight = map(sum, zip(*map_blocks(sums, len(weights), workers), strict=True))
    mean, space = total / (weight or 1), Space(range(len(unit)), unit)
    for_blocks(center, len(unit), workers)
    return unit


def normalized(matrix: np.ndarray, workers: int = 1) -> np.ndarray:
    """Bring the rows to unit length, in place. Rows of zeros stay so."""
    space = Space(range(len(matrix)), matrix)

    def normalize(block: slice) -> None:
        matrix[block] = space.unit(block)

    for_blocks(normalize, len(matrix), workers)
    return matrix
