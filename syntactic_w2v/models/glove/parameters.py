"""One side's vectors, biases and AdaGrad sums, in the rows that entries.h describes."""

import numpy as np

from ...native.rows import padded_zeros

_LINE_FLOATS = 16
_DRAWN_AT_ONCE = 1 << 20


class Parameters:
    """Small random vectors and biases, with sums of 1. `vectors` and `biases` are views of `rows`."""

    def __init__(self, n_rows: int, size: int, seed: int) -> None:
        padded_size = -(-size // _LINE_FLOATS) * _LINE_FLOATS
        self.rows = padded_zeros(n_rows, 2 * padded_size + _LINE_FLOATS)
        self.vectors, self.biases = self.rows[:, :size], self.rows[:, 2 * padded_size]
        random, step = np.random.default_rng(seed), _DRAWN_AT_ONCE // size + 1
        for start in range(0, n_rows, step):
            run = slice(start, start + step)
            self.rows[run, padded_size:] = 1
            for view in self.vectors[run], self.biases[run]:
                view[:] = (random.random(view.shape, np.float32) - 0.5) / size
