"""From arcs between positions to pairs of ids.

Masks are unpredictable, so the loops write every candidate and advance only past those that count. Random
numbers are hashes of a key and a position: any loop can have any of them, and threads share no state.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

import numpy as np

from ...contexts.limits import MAX_ARCS, TooManyArcs


cpdef enum State:
    RARE = -3
    SKIPPED = -2
    UNUSED = -1


cdef inline uint64_t scramble(uint64_t key, uint64_t counter) noexcept nogil:
    """The `counter`th number of the SplitMix64 sequence that starts at `key`."""
    cdef uint64_t bits = key + (counter + 1) * 0x9E3779B97F4A7C15ULL
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9ULL
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBULL
    return bits ^ (bits >> 31)


cdef inline bint survives(uint64_t key, uint64_t counter, int32_t threshold) noexcept nogil:
    return <int32_t>(scramble(key, counter) >> 33) <= threshold


cdef inline int within(int32_t index, Py_ssize_t n) except -1 nogil:
    if <uint32_t>index >= <size_t>n:
        raise IndexError("An index is outside its table.")
    return 0


cdef same_length(Py_ssize_t n, tuple columns):
    for column in columns:
        if column is not None and len(column) != n:
            raise ValueError("These columns differ in length.")


def subkey(uint64_t key, uint64_t number):
    return scramble(key, number)


def count_tokens(const int32_t[::1] ids, const uint8_t[::1] present, int64_t[::1] counts):
    cdef Py_ssize_t i
    same_length(ids.shape[0], (present,))
    with nogil:
        for i in range(ids.shape[0]):
            within(ids[i], counts.shape[0])
            counts[ids[i]] += present[i]


def states(const int32_t[::1] ids, const uint8_t[::1] present, const int32_t[:, ::1] table, uint64_t key):
    cdef Py_ssize_t i, n = ids.shape[0]
    same_length(n, (present,))
    same_length(2, (table.T,))
    result = np.empty(n, np.int32)
    cdef int32_t[::1] out = result
    cdef const int32_t* row
    cdef int32_t ceiling
    with nogil:
        for i in range(n):
            within(ids[i], table.shape[0])
            row = &table[0, 0] + 2 * <Py_ssize_t>ids[i]
            ceiling = <int32_t>SKIPPED + (-survives(key, i, row[1]) & 0x7FFFFFFF)
            ceiling = <int32_t>RARE ^ ((ceiling ^ <int32_t>RARE) & -(present[i] != 0))
            out[i] = min(row[0], ceiling)
    return result


def draws(Py_ssize_t n, uint64_t key, uint32_t lap, uint32_t n_laps):
    cdef Py_ssize_t i
    cdef uint64_t bits
    result = np.empty(n)
    cdef double[::1] out = result
    with nogil:
        for i in range(n):
            bits = scramble(key, i)
            out[i] = <int64_t>(bits >> 32) / 4294967296.0
            if n_laps > 1:
                out[i] += <uint32_t>((bits & 0x7FFFFFFF) + lap) % n_laps
    return result


def plain_pairs(
    const int32_t[::1] words,
    const int32_t[::1] contexts,
    const double[::1] weights,
    const int32_t[::1] word_states,
    const int32_t[::1] context_states,
):
    cdef Py_ssize_t i, count = 0, n = words.shape[0], n_words = word_states.shape[0]
    same_length(n, (contexts, weights))
    same_length(n_words, (context_states,))
    cdef bint weighted = weights is not None
    ids_out, weights_out = np.empty((3, n), np.int32), np.empty(n if weighted else 0)
    cdef int32_t[::1] word_ids = ids_out[0], context_ids = ids_out[1], places = ids_out[2]
    cdef double[::1] kept_weights = weights_out
    cdef int32_t word, context, place
    with nogil:
        for i in range(n):
            place = contexts[i]
            within(words[i], n_words)
            within(place, n_words)
            word, context = word_states[words[i]], context_states[place]
            word_ids[count], context_ids[count], places[count] = word, context, place
            if weighted:
                kept_weights[count] = weights[i]
            count += (word | context) >= 0
    return *ids_out[:, :count], weights_out[:count] if weighted else None


def labelled_pairs(
    const int32_t[::1] words,
    const int32_t[::1] contexts,
    const double[::1] weights,
    const int32_t[::1] labels,
    const int32_t[::1] label_numbers,
    const int32_t[::1] word_states,
    const int32_t[::1] types,
):
    cdef Py_ssize_t i, count = 0, n = words.shape[0], n_words = word_states.shape[0]
    same_length(n, (contexts, weights, labels))
    same_length(n_words, (types,))
    cdef bint weighted = weights is not None
    ids_out, codes_out = np.empty((2, n), np.int32), np.empty(n, np.int64)
    weights_out = np.empty(n if weighted else 0)
    cdef int32_t[::1] word_ids = ids_out[0], places = ids_out[1]
    cdef int64_t[::1] codes = codes_out
    cdef double[::1] kept_weights = weights_out
    cdef int32_t word, label, token, place
    with nogil:
        for i in range(n):
            place = contexts[i]
            within(words[i], n_words)
            within(place, n_words)
            within(labels[i], label_numbers.shape[0])
            word, label, token = word_states[words[i]], label_numbers[labels[i]], types[place]
            word_ids[count], places[count] = word, place
            codes[count] = <uint64_t>label << 32 | <uint32_t>token
            if weighted:
                kept_weights[count] = weights[i]
            count += (word | label | token) >= 0
    return ids_out[0, :count], codes_out[:count], ids_out[1, :count], weights_out[:count] if weighted else None


def thin(
    int32_t[::1] words,
    int32_t[::1] contexts,
    int32_t[::1] places,
    double[::1] weights,
    const int32_t[:, ::1] table,
    uint64_t key,
):
    cdef Py_ssize_t i, count = 0, n = words.shape[0]
    same_length(n, (contexts, places, weights))
    same_length(2, (table.T,))
    cdef bint weighted = weights is not None
    cdef const int32_t* row
    cdef int32_t place
    with nogil:
        for i in range(n):
            within(contexts[i] + 1, table.shape[0])
            row, place = &table[0, 0] + 2 * (<Py_ssize_t>contexts[i] + 1), places[i]
            words[count], contexts[count], places[count] = words[i], row[0], place
            if weighted:
                weights[count] = weights[i]
            count += (row[0] >= 0) & survives(key, <uint64_t>row[0] << 32 | <uint32_t>place, row[1])
    return count


def repeat(
    const int32_t[::1] words,
    const int32_t[::1] contexts,
    const int32_t[::1] places,
    const double[::1] weights,
    const double[::1] draws,
    int n_laps,
):
    cdef Py_ssize_t i, k, count = 0, n = words.shape[0]
    same_length(n, (contexts, places, weights))
    cdef int32_t[::1] repeats = np.empty(n, np.int32)
    cdef double excess
    with nogil:
        for i in range(n):
            within(places[i], draws.shape[0])
            excess = weights[i] - draws[places[i]]
            repeats[i] = excess > 0
            if excess > n_laps:
                excess = min(excess / n_laps, 2e9)
                repeats[i] = <int32_t>excess + (<int32_t>excess < excess)
            count += repeats[i]
    if count > MAX_ARCS:
        raise TooManyArcs
    result = np.empty((3, count + 1), np.int32)
    cdef int32_t[::1] out_words = result[0], out_contexts = result[1], out_places = result[2]
    count = 0
    with nogil:
        for i in range(n):
            out_words[count], out_contexts[count], out_places[count] = words[i], contexts[i], places[i]
            for k in range(count + 1, count + repeats[i]):
                out_words[k], out_contexts[k], out_places[k] = words[i], contexts[i], places[i]
            count += repeats[i]
    return tuple(result[:, :count])


def add_up(const int32_t[::1] ids, const double[::1] weights, double[::1] totals):
    cdef Py_ssize_t i
    same_length(ids.shape[0], (weights,))
    cdef bint weighted = weights is not None
    with nogil:
        for i in range(ids.shape[0]):
            within(ids[i], totals.shape[0])
            totals[ids[i]] += weights[i] if weighted else 1
