"""Dependency edges with prepositions folded into their labels."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t

import numpy as np

from ..native._codes import Codes


cpdef enum Place:
    OTHER = 0
    NOMINAL = 1
    PREPOSITION = 2
    MAYBE_PREPOSITION = 3
    CASE = 4
    OBJECT = 5


def fold(
    const int32_t[::1] head,
    const int32_t[::1] relation,
    Py_ssize_t n_relations,
    const uint8_t[::1] places,
    const int32_t[::1] form,
    const uint8_t[::1] present,
):
    cdef Py_ssize_t i, k, n_special = 0, n_folded = 0, count = 0, n = head.shape[0]
    if not n == relation.shape[0] == places.shape[0] == form.shape[0] == present.shape[0]:
        raise ValueError("The columns of this batch differ in length.")
    edges = np.empty((4, n), np.int32)
    cdef int32_t[::1] lower = edges[0], upper = edges[1], label = edges[2], special = edges[3]
    cdef uint8_t place, place_above
    with nogil:
        for i in range(n):
            if <uint32_t>relation[i] >= <size_t>n_relations:
                raise IndexError("A relation is outside its table.")
            place = places[i]
            upper[i], label[i] = head[i] | -<int32_t>(place == PREPOSITION), relation[i]
            special[n_special] = <int32_t>i
            n_special += place >= CASE

    codes_out = np.empty(n_special, np.int64)
    cdef int64_t[::1] codes = codes_out
    cdef int32_t above
    with nogil:
        for k in range(n_special):
            i = special[k]
            above = head[i]
            if <uint32_t>above >= <size_t>n:
                continue
            place_above = places[above]
            if places[i] == OBJECT:
                upper[i], label[i] = head[above], -1
                upper[above] |= -<int32_t>(place_above == MAYBE_PREPOSITION)
                special[n_folded], codes[n_folded] = <int32_t>i, <int64_t>form[above] << 32 | relation[above]
                n_folded += 1
            elif place_above == NOMINAL and label[above] >= 0 and present[i]:
                upper[i], label[above] = -1, -1
                special[n_folded], codes[n_folded] = above, <int64_t>form[i] << 32 | relation[above]
                n_folded += 1

    table = Codes()
    cdef int32_t[::1] numbers = table.add(codes_out[:n_folded])
    with nogil:
        for k in range(n_folded):
            label[special[k]] = <int32_t>n_relations + numbers[k]
        for i in range(n):
            above = upper[i]
            lower[count], upper[count], label[count] = <int32_t>i, above, label[i]
            count += (<uint32_t>above < <size_t>n) & present[i]
    return *edges[:3, :count], table.codes
