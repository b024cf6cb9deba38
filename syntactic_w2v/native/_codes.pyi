import numpy as np
from numpy.typing import NDArray

class Codes:
    """Numbers distinct codes from 0, in order of arrival. For one thread at a time."""

    def __len__(self) -> int: ...
    @property
    def codes(self) -> NDArray[np.int64]:
        """The code that has each number."""

    def find(self, codes: NDArray[np.int64]) -> NDArray[np.int32]:
        """The number of each code, or -1. Many threads may call this at once."""

    def add(self, codes: NDArray[np.int32] | NDArray[np.int64]) -> NDArray[np.int32]:
        """The number of each code, new if need be."""
