import numpy as np
from numpy.typing import NDArray

_Positions = NDArray[np.int32]

PATH_STEP_BITS: int

def chains(parent: _Positions, length: int, both_ways: bool = False) -> tuple[_Positions, _Positions]:
    """Each word with each of its nearest `length` ancestors, and with `both_ways` the reverse too."""

def previous_siblings(head: _Positions, present: NDArray[np.uint8]) -> _Positions:
    """The nearest present word on the left with the same head, or -1. Roots are not siblings."""

def neighbourhoods(head: _Positions, depth: int) -> tuple[_Positions, _Positions]:
    """Each word with every other that is at most `depth` edges away."""

def paths(
    head: _Positions, relation: NDArray[np.int32], words: _Positions, contexts: _Positions
) -> NDArray[np.int64]:
    """The steps from each word to its context, or -1 if there is no path of at most six.

    A step is `2 * (relation + 1)`, plus 1 going up, in `PATH_STEP_BITS` bits. The first step is lowest.
    """
