import numpy as np
from numpy.typing import NDArray

def huffman_paths(weights: NDArray[np.float64]) -> tuple[NDArray[np.int64], NDArray[np.int32]]: ...
