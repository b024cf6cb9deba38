from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

class Part(IntEnum):
    """What a relation's dependent is to a prepositional phrase."""

    OTHER = 0
    NOMINAL = 1
    CASE = 2
    PREPOSITION = 3
    MAYBE_PREPOSITION = 4
    OBJECT = 5

def fold(
    head: NDArray[np.int32],
    relation: NDArray[np.int32],
    parts: NDArray[np.uint8],
    form: NDArray[np.int32],
    present: NDArray[np.uint8],
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int64]]:
    """Each edge's dependent, head and code. `parts` gives the `Part` of each relation.

    A code's low half is the relation. Its high half is 1 more than the folded preposition's form, or 0.
    """
