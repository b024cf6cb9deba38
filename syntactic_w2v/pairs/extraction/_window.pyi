import numpy as np
from numpy.typing import NDArray

_Ints = NDArray[np.int32]
_Floats = NDArray[np.float64]

class WindowPairs:
    """A batch's ids with the gaps closed, under a window in which distance `d` weighs `profile[d - 1]`.

    Attributes:
        n_arcs: How many arcs join the words that are kept on either side.
    """

    n_arcs: int

    def __init__(
        self,
        word_states: _Ints,
        context_states: _Ints,
        offsets: NDArray[np.int64],
        profile: _Floats,
        left: bool,
        right: bool,
    ) -> None: ...
    def draw(self, key: int, bagged: bool) -> tuple[_Ints, _Ints, _Ints]:
        """Words, contexts and no sizes or, if `bagged`, words with each bag's context and size.

        The pairs are those that weigh more than their context's number in `draws(n, key, 0, 1)`.
        """

    def add_up(self, word_totals: _Floats, context_totals: _Floats) -> tuple[int, float]:
        """Add each pair's weight to both totals. Returns the number of pairs, and their summed weight."""
