"""Dependency edges with prepositions folded into their labels."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t

import numpy as np


cpdef enum Part:
    OTHER = 0
    NOMINAL = 1
    CASE = 2
    PREPOSITION = 3
    MAYBE_PREPOSITION = 4
    OBJECT = 5


def fold(
    const int32_t[::1] head,
    const int32_t[::1] relation,
    const uint8_t[::1] parts,
    const int32_t[::1] form,
    const uint8_t[::1] present,
):
    cdef Py_ssize_t i, count = 0, n = head.shape[0]
    if not n == relation.shape[0] == form.shape[0] == present.shape[0]:
        raise ValueError("The columns of this batch differ in length.")
    # Slot n stands for the head of a root.
    cdef uint8_t[::1] part = np.zeros(n + 1, np.uint8), has_object = np.zeros(n + 1, np.uint8)
    cdef int32_t[::1] marker = np.full(n + 1, -1, np.int32)
    edges, codes_out = np.empty((2, n + 1), np.int32), np.empty(n + 1, np.int64)
    cdef int32_t[::1] lower = edges[0], upper = edges[1]
    cdef int64_t[::1] codes = codes_out
    cdef Py_ssize_t above, named, folded
    cdef bint is_object, gone
    with nogil:
        for i in range(n):
            if <uint32_t>relation[i] >= <size_t>parts.shape[0]:
                raise IndexError("A relation is outside its table.")
            part[i] = parts[relation[i]]
        # Leftwards, so that the first of several case markers stays.
        for i in range(n - 1, -1, -1):
            above = slot(head[i], n)
            has_object[above] |= part[i] == OBJECT
            marker[choose((part[i] == CASE) & (part[above] == NOMINAL) & (present[i] != 0), above, n)] = <int32_t>i
        for i in range(n):
            above = slot(head[i], n)
            is_object = (part[i] == OBJECT) & (above < n)
            named = choose(is_object, above, i)
            folded = choose(is_object, above, marker[i])
            gone = (marker[above] == i) | (part[i] == PREPOSITION)
            gone |= (part[i] == MAYBE_PREPOSITION) & has_object[i]
            lower[count], upper[count] = <int32_t>i, head[named]
            codes[count] = choose(folded >= 0, <int64_t>form[max(folded, 0)] + 1, 0) << 32 | relation[named]
            count += (not gone) & (present[i] != 0) & (slot(head[named], n) < n)
    return edges[0, :count], edges[1, :count], codes_out[:count]


cdef inline Py_ssize_t slot(int32_t position, Py_ssize_t n) noexcept nogil:
    return min(<size_t><uint32_t>position, <size_t>n)


cdef inline int64_t choose(bint condition, int64_t yes, int64_t no) noexcept nogil:
    """A conditional that cannot be compiled to a branch, which parse trees would mispredict."""
    return no ^ ((yes ^ no) & -<int64_t>condition)
