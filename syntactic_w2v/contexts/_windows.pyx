"""The arcs of a window."""

from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memcpy

import numpy as np

from .arcs import MAX_ARCS, TooManyArcs

cdef enum:
    BLOCK = 8  # Runs are copied in whole blocks, past their end, so that a random length costs no branch.


def window(
    const uint8_t[::1] kept,
    const int64_t[::1] offsets,
    const double[::1] profile,
    bint left,
    bint right,
    const double[::1] draws=None,
):
    cdef Py_ssize_t n = kept.shape[0], size = profile.shape[0], n_sentences = offsets.shape[0] - 1
    if n_sentences < 0 or (draws is not None and draws.shape[0] != n):
        raise ValueError("The columns of this batch differ in length.")
    cdef int32_t[::1] places = np.zeros(n + BLOCK + 1, np.int32)
    cdef int64_t[::1] starts = np.zeros(n_sentences + 1, np.int64)
    cdef int64_t total
    with nogil:
        total = close_gaps(kept, offsets, size, &places[0], &starts[0]) * (left + right)
    if total > MAX_ARCS:
        raise TooManyArcs

    words_out, contexts_out = np.empty(total + BLOCK, np.int32), np.empty(total + BLOCK, np.int32)
    weights_out = np.empty(total + 1 if draws is None else 1)
    cdef int32_t[::1] words = words_out, contexts = contexts_out
    cdef double[::1] weights = weights_out
    cdef double[::1] padded = np.zeros(size + BLOCK)
    padded[:size] = profile
    cdef bint drawn = draws is not None
    cdef Py_ssize_t sentence, j, d, before, after, radius = size, count = 0
    cdef int32_t context
    with nogil:
        for sentence in range(n_sentences):
            for j in range(starts[sentence], starts[sentence + 1]):
                context = places[j]
                if drawn:
                    radius = reach(&padded[0], size, draws[context])
                # A word before the context has the context on its right.
                before = min(radius, j - starts[sentence]) * right
                after = min(radius, starts[sentence + 1] - j - 1) * left
                copy_run(&words[count], &contexts[count], &places[j - before], context, before)
                copy_run(&words[count + before], &contexts[count + before], &places[j + 1], context, after)
                if not drawn:
                    for d in range(before):
                        weights[count + d] = padded[before - 1 - d]
                    for d in range(after):
                        weights[count + before + d] = padded[d]
                count += before + after
    return words_out[:count], contexts_out[:count], None if drawn else weights_out[:count]


cdef int64_t close_gaps(
    const uint8_t[::1] kept, const int64_t[::1] offsets, Py_ssize_t size, int32_t* places, int64_t* starts
) noexcept nogil:
    """List the kept positions and each sentence's start among them. Returns the arcs on one side."""
    cdef Py_ssize_t sentence, position = 0, count = 0
    cdef int64_t length, radius, stop, total = 0
    for sentence in range(offsets.shape[0] - 1):
        stop = min(offsets[sentence + 1], kept.shape[0])
        while position < stop:
            places[count] = <int32_t>position
            count += kept[position] != 0
            position += 1
        starts[sentence + 1] = count
        length = count - starts[sentence]
        radius = min(size, length)
        total += radius * length - radius * (radius + 1) // 2
    return total


cdef inline Py_ssize_t reach(const double* profile, Py_ssize_t size, double draw) noexcept nogil:
    """How many distances weigh more than `draw`. Weights never rise with distance."""
    cdef Py_ssize_t k, start = 0, radius = 0
    while radius == start and start < size:
        for k in range(BLOCK):
            radius += profile[start + k] > draw
        start += BLOCK
    return min(radius, size)


cdef inline void copy_run(
    int32_t* words, int32_t* contexts, const int32_t* places, int32_t context, Py_ssize_t length
) noexcept nogil:
    cdef Py_ssize_t k, start = 0
    while True:
        memcpy(words + start, places + start, BLOCK * sizeof(int32_t))
        for k in range(BLOCK):
            contexts[start + k] = context
        start += BLOCK
        if start >= length:
            return
