from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

class PairLayout(IntEnum):
    PLAIN = 0
    COUNT_LAST = 1
    COUNT_FIRST = 2

class LineReader:
    """Numbers the words and the contexts in the order that it first sees them. For one thread."""

    def __init__(self, layout: PairLayout, cache_bits: int = 16) -> None: ...
    def read(
        self, text: memoryview | np.ndarray
    ) -> tuple[NDArray[np.int32], NDArray[np.float64] | None, int, int]:
        """Ids and counts, and how many lines and bytes were read. It stops before a faulty line."""

    def keys(self, contexts: bool, start: int) -> list[str]:
        """One side's keys from id `start` on."""

def joined(
    text: NDArray[np.uint8], offsets: NDArray[np.int64], pieces: NDArray[np.int32]
) -> NDArray[np.uint8]:
    """The pieces end to end, where piece i is `text[offsets[i]:offsets[i + 1]]`."""
