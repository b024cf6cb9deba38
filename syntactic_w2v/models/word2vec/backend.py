"""What a run asks of a back end, and what back ends have in common."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import NDArray

from .embeddings import locks_of


class Trained(NamedTuple):
    """How many of an epoch's slices are done, and the sums of those since the last report."""

    slices: int
    pairs: int
    examples: int
    loss: float


class Backend(Protocol):
    """Trains one model's `Embeddings` on one `Pairs`.

    Attributes:
        name, version: What decides the bits. Raise the version with any change to what a step computes, so that no
            checkpoint resumes across the change.
        n_slices: In an epoch.
        most_decisions: The most logistic decisions that one example takes.
    """

    name: str
    version: int
    n_slices: int
    most_decisions: int

    def holding(self) -> AbstractContextManager[None]:
        """Take the vectors and the locks. However the block ends, the model then has ordinary arrays again."""

    def epoch(self, number: int, rates: tuple[float, float], start: int) -> Iterator[Trained]:
        """Train the slices after the first `start`, and report at each point from which a run could resume."""

    def publish(self) -> None:
        """Bring the model up to date at such a point, for a checkpoint."""


def noise_masses(weights: NDArray[np.float64], exponent: float) -> NDArray[np.float64]:
    """Each context's chance as a negative, in proportion to its weight to the `exponent`. One never seen has none."""
    seen = weights > 0
    logs = exponent * np.log(weights[seen])
    masses = np.zeros(len(weights))
    masses[seen] = np.exp(logs - logs.max())
    return masses / masses.sum()


def checked_locks(wv: KeyedVectors, name: str, n_rows: int, rows: str) -> NDArray[np.float32]:
    """A factor for each of `n_rows`, from the attribute `name`."""
    locks = locks_of(wv, name)
    if len(locks) not in (1, n_rows) or not np.isfinite(locks).all():
        raise ValueError(
            f"wv.{name} needs one finite number, or one for each of {n_rows:,} {rows}; it has {len(locks):,}."
        )
    return np.broadcast_to(locks, n_rows)


def check_shape(name: str, matrix: NDArray[np.float32], shape: tuple[int, int]) -> None:
    if np.shape(matrix) != shape:
        raise ValueError(
            f"The {name} have shape {np.shape(matrix)}, and the vocabulary and settings need {shape}. "
            "After changing hs or negative, call build_vocab again."
        )
