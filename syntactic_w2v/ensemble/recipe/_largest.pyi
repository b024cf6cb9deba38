import numpy as np
from numpy.typing import NDArray

def keep_largest(largest: NDArray[np.float32], values: NDArray[np.float32]) -> None:
    """Make each row of `largest`, which rises, the largest among its own values and those in that row of `values`."""
