import numpy as np
from numpy.typing import NDArray

_Ints = NDArray[np.int32]
_Weights = NDArray[np.float64]

def stable_order(keys: _Ints, n_keys: int) -> _Ints:
    """A stable argsort of keys from 0 to `n_keys` - 1, in linear time."""

def distinct(
    words: _Ints, contexts: _Ints, labels: _Ints | None, weights: _Weights | None, n_words: int
) -> tuple[_Ints, _Ints, _Ints | None, _Weights | None]:
    """The same columns in order of context, with each arc once, at its largest weight."""
