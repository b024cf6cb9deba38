from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ._kernel import Kernel

class Workspace:
    def __init__(
        self, kernel: Kernel, combine: Literal["mean", "sum"] | None, width: int, seats: int
    ) -> None: ...

class Blocks:
    n_pairs: int
    n_bags: int
    def __init__(
        self,
        kernel: Kernel,
        words: NDArray[np.int32],
        offsets: NDArray[np.int32],
        contexts: NDArray[np.int32],
    ) -> None: ...

class Rounds:
    losses: NDArray[np.float64]
    def __init__(
        self, workspace: Workspace, slices: list[Blocks], rates: tuple[float, float], seed: int
    ) -> None: ...
    def work(self, seat: int, seats: int) -> None: ...
