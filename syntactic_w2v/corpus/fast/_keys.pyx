"""Attributes of characters and words as 64-bit hashes, and a table that numbers such keys.

Saved parsers hold these keys, so a change to a hash needs a new version of the format.
"""

cimport cython
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t, uint32_t, uint64_t

from ._strings import check_ranges

import numpy as np

cdef extern from * nogil:
    void prefetch "__builtin_prefetch"(const void *address)

cdef enum:
    AHEAD = 16  # Keys whose slots are on their way from memory.
    N_SUFFIXES = 6
    N_PREFIXES = 3
    LONGEST_SHAPE = 6

cdef enum:
    FORM, LOWER, SHAPE, LENGTH, SUFFIX, PREFIX = SUFFIX + N_SUFFIXES, N_WORD_KEYS = PREFIX + N_PREFIXES

cdef enum:
    CHARACTER, KIND, PAIR, TRIPLE, KINDS, RUN_BEFORE, RUN_AFTER, N_CHARACTER_KEYS

WORD_KEYS = (
    "form", "lower", "shape", "length",
    *[f"suffix{n + 1}" for n in range(N_SUFFIXES)], *[f"prefix{n + 1}" for n in range(N_PREFIXES)],
)
CHARACTER_KEYS = ("character", "kind", "pair", "triple", "kinds", "run before", "run after")


cdef inline uint64_t extended(uint64_t key, uint64_t code) noexcept nogil:
    key = (key + code + 1) * 0x9E3779B97F4A7C15ULL
    return key ^ key >> 29


def combined(const uint64_t[::1] keys, const int64_t[::1] codes):
    """A key for each key and code together."""
    if keys.shape[0] != codes.shape[0]:
        raise ValueError("each key needs one code")
    result = np.empty(keys.shape[0], np.uint64)
    cdef uint64_t[::1] out = result
    cdef int64_t i
    with nogil:
        for i in range(keys.shape[0]):
            out[i] = extended(extended(keys[i], 0), <uint64_t>codes[i])
    return result


def word_keys(
    const uint32_t[::1] codes, const uint32_t[::1] lowered, const uint8_t[::1] kinds,
    const int64_t[::1] starts, const int64_t[::1] stops,
):
    """A row for each of WORD_KEYS and a column for each word. A short word is its own longer affixes."""
    check_ranges(starts, stops, min(codes.shape[0], lowered.shape[0], kinds.shape[0]))
    result = np.zeros((N_WORD_KEYS, starts.shape[0]), np.uint64)
    cdef uint64_t[:, ::1] keys = result
    cdef uint64_t form, lower, shape, suffix, prefix
    cdef int64_t word, at, start, stop, n, n_runs
    with nogil:
        for word in range(starts.shape[0]):
            start, stop = starts[word], stops[word]
            form = lower = shape = suffix = prefix = n_runs = 0
            for at in range(start, stop):
                form, lower = extended(form, codes[at]), extended(lower, lowered[at])
                if (at < start + 2 or kinds[at] != kinds[at - 1]) and n_runs < LONGEST_SHAPE:
                    shape = extended(shape, kinds[at])
                    n_runs += 1
            keys[FORM, word], keys[LOWER, word], keys[SHAPE, word] = form, lower, shape
            keys[LENGTH, word] = min(stop - start, 12)
            for n in range(N_SUFFIXES):
                suffix = extended(suffix, lowered[stop - 1 - n] if n < stop - start else 0)
                keys[SUFFIX + n, word] = suffix
            for n in range(N_PREFIXES):
                prefix = extended(prefix, lowered[start + n] if n < stop - start else 0)
                keys[PREFIX + n, word] = prefix
    return result


def character_keys(
    const uint32_t[::1] codes, const uint8_t[::1] kinds, const uint8_t[::1] is_letter,
    const int64_t[::1] starts, const int64_t[::1] stops,
):
    """A row for each of CHARACTER_KEYS and a column for each code, which describes the gap after it.

    A run is the letters on one side of the gap, after any one other character, with the character across the gap.
    """
    check_ranges(starts, stops, min(codes.shape[0], kinds.shape[0], is_letter.shape[0]))
    result = np.zeros((N_CHARACTER_KEYS, codes.shape[0]), np.uint64)
    cdef uint64_t[:, ::1] keys = result
    cdef uint64_t run, window
    cdef uint32_t following
    cdef int64_t chunk, at, start, stop, other
    with nogil:
        for chunk in range(starts.shape[0]):
            start, stop = starts[chunk], stops[chunk]
            run = 0
            for at in range(start, stop):
                following = codes[at + 1] if at + 1 < stop else 0
                run = extended(run if at > start and is_letter[at - 1] else 0, codes[at])
                window = 0
                for other in range(at - 1, at + 3):
                    window = window << 8 | (kinds[other] if start <= other < stop else 255)
                keys[CHARACTER, at], keys[KIND, at], keys[KINDS, at] = codes[at], kinds[at], window
                keys[PAIR, at] = <uint64_t>codes[at] << 21 | following
                keys[TRIPLE, at] = <uint64_t>(codes[at - 1] if at > start else 0) << 42 | keys[PAIR, at]
                keys[RUN_BEFORE, at] = extended(run, following)
            run = 0
            for at in range(stop - 1, start - 1, -1):
                keys[RUN_AFTER, at] = extended(run, codes[at])
                run = extended(run if is_letter[at] else 0, codes[at]) if codes[at] > c" " else 0
    return result


cdef struct Slot:
    uint64_t key
    int64_t entry  # The key's number plus one; 0 in a free slot.


@cython.final
cdef class KeyTable:
    """Numbers `keys` in order of first occurrence. It never changes, so threads may share it.

    Attributes:
        numbers: The number of each of `keys`.
        firsts: Where each number first occurs among them.
    """

    cdef const uint64_t[::1] memory
    cdef Slot *slots
    cdef uint64_t mask
    cdef readonly object numbers, firsts

    def __init__(self, const uint64_t[::1] keys):
        if keys.shape[0] > INT32_MAX:
            raise ValueError("there are too many keys")
        self.numbers, firsts = np.empty(keys.shape[0], np.int32), np.empty(keys.shape[0], np.int64)
        cdef int32_t[::1] numbers = self.numbers
        cdef int64_t[::1] first = firsts
        cdef int64_t i = 0, n = 0, old
        cdef uint64_t size = 256
        cdef Slot *slot
        while i < keys.shape[0] or self.slots == NULL:
            size *= 4
            self.memory = np.zeros(2 * size, np.uint64)
            self.slots, self.mask = <Slot*>&self.memory[0], size - 1
            with nogil:
                for old in range(n):
                    self.slot_of(keys[first[old]])[0] = Slot(keys[first[old]], old + 1)
                while i < keys.shape[0] and <uint64_t>n < size // 3:
                    prefetch(self.slots + self.home_of(keys[min(i + AHEAD, keys.shape[0] - 1)]))
                    slot = self.slot_of(keys[i])
                    if not slot.entry:
                        first[n] = i
                        n += 1
                        slot[0] = Slot(keys[i], n)
                    numbers[i] = <int32_t>slot.entry - 1
                    i += 1
        self.firsts = firsts[:n].copy()

    def find(self, const uint64_t[::1] keys, const int32_t[::1] values, int32_t default):
        """For each key, the one of `values` that has its number."""
        if values.shape[0] != len(self.firsts):
            raise ValueError("each key needs one value")
        result = np.empty(keys.shape[0], np.int32)
        cdef int32_t[::1] found = result
        cdef int64_t i, entry
        with nogil:
            for i in range(keys.shape[0]):
                prefetch(self.slots + self.home_of(keys[min(i + AHEAD, keys.shape[0] - 1)]))
                entry = self.slot_of(keys[i]).entry
                found[i] = values[entry - 1] if entry else default
        return result

    cdef inline uint64_t home_of(self, uint64_t key) noexcept nogil:
        return ((key ^ key >> 32) * 0xBF58476D1CE4E5B9ULL >> 31) & self.mask

    cdef inline Slot *slot_of(self, uint64_t key) noexcept nogil:
        cdef uint64_t at = self.home_of(key)
        while self.slots[at].entry and self.slots[at].key != key:
            at = (at + 1) & self.mask
        return self.slots + at
