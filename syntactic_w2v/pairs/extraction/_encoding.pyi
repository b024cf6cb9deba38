"""A `table` has two columns: an id or a `State`, and a threshold, which is the chance to survive times 2**31,
less 1. `places` are the positions of contexts."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

_Ints = NDArray[np.int32]
_Floats = NDArray[np.float64]

class State(IntEnum):
    """Why a position has no id. A word that is `UNUSED` still takes up a place in a window."""

    RARE = -3
    SKIPPED = -2
    UNUSED = -1

def subkey(key: int, number: int) -> int:
    """An independent random key for each key and number."""

def count_tokens(ids: _Ints, present: NDArray[np.uint8], counts: NDArray[np.int64]) -> None:
    """Add the present ids to `counts`."""

def states(ids: _Ints, present: NDArray[np.uint8], table: _Ints, key: int) -> _Ints:
    """Each position's id or `State`, after subsampling."""

def draws(n: int, key: int, lap: int, n_laps: int) -> _Floats:
    """Numbers from 0 to `n_laps`. Over the laps, a position keeps its fraction and has each whole part once."""

def plain_pairs(
    words: _Ints, contexts: _Ints, weights: _Floats | None, word_states: _Ints, context_states: _Ints
) -> tuple[_Ints, _Ints, _Ints, _Floats | None]:
    """Word ids, context ids, places and weights of the arcs with an id at both ends."""

def labelled_pairs(
    words: _Ints,
    contexts: _Ints,
    weights: _Floats | None,
    labels: _Ints,
    label_numbers: _Ints,
    word_states: _Ints,
    types: _Ints,
) -> tuple[_Ints, NDArray[np.int64], _Ints, _Floats | None]:
    """Word ids, codes (`label number << 32 | type`), places and weights of the arcs that have all three."""

def thin(
    words: _Ints, contexts: _Ints, places: _Ints, weights: _Floats | None, table: _Ints, key: int
) -> int:
    """Look up `contexts + 1` in `table` and subsample, in place. Returns how many pairs are left."""

def repeat(
    words: _Ints, contexts: _Ints, places: _Ints, weights: _Floats, draws: _Floats, n_laps: int
) -> tuple[_Ints, _Ints, _Ints]:
    """Each pair `ceil((weight - draws[place]) / n_laps)` times."""

def add_up(ids: _Ints, weights: _Floats | None, totals: _Floats) -> None:
    """Add each weight, or 1, to `totals[id]`."""
