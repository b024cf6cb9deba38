"""From arcs between positions to pairs of ids.

Masks are unpredictable, so the loops write every candidate and advance only past those that count.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport qsort
from libc.string cimport memcpy

from ...native.random cimport random_at

import numpy as np

from ...contexts.arcs import MAX_ARCS, TooManyArcs


cpdef enum Masked:
    RARE = -3
    SKIPPED = -2
    UNUSED = -1


cdef extern from *:
    void __builtin_prefetch(const void*) nogil

cdef enum:
    BLOCK = 512
    AHEAD = 48  # How many look-ups ahead to fetch a slot.


cdef inline int32_t masked(const int32_t* row, int32_t draw) noexcept nogil:
    """The row's id or state if `draw` is at most its threshold, and otherwise no better than SKIPPED."""
    cdef int32_t skipped = -<int32_t>(draw > row[1]) & -<int32_t>(row[0] > <int32_t>SKIPPED)
    return (row[0] & ~skipped) | (<int32_t>SKIPPED & skipped)


cdef inline int within(int32_t index, Py_ssize_t n) except -1 nogil:
    if <uint32_t>index >= <size_t>n:
        raise IndexError("An index is outside its table.")
    return 0


cdef same_length(Py_ssize_t n, tuple columns):
    for column in columns:
        if column is not None and len(column) != n:
            raise ValueError("These columns differ in length.")


def subkey(uint64_t key, uint64_t number):
    return random_at(key, number)


def count_tokens(const int32_t[::1] ids, const uint8_t[::1] present, int64_t[::1] counts):
    cdef Py_ssize_t i
    same_length(ids.shape[0], (present,))
    with nogil:
        for i in range(ids.shape[0]):
            within(ids[i], counts.shape[0])
            counts[ids[i]] += present[i]


def states(const int32_t[::1] ids, const uint8_t[::1] present, const int32_t[:, ::1] table, uint64_t key):
    cdef Py_ssize_t i, n = ids.shape[0], width = table.shape[1], n_rows = table.shape[0]
    same_length(n, (present,))
    if n_rows == 0 or width not in (2, 4):
        raise ValueError("This table has the wrong shape.")
    result = np.empty((width // 2, n), np.int32)
    cdef int32_t[:, ::1] out = result
    cdef const int32_t* rows = &table[0, 0]
    cdef int32_t* word_states = &out[0, 0]
    cdef int32_t* context_states = &out[width // 2 - 1, 0]
    cdef uint32_t numbers[BLOCK]
    cdef int32_t drawn[BLOCK]
    cdef int32_t found[4 * BLOCK]
    cdef Py_ssize_t size, start = 0
    cdef uint32_t outside = 0
    cdef uint64_t bits
    # In blocks, so that the rows come from memory while the random numbers are made.
    with nogil:
        while start < n:
            size = min(<Py_ssize_t>BLOCK, n - start)
            for i in range(size):
                numbers[i] = (<uint32_t>ids[start + i] + 1) & -<uint32_t>present[start + i]
                outside |= numbers[i] >= <uint32_t>n_rows
            if outside:
                raise IndexError("An id is outside its table.")
            for i in range((size + 1) // 2):
                __builtin_prefetch(rows + width * numbers[2 * i])
                __builtin_prefetch(rows + width * numbers[min(2 * i + 1, size - 1)])
                bits = random_at(key, start + i)
                drawn[2 * i] = bits & 0x7FFFFFFF
                drawn[2 * i + 1] = bits >> 33
            if width == 2:
                for i in range(size):
                    memcpy(&found[2 * i], rows + 2 * numbers[i], 2 * sizeof(int32_t))
                for i in range(size):
                    word_states[start + i] = masked(&found[2 * i], drawn[i])
            else:
                for i in range(size):
                    memcpy(&found[4 * i], rows + 4 * numbers[i], 4 * sizeof(int32_t))
                for i in range(size):
                    word_states[start + i] = masked(&found[4 * i], drawn[i])
                    context_states[start + i] = masked(&found[4 * i + 2], drawn[i])
            start += size
    return result


def draws(Py_ssize_t n, uint64_t key, uint32_t lap, uint32_t n_laps):
    cdef Py_ssize_t i
    cdef uint64_t bits
    result = np.empty(n)
    cdef double[::1] out = result
    with nogil:
        for i in range(n):
            bits = random_at(key, i)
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


def chain_pairs(list chains, const int32_t[::1] word_states, const int32_t[::1] context_states):
    cdef Py_ssize_t i, level, up, down, n_left, n_live = 0, count = 0, n = word_states.shape[0]
    same_length(n, (context_states, *[chain[0] for chain in chains]))
    cdef int32_t[::1] live, lower, upper
    live, lower, upper = np.empty((3, n + 1), np.int32)
    with nogil:
        for i in range(n):
            live[n_live] = <int32_t>i
            n_live += (word_states[i] & context_states[i]) >= 0

    cdef const int32_t[::1] parent
    cdef Py_ssize_t room = 0, limit = MAX_ARCS
    for parent, up, down in chains:
        if max(up, down) <= 2:
            room += n_live * (up + down)
            continue
        with nogil:
            level, n_left = 0, n_live
            while n_left and level < max(up, down) and room <= limit:
                n_left = climb(parent, &live[0] if level == 0 else NULL, &lower[0], &upper[0], n_left)
                room, level = room + n_left * ((level < up) + (level < down)), level + 1
    if room > limit:
        raise TooManyArcs

    result = np.empty((3, room + 1), np.int32)
    cdef int32_t[:, ::1] out = result
    for parent, up, down in chains:
        with nogil:
            level, n_left = 0, n_live
            while n_left and level < max(up, down):
                n_left = climb(parent, &live[0] if level == 0 else NULL, &lower[0], &upper[0], n_left)
                if level < up:
                    count = append(&lower[0], &upper[0], n_left, &word_states[0], &context_states[0], out, count)
                if level < down:
                    count = append(&upper[0], &lower[0], n_left, &word_states[0], &context_states[0], out, count)
                level += 1
    return tuple(result[:, :count])


cdef Py_ssize_t climb(
    const int32_t[::1] parent, const int32_t* start, int32_t* lower, int32_t* upper, Py_ssize_t n
) noexcept nogil:
    """Move the upper end of each walk one step, from `start` if given. Returns how many walks are left."""
    cdef const int32_t* low = start if start else lower
    cdef const int32_t* high = start if start else upper
    cdef Py_ssize_t i, count = 0
    cdef int32_t above
    for i in range(n):
        above = parent[high[i]]
        lower[count], upper[count] = low[i], above
        count += <uint32_t>above < <size_t>parent.shape[0]
    return count


cdef Py_ssize_t append(
    const int32_t* words,
    const int32_t* contexts,
    Py_ssize_t n,
    const int32_t* word_states,
    const int32_t* context_states,
    int32_t[:, ::1] out,
    Py_ssize_t count,
) noexcept nogil:
    cdef int32_t* word_ids = &out[0, 0]
    cdef int32_t* context_ids = &out[1, 0]
    cdef int32_t* places = &out[2, 0]
    cdef Py_ssize_t i
    cdef int32_t word, context, place
    for i in range(n):
        place = contexts[i]
        word = word_states[words[i]]
        context = context_states[place]
        word_ids[count] = word
        context_ids[count] = context
        places[count] = place
        count += (word | context) >= 0
    return count


def labelled_pairs(
    const int32_t[::1] words,
    const int32_t[::1] contexts,
    const double[::1] weights,
    const int32_t[::1] labels,
    const int32_t[::1] label_numbers,
    const int32_t[::1] word_states,
    const int32_t[::1] context_states,
    const int32_t[::1] types,
):
    cdef Py_ssize_t i, count = 0, n = words.shape[0], n_words = word_states.shape[0]
    same_length(n, (contexts, weights, labels))
    same_length(n_words, (context_states, types))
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
            count += (word | label | token | (max(word_states[place], context_states[place]) - <int32_t>SKIPPED)) >= 0
    return ids_out[0, :count], codes_out[:count], ids_out[1, :count], weights_out[:count] if weighted else None


cdef inline size_t slot_in(uint32_t region, uint32_t label, uint32_t probe) noexcept nogil:
    cdef uint32_t half = region & -region
    return region - half + (((label * <uint32_t>0x9E3779B1 >> 8) + probe) & (2 * half - 1))


def fill_slots(const int64_t[::1] codes, const int64_t[::1] ids, Py_ssize_t n_slots):
    cdef Py_ssize_t i, ahead, n = codes.shape[0]
    same_length(n, (ids,))
    result = np.full((n_slots, 2), -1, np.int32)
    cdef int32_t[:, ::1] slots = result
    cdef uint32_t probe
    cdef size_t at
    with nogil:
        for i in range(n):
            ahead = min(i + AHEAD, n - 1)
            __builtin_prefetch(&slots[slot_in(<uint32_t>codes[ahead], codes[ahead] >> 32, 0), 0])
            for probe in range(n_slots):
                at = slot_in(<uint32_t>codes[i], codes[i] >> 32, probe)
                within(<int32_t>at, n_slots)
                if slots[at, 1] < 0:
                    slots[at, 0], slots[at, 1] = codes[i] >> 32, <int32_t>ids[i]
                    break
    return result


def thin(
    int32_t[::1] words,
    const int64_t[::1] codes,
    int32_t[::1] places,
    double[::1] weights,
    const int32_t[:, ::1] slots,
    const int32_t[::1] thresholds,
    uint64_t key,
):
    cdef Py_ssize_t i, ahead, count = 0, n = words.shape[0], last = thresholds.shape[0] - 1
    same_length(n, (codes, places, weights))
    cdef bint weighted = weights is not None
    result = np.empty(n, np.int32)
    cdef int32_t[::1] contexts = result
    cdef const int32_t* table = &slots[0, 0]
    cdef const int32_t* slot
    cdef int32_t place, context, draw
    cdef uint32_t label, probe
    with nogil:
        for i in range(n):
            ahead = min(i + AHEAD, n - 1)
            __builtin_prefetch(table + 2 * slot_in(<uint32_t>codes[ahead], codes[ahead] >> 32, 0))
            within(<int32_t>codes[i], slots.shape[0])
            label, probe = codes[i] >> 32, 0
            slot = table + 2 * slot_in(<uint32_t>codes[i], label, 0)
            # One test for "another label" and "not empty", since hits and misses come in no predictable order.
            while min(<uint32_t>slot[0] ^ label, <uint32_t>(slot[1] + 1)):
                probe += 1
                slot = table + 2 * slot_in(<uint32_t>codes[i], label, probe)
            contexts[i] = slot[1]
        for i in range(n):
            context, place = contexts[i], places[i]
            words[count], contexts[count], places[count] = words[i], context, place
            if weighted:
                weights[count] = weights[i]
            draw = random_at(key, <uint64_t>context << 32 | <uint32_t>place) >> 33
            count += draw <= thresholds[min(context + 1, last)]
    return result[:count]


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


def bags(
    const int32_t[::1] words, const int32_t[::1] contexts, const int32_t[::1] places, Py_ssize_t n_words, bint mixed
):
    cdef Py_ssize_t i, start = 0, n_bags = 0, n = words.shape[0]
    same_length(n, (contexts, places))
    result = np.empty((3, n + 1), np.int32)
    cdef int32_t[::1] out_words = result[0], out_contexts = result[1], ends = result[2]
    cdef int32_t[::1] next_free = np.zeros(n_words + 1, np.int32)
    cdef uint64_t[::1] pairs = np.empty(n + 1, np.uint64)
    cdef uint8_t[::1] opens = np.zeros(n + 1, np.uint8)
    with nogil:
        for i in range(n):
            within(places[i], n_words)
            next_free[places[i] + 1] += 1
        for i in range(n_words):
            next_free[i + 1] += next_free[i]
            opens[next_free[i + 1]] = True
        for i in range(n):
            pairs[next_free[places[i]]] = <uint64_t>contexts[i] << 32 | <uint32_t>words[i]
            next_free[places[i]] += 1
        for i in range(n_words * mixed):
            sort(&pairs[start], next_free[i] - start)
            start = next_free[i]
        pairs[n] = 0
        for i in range(n):
            out_words[i] = <int32_t>pairs[i]
            out_contexts[n_bags], ends[n_bags] = <int32_t>(pairs[i] >> 32), <int32_t>(i + 1)
            n_bags += opens[i + 1] | (pairs[i + 1] >> 32 != pairs[i] >> 32)
    return result[0, :n], result[1, :n_bags], np.diff(result[2, :n_bags], prepend=np.int32(0))


cdef inline void sort(uint64_t* values, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t i, k
    if n > 16:
        qsort(values, n, sizeof(uint64_t), compare)
        return
    for i in range(1, n):
        for k in range(i, 0, -1):
            values[k - 1], values[k] = min(values[k - 1], values[k]), max(values[k - 1], values[k])


cdef int compare(const void* a, const void* b) noexcept nogil:
    return ((<uint64_t*>a)[0] > (<uint64_t*>b)[0]) - ((<uint64_t*>a)[0] < (<uint64_t*>b)[0])


def add_up(const int32_t[::1] ids, const double[::1] weights, double[::1] totals):
    cdef Py_ssize_t i
    same_length(ids.shape[0], (weights,))
    cdef bint weighted = weights is not None
    with nogil:
        for i in range(ids.shape[0]):
            within(ids[i], totals.shape[0])
            totals[ids[i]] += weights[i] if weighted else 1
