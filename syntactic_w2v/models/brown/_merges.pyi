from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

def greedy_merges(
    tied: csr_array, fixed: csr_array, n_clusters: int, report: Callable[[int], object]
) -> NDArray[np.int32]: ...
