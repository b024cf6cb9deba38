"""Stored heads, which count from 1 within each sentence."""

from libc.stdint cimport int32_t, int64_t, uint32_t

from ._buffers cimport find_cycle

import numpy as np


def head_positions(const int32_t[::1] heads, const int64_t[::1] offsets):
    """Each word's head as an index into `heads`, or -1 for a root."""
    result = np.empty(heads.shape[0], np.int32)
    cdef int32_t[::1] positions = result
    cdef Py_ssize_t sentence, word, start, stop
    cdef int32_t head
    cdef bint sound = offsets.shape[0] > 0 and offsets[0] == 0 and offsets[offsets.shape[0] - 1] == heads.shape[0]
    with nogil:
        for sentence in range(offsets.shape[0] - 1):
            start, stop = offsets[sentence], offsets[sentence + 1]
            sound &= 0 <= start <= stop <= heads.shape[0]
            if not sound:
                break
            for word in range(start, stop):
                head = heads[word]
                sound &= <uint32_t>head <= <uint32_t>(stop - start)
                positions[word] = <int32_t>(start + head - 1) | -<int32_t>(head == 0)
    if not sound:
        raise ValueError("a head is outside its sentence")
    return result


def check_trees(const int32_t[::1] heads, const int64_t[::1] offsets):
    cdef int32_t[::1] seen = head_positions(heads, offsets)  # Checks the ranges, and is the right size.
    cdef Py_ssize_t sentence, start, cycle = 0
    with nogil:
        for sentence in range(offsets.shape[0] - 1):
            start = offsets[sentence]
            cycle |= find_cycle(&heads[start], &seen[start], offsets[sentence + 1] - start)
    if cycle:
        raise ValueError("its heads form a cycle")


def depths(const int32_t[::1] parent):
    cdef Py_ssize_t i, n = parent.shape[0]
    result = np.full(n, -1, np.int32)
    cdef int32_t[::1] depth = result
    cdef int32_t node, steps
    with nogil:
        for i in range(n):
            node, steps = <int32_t>i, 0
            while depth[node] < 0 and <uint32_t>parent[node] < <size_t>n and steps < n:
                node, steps = parent[node], steps + 1
            depth[node] = max(depth[node], 0)
            node, steps = <int32_t>i, steps + depth[node]
            while depth[node] < 0:
                depth[node] = steps
                node, steps = parent[node], steps - 1
    return result
