import numpy as np
from numpy.typing import NDArray

MAX_BLOCKS: int
WIDEST_VARIANT: int

def balanced_groups(weights: NDArray[np.float64], blocks: int) -> NDArray[np.uint8]: ...
def alias_table(masses: NDArray[np.float64], outcomes: NDArray[np.integer]) -> NDArray[np.uint32]: ...
