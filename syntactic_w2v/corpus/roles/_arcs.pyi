from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_Table = tuple[NDArray[np.int32], NDArray[np.uint32]]

class Labeller:
    def __init__(
        self,
        offsets: NDArray[np.int64],
        head: NDArray[np.int32],
        relations: _Table,
        traits: Sequence[_Table],
        edges: tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.uint32]],
    ) -> None: ...
    def run(self) -> NDArray[np.int32]: ...
