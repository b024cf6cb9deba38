import numpy as np
from numpy.typing import NDArray

def decimal_rows(rows: NDArray[np.float32]) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """The numbers, each after a space, and the offsets that cut the text into rows."""
