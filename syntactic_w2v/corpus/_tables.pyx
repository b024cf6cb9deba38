"""String tables, which are UTF-8 end to end and the offsets that cut it, and the ids that index them."""

from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t

from ._buffers cimport Table, Text, free_table, string_id, table_contents

import numpy as np

ctypedef fused Stored:
    uint8_t
    uint16_t
    uint32_t
    uint64_t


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


def gather(
    const Stored[::1] values, const int64_t[:, ::1] runs, int64_t limit, const int32_t[::1] ids, int32_t[::1] out
):
    """Copy each run (start, stop, place) of `values` to that place in `out`, through `ids` unless that is None.

    Returns whether every value was below `limit`.
    """
    cdef Py_ssize_t run, i, size
    cdef const Stored* source
    cdef int32_t* target
    cdef Stored largest = 0
    cdef const int32_t* through = NULL
    if ids is not None:
        through = &ids[0]
    if runs.shape[1] != 3 or limit < 0 or (ids is not None and limit > ids.shape[0]):
        raise ValueError("The runs or the limit do not fit.")
    for run in range(runs.shape[0]):
        size = runs[run, 1] - runs[run, 0]
        if not (0 <= runs[run, 0] <= runs[run, 1] <= values.shape[0] and 0 <= runs[run, 2] <= out.shape[0] - size):
            raise ValueError("A run lies outside its arrays.")
    with nogil:
        for run in range(runs.shape[0]):
            source, target, size = &values[runs[run, 0]], &out[runs[run, 2]], runs[run, 1] - runs[run, 0]
            for i in range(size):
                largest = max(largest, source[i])
                target[i] = <int32_t>source[i]
            if size and largest >= <uint64_t>limit:
                with gil:
                    return False
            if through:
                for i in range(size):
                    target[i] = through[target[i]]
    return True


def first_occurrences(const int32_t[::1] ids, uint8_t[::1] seen):
    """The `ids` that are not yet `seen`, each once, in order. Marks them as seen."""
    result = np.empty(min(ids.shape[0], seen.shape[0]), np.int32)
    cdef int32_t[::1] found = result
    cdef Py_ssize_t i, n = 0
    with nogil:
        for i in range(ids.shape[0]):
            if not 0 <= ids[i] < seen.shape[0]:
                with gil:
                    raise ValueError(f"The id {ids[i]} is outside a table of {seen.shape[0]} strings.")
            if not seen[ids[i]]:
                seen[ids[i]] = True
                found[n] = ids[i]
                n += 1
    return result[:n].copy()


cdef int check_offsets(const int64_t[::1] offsets, Py_ssize_t size) except -1:
    cdef Py_ssize_t i, n = offsets.shape[0]
    cdef bint sound = n > 0 and offsets[0] == 0 and offsets[n - 1] == size
    for i in range(1, n):
        sound &= offsets[i - 1] <= offsets[i]
    if not sound:
        raise ValueError("a table's offsets do not fit its text")
    return 0
