"""Walks over a forest, given as each word's parent or a negative number.

Trees branch unpredictably, so the loops write every candidate and advance only past those that count.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t

import numpy as np

from ..corpus._trees import depths
from .arcs import MAX_ARCS, TooManyArcs

cdef enum:
    STEP_BITS = 10
    LONGEST_PATH = 6

PATH_STEP_BITS = STEP_BITS


cdef inline bint inside(int32_t position, Py_ssize_t n) noexcept nogil:
    return <uint32_t>position < <size_t>n


cdef inline Py_ssize_t or_spare(int32_t position, Py_ssize_t n) noexcept nogil:
    """`position`, or for a missing one the spare slot at the end of a scratch array."""
    return min(<size_t><uint32_t>position, <size_t>n)


def chains(const int32_t[::1] parent, Py_ssize_t length, bint both_ways=False):
    cdef Py_ssize_t i, start = 0, stop, count = 0, n = parent.shape[0], level = 1
    cdef Py_ssize_t room = n * length if length <= 4 else np.minimum(depths(parent), length).sum(dtype=np.int64)
    if room * (1 + both_ways) > MAX_ARCS:
        raise TooManyArcs
    lower_out, upper_out = np.empty((2, room * (1 + both_ways) + 1), np.int32)
    cdef int32_t[::1] lower = lower_out, upper = upper_out
    cdef int32_t above
    with nogil:
        for i in range(n):
            lower[count], upper[count] = <int32_t>i, parent[i]
            count += inside(parent[i], n) & (count < room)
        while level < length and start < count:
            stop = count
            for i in range(start, stop):
                above = parent[upper[i]]
                lower[count], upper[count] = lower[i], above
                count += inside(above, n) & (count < room)
            start, level = stop, level + 1
        if both_ways:
            for i in range(count):
                lower[count + i], upper[count + i] = upper[i], lower[i]
            count *= 2
    return lower_out[:count], upper_out[:count]


def previous_siblings(const int32_t[::1] head, const uint8_t[::1] present):
    cdef Py_ssize_t i, family, n = min(head.shape[0], present.shape[0])
    result = np.empty(n, np.int32)
    cdef int32_t[::1] previous = result, latest = np.full(n + 1, -1, np.int32)
    with nogil:
        for i in range(n):
            family = or_spare(head[i] | -(present[i] == 0), n)
            previous[i] = latest[family] | -(family == n)
            latest[family] = <int32_t>i
    return result


def neighbourhoods(const int32_t[::1] head, Py_ssize_t depth):
    cdef Py_ssize_t i, k, n = head.shape[0]
    # Each word's neighbours are `neighbours[first[word]:first[word + 1]]`.
    cdef int32_t[::1] first = np.zeros(n + 3, np.int32), neighbours = np.zeros(2 * n + 4, np.int32)
    with nogil:
        for i in range(n):
            first[i + 2] += inside(head[i], n)
            first[or_spare(head[i], n) + 2] += 1
        for i in range(n):
            first[i + 2] += first[i + 1]
        for i in range(n):
            if inside(head[i], n):
                neighbours[first[i + 1]] = head[i]
                first[i + 1] += 1
                neighbours[first[head[i] + 1]] = <int32_t>i
                first[head[i] + 1] += 1

    # A walk is its start, its end and the word before its end. Each level adds a step that does not turn back.
    everyone = np.arange(n, dtype=np.int32)
    cdef int32_t[::1] start = everyone, end = everyone, before = np.full(n, -1, np.int32)
    cdef int32_t[:, ::1] longer
    cdef Py_ssize_t room, count, total = 0
    cdef int32_t node, origin, back, at, stop
    levels = []
    for _ in range(depth):
        room = 0
        with nogil:
            for i in range(end.shape[0]):
                room += first[end[i] + 1] - first[end[i]]
        if total + room - end.shape[0] > MAX_ARCS:
            raise TooManyArcs
        walks = np.empty((3, room + 1), np.int32)
        longer, count = walks, 0
        with nogil:
            for i in range(end.shape[0]):
                origin, node, back = start[i], end[i], before[i]
                at, stop = first[node], first[node + 1]
                while at < stop:
                    for k in range(at, at + 4):
                        longer[0, count], longer[1, count], longer[2, count] = origin, neighbours[k], node
                        count += (k < stop) & (neighbours[k] != back)
                    at += 4
        levels.append(walks[:2, :count])
        total += count
        if count == 0:
            break
        start, end, before = walks[:, :count]
    return tuple(np.concatenate(levels, axis=1))


def paths(
    const int32_t[::1] head, const int32_t[::1] relation, const int32_t[::1] words, const int32_t[::1] contexts
):
    cdef Py_ssize_t i, n = min(head.shape[0], relation.shape[0]), n_arcs = min(words.shape[0], contexts.shape[0])
    cdef int32_t[::1] depth = depths(head)
    result = np.empty(n_arcs, np.int64)
    cdef int64_t[::1] codes = result
    cdef int64_t up, down
    cdef int n_up, n_down
    cdef int32_t a, b
    with nogil:
        for i in range(n_arcs):
            a, b = words[i], contexts[i]
            up = down = n_up = n_down = 0
            while a != b and inside(a, n) and inside(b, n) and n_up + n_down < LONGEST_PATH:
                if depth[a] > depth[b]:
                    up |= <int64_t>(2 * relation[a] + 3) << (STEP_BITS * n_up)
                    a, n_up = head[a], n_up + 1
                else:
                    down = down << STEP_BITS | (2 * relation[b] + 2)
                    b, n_down = head[b], n_down + 1
            codes[i] = up | down << (STEP_BITS * n_up) if a == b and inside(a, n) else -1
    return result
