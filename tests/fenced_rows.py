"""A pytest plug-in for `python dev.py sanitize`, which lets AddressSanitizer see where the kernels' matrices end.

They are ordinarily inside a larger mapping, where a stray access would go unnoticed.
"""

import ctypes

import numpy as np

from syntactic_w2v.native import rows

LINE = 64
poison = ctypes.CDLL(None)["__asan_poison_memory_region"]
poison.argtypes, poison.restype = [ctypes.c_void_p, ctypes.c_size_t], None
mapped_zeros = rows.padded_zeros


def fenced_zeros(n_rows, size):
    """The same layout, between two forbidden margins that are each at least a row wide."""
    row = mapped_zeros(1, size)
    margin, n_bytes = row.nbytes, n_rows * row.nbytes
    memory = np.frombuffer(bytearray(n_bytes + 2 * margin + LINE), np.uint8)
    start = margin + -memory.ctypes.data % LINE
    for forbidden in memory[:start], memory[start + n_bytes :]:
        poison(forbidden.ctypes.data, forbidden.size)
    return memory[start : start + n_bytes].view(np.float32).reshape(n_rows, row.size)


rows.padded_zeros = fenced_zeros
