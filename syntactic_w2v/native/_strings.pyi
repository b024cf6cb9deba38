from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

class StringIndex:
    """Numbers the distinct strings of a sequence from 0, in order of first occurrence. None is no string, and has -1.

    Attributes:
        strings: The string that has each number.
        numbers: The number of each item of the sequence.
    """

    strings: list[str]
    numbers: NDArray[np.int32]

    def __init__(self, strings: Sequence[str | None]) -> None: ...
    def find(self, strings: Sequence[str | None]) -> NDArray[np.int32]:
        """The number of each string, or -1."""

def take(sequence: Sequence[str], positions: NDArray[np.integer]) -> list[str]:
    """The strings at these positions, none of which is negative."""

def are_strings(sequence: Sequence[Any]) -> bool: ...
def any_starts_with(sequence: Sequence[str], prefix: str) -> bool: ...
