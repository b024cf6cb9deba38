import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

class CountGrid:
    def __init__(
        self,
        counts: csr_array,
        rows: NDArray[np.uint8],
        columns: NDArray[np.uint8],
        blocks: int,
        x_max: float,
        exponent: float,
    ) -> None: ...
    def entries(self, row: int, column: int) -> np.ndarray: ...

class GloVeEpoch:
    losses: NDArray[np.float64]
    def __init__(
        self,
        grid: CountGrid,
        words: NDArray[np.float32],
        contexts: NDArray[np.float32],
        *,
        size: int,
        rate: float,
        variant: int,
        seed: int,
        stop: NDArray[np.int32],
    ) -> None: ...
    def work(self, seat: int, seats: int) -> None: ...
