"""Several models' vectors, over one vocabulary."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np
from scipy import sparse

from ..arguments import one_of
from ..evaluation.space import Space
from ..vectors.interface import WordVectors

SharedWords = Literal["union", "intersection"]

_BLOCK = 16_384


@dataclass(frozen=True)
class Members:
    """Each member's unit vector for each of `keys`, or zeros where it lacks the word.

    `known` has a row for each word and a column for each member.
    """

    names: tuple[str, ...]
    keys: list[Any]
    matrices: list[np.ndarray]
    known: np.ndarray

    @classmethod
    def of(cls, models: Mapping[str, WordVectors], vocabulary: SharedWords, center: bool) -> "Members":
        """Copy `models`. Words are ordered by their best place in any model, so frequent ones stay first."""
        if not isinstance(models, Mapping) or not all(isinstance(name, str) for name in models):
            raise TypeError(f"models must map names to vectors; got {type(models).__name__}.")
        if not models:
            raise ValueError("There are no models to combine.")
        spaces = [Space.of(model) for model in models.values()]
        for name, space in zip(models, spaces, strict=True):
            if sparse.issparse(space.matrix):
                raise TypeError(f"The vectors of {name!r} are sparse. Reduce them with SVD to combine them.")
        keys = _shared_keys(spaces, one_of("vocabulary", vocabulary, get_args(SharedWords)))
        if not keys:
            raise ValueError(f"The {vocabulary} of these models' vocabularies is empty.")
        rows = {key: row for row, key in enumerate(keys)}
        matrices, known = zip(*(_aligned(space, rows, center) for space in spaces), strict=True)
        return cls(tuple(models), keys, list(matrices), np.column_stack(known))

    @property
    def spaces(self) -> list[Space]:
        """Each member's vectors, for searching."""
        return [Space(self.keys, matrix) for matrix in self.matrices]


def blocks(n_rows: int) -> Iterator[slice]:
    """Runs of rows, few enough at a time that a copy is small."""
    return (slice(start, start + _BLOCK) for start in range(0, n_rows, _BLOCK))


def _shared_keys(spaces: list[Space], vocabulary: str) -> list[Any]:
    longest = max(len(space.keys) for space in spaces)
    interleaved = (space.keys[row] for row in range(longest) for space in spaces if row < len(space.keys))
    keys = [key for key in dict.fromkeys(interleaved) if key is not None]  # gensim's unfilled rows are None.
    if vocabulary == "union":
        return keys
    common = set(keys).intersection(*(space.keys for space in spaces))
    return [key for key in keys if key in common]


def _aligned(space: Space, rows: Mapping[Any, int], center: bool) -> tuple[np.ndarray, np.ndarray]:
    places = np.array([rows.get(key, -1) for key in space.keys], np.int64)
    aligned = np.zeros((len(rows), space.matrix.shape[1]), np.float32)
    for block in blocks(len(places)):
        kept = places[block] >= 0
        aligned[places[block][kept]] = space.unit(block)[kept]
    return centered(aligned) if center else aligned, np.isin(np.arange(len(rows)), places)


def centered(unit: np.ndarray, importance: np.ndarray | None = None) -> np.ndarray:
    """Subtract their mean from unit rows, in place, and restore their length. Rows of zeros stay so.

    `importance` says how much each of the first rows counts in the mean. By default all do, equally.
    """
    nonzero = np.asarray(unit.any(axis=1))
    shares = nonzero * 1.0 if importance is None else nonzero[: len(importance)] * importance
    mean = np.einsum("i,ij->j", shares, unit[: len(shares)]) / (shares.sum() or 1)
    for block in blocks(len(unit)):
        unit[block] -= nonzero[block, None] * mean
    return normalized(unit)


def normalized(matrix: np.ndarray) -> np.ndarray:
    """Bring the rows to unit length, in place. Rows of zeros stay so."""
    space = Space(range(len(matrix)), matrix)
    for block in blocks(len(matrix)):
        matrix[block] = space.unit(block)
    return matrix
