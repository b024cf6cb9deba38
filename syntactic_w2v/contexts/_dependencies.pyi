from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

class Place(IntEnum):
    """What a word is to a prepositional phrase."""

    OTHER = 0
    NOMINAL = 1
    PREPOSITION = 2
    MAYBE_PREPOSITION = 3
    CASE = 4
    OBJECT = 5

def fold(
    head: NDArray[np.int32],
    relation: NDArray[np.int32],
    n_relations: int,
    places: NDArray[np.uint8],
    form: NDArray[np.int32],
    present: NDArray[np.uint8],
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int32], NDArray[np.int64]]:
    """Each edge's dependent, head and label, and the folded labels. `places` gives the `Place` of each word.

    Labels are numbered with the relations first. Each folded one is `preposition's form << 32 | relation`.
    """
