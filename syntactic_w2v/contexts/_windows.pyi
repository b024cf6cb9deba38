import numpy as np
from numpy.typing import NDArray

def window(
    kept: NDArray[np.uint8],
    offsets: NDArray[np.int64],
    profile: NDArray[np.float64],
    left: bool,
    right: bool,
    draws: NDArray[np.float64] | None = None,
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float64] | None]:
    """Words, contexts and weights of a window over the kept words, in order of context.

    `profile` is the weight of each distance from 1. Given `draws`, one for each position, only the arcs
    that weigh more than their context's draw are returned, without weights.
    """
