"""A row is an id or a `Masked`, and a threshold: the chance to survive times 2**31, less 1.

`places` are the positions of contexts.
"""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

_Ints = NDArray[np.int32]
_Floats = NDArray[np.float64]

class Masked(IntEnum):
    """Why a position has no id. A word that is `UNUSED` still takes up a place in a window."""

    RARE = -3
    SKIPPED = -2
    UNUSED = -1

def subkey(key: int, number: int) -> int:
    """An independent random key for each key and number."""

def count_tokens(ids: _Ints, present: NDArray[np.uint8], counts: NDArray[np.int64]) -> None:
    """Add the present ids to `counts`."""

def states(ids: _Ints, present: NDArray[np.uint8], table: _Ints, key: int) -> _Ints:
    """Each position's id or `Masked` after subsampling, in one array for each side that `table` has.

    `table[id + 1]` holds a row for each side. `table[0]` is for the positions that are not present.
    """

def draws(n: int, key: int, lap: int, n_laps: int) -> _Floats:
    """Numbers from 0 to `n_laps`. Over the laps, a position keeps its fraction and has each whole part once."""

def plain_pairs(
    words: _Ints, contexts: _Ints, weights: _Floats | None, word_states: _Ints, context_states: _Ints
) -> tuple[_Ints, _Ints, _Ints, _Floats | None]:
    """Word ids, context ids, places and weights of the arcs with an id at both ends."""

def chain_pairs(
    chains: list[tuple[_Ints, int, int]], word_states: _Ints, context_states: _Ints
) -> tuple[_Ints, _Ints, _Ints]:
    """Word ids, context ids and places for chains of (parents, up, down).

    A word has its nearest `up` ancestors as contexts, and is a context of the nearest `down`.
    """

def labelled_pairs(
    words: _Ints,
    contexts: _Ints,
    weights: _Floats | None,
    labels: _Ints,
    label_numbers: _Ints,
    word_states: _Ints,
    context_states: _Ints,
    types: _Ints,
) -> tuple[_Ints, NDArray[np.int64], _Ints, _Floats | None]:
    """Word ids, codes (`label number << 32 | types[place]`), places and weights.

    Arcs that lack one of those are left out, and so are those to a position that is rare on both sides.
    """

def fill_slots(codes: NDArray[np.int64], ids: NDArray[np.int64], n_slots: int) -> _Ints:
    """A table of (label number, id) for codes of `label number << 32 | region`. Earlier codes are found sooner.

    A region is a run of slots whose size is a power of two that divides its start, and is given as its middle.
    """

def thin(
    words: _Ints,
    codes: NDArray[np.int64],
    places: _Ints,
    weights: _Floats | None,
    slots: _Ints,
    thresholds: _Ints,
    key: int,
) -> _Ints:
    """The ids of the codes that are in `slots` and survive. The other columns are compacted in place to match.

    An id's threshold is `thresholds[id + 1]`, or else the last. Arcs to one context at one place share their draw.
    """

def repeat(
    words: _Ints, contexts: _Ints, places: _Ints, weights: _Floats, draws: _Floats, n_laps: int
) -> tuple[_Ints, _Ints, _Ints]:
    """Each pair `ceil((weight - draws[place]) / n_laps)` times."""

def bags(
    words: _Ints, contexts: _Ints, places: _Ints, n_words: int, mixed: bool
) -> tuple[_Ints, _Ints, _Ints]:
    """The words in order of their bags, and each bag's context and size.

    With `mixed`, one place may have several contexts, as it does under different labels.
    """

def add_up(ids: _Ints, weights: _Floats | None, totals: _Floats) -> None:
    """Add each weight, or 1, to `totals[id]`."""
