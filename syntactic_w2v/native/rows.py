"""Matrices in the layout that the kernels need."""

import mmap
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from ..storage.system import zeroed_pages
from ._layout import Layout
from .arithmetic import for_blocks

_LINE_FLOATS = 16
_HUGE_PAGE = 2 << 20


def padded_zeros(n_rows: int, size: int) -> NDArray[np.float32]:
    """Zeros in rows of at least `size` that fill whole cache lines, on huge pages where the system has them."""
    stride = -(-size // _LINE_FLOATS) * _LINE_FLOATS
    memory = zeroed_pages(n_rows * stride * 4 + _HUGE_PAGE)
    with suppress(AttributeError, OSError):
        memory.madvise(mmap.MADV_HUGEPAGE)
    floats = np.frombuffer(memory, np.float32)
    start = -floats.ctypes.data % _HUGE_PAGE // 4
    return floats[start : start + n_rows * stride].reshape(n_rows, stride)


class Rows(Layout):
    """A matrix that changes layout in place, so that training needs no second copy of it.

    Attributes:
        packed: The ordinary contiguous matrix; valid after `pack`.
        padded: The kernels' matrix; valid at first and after `pad`.
        view: `padded` without its padding.
    """

    def __init__(self, matrix: NDArray[np.floating], workers: int) -> None:
        n_rows, size = matrix.shape
        self.padded = padded_zeros(n_rows, size)
        self.view = self.padded[:, :size]
        self.packed = self.padded.reshape(-1)[: n_rows * size].reshape(n_rows, size)
        for_blocks(lambda block: np.copyto(self.view[block], matrix[block]), n_rows, workers)
        super().__init__(self.padded, size)
