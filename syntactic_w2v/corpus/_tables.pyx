"""String tables: UTF-8 end to end, and the offsets that cut it."""

from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport int32_t, int64_t, uint8_t

from ._buffers cimport Table, Text, free_table, string_id, table_contents

import numpy as np


cdef class StringTable:
    """Numbers strings in the order that it first sees them."""

    cdef Table table

    def __dealloc__(self):
        free_table(&self.table)

    def merge(self, const uint8_t[::1] text, const int64_t[::1] offsets):
        """The id here of each string of another table."""
        check_offsets(offsets, text.shape[0])
        result = np.empty(offsets.shape[0] - 1, np.int32)
        cdef int32_t[::1] ids = result
        cdef Py_ssize_t i
        with nogil:
            for i in range(ids.shape[0]):
                ids[i] = string_id(&self.table, Text(&text[offsets[i]], offsets[i + 1] - offsets[i]))
        return result

    def contents(self):
        """The text and the offsets, as arrays."""
        text, offsets = table_contents(&self.table)
        return np.frombuffer(text, np.uint8), np.frombuffer(offsets, np.int64)


def decode_strings(const uint8_t[::1] text, const int64_t[::1] offsets):
    check_offsets(offsets, text.shape[0])
    cdef Py_ssize_t i
    return [
        PyUnicode_DecodeUTF8(<const char*>&text[offsets[i]], offsets[i + 1] - offsets[i], "surrogatepass")
        for i in range(offsets.shape[0] - 1)
    ]


cdef int check_offsets(const int64_t[::1] offsets, Py_ssize_t size) except -1:
    cdef Py_ssize_t i, n = offsets.shape[0]
    cdef bint sound = n > 0 and offsets[0] == 0 and offsets[n - 1] == size
    for i in range(1, n):
        sound &= offsets[i - 1] <= offsets[i]
    if not sound:
        raise ValueError("a table's offsets do not fit its text")
    return 0
