import numpy as np
from numpy.typing import NDArray

class Kernel:
    def __init__(
        self,
        *,
        variant: int,
        size: int,
        words: NDArray[np.float32],
        contexts: NDArray[np.float32] | None,
        nodes: NDArray[np.float32] | None,
        locks: NDArray[np.float32] | None,
        negative: int,
        noise: NDArray[np.uint32] | None,
        noise_starts: NDArray[np.int64] | None,
        paths: tuple[NDArray[np.int64], NDArray[np.int32]] | None,
        stop: NDArray[np.int32],
        pieces: tuple[NDArray[np.int64], NDArray[np.int32]] | None = None,
    ) -> None: ...

class Buckets:
    n_pairs: int
    starts: NDArray[np.int32]

class Grid:
    def __init__(
        self,
        kernel: Kernel,
        rows: NDArray[np.uint8],
        columns: NDArray[np.uint8],
        column_noise: NDArray[np.uint32],
        weights: NDArray[np.uint8],
    ) -> None: ...
    def bucket(self, words: NDArray[np.int32], contexts: NDArray[np.int32], seed: int) -> Buckets: ...

class Chunk:
    losses: NDArray[np.float64]
    def __init__(self, grid: Grid, buckets: list[Buckets], rates: tuple[float, float], seed: int) -> None: ...
    def work(self, seat: int, seats: int) -> None: ...
