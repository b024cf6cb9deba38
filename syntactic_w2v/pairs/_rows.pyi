import numpy as np
from numpy.typing import NDArray

_Ids = NDArray[np.int32]
_Counts = NDArray[np.float64]

def tally(ids: _Ids, counts: _Counts | None, words: _Counts, contexts: _Counts) -> None:
    """Add each row's count to the totals of its word and its context."""

def renumbered(ids: _Ids, counts: _Counts | None, words: _Ids, contexts: _Ids) -> tuple[_Ids, _Counts | None]:
    """A copy of the rows under new ids, without those that have a new id of -1."""

def shuffle(ids: _Ids, counts: _Counts | None, seed: int) -> None:
    """Shuffle the rows in place."""

def deal(
    ids: _Ids,
    counts: _Counts | None,
    strata: NDArray[np.int64],
    ordinal: int,
    n_slices: int,
    word_map: np.ndarray,
    context_map: np.ndarray,
    seed: int,
    epoch: int,
) -> tuple[_Ids, _Ids]:
    """One slice of a group of strata, subsampled and repeated. See strata.py."""
