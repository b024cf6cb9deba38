"""A hash table that numbers 64-bit codes, a whole array at a time."""

from libc.stdint cimport int32_t, int64_t, uint64_t

import numpy as np

cdef extern from *:
    void __builtin_prefetch(const void*) nogil

cdef enum:
    AHEAD = 64  # How many look-ups ahead to fetch a slot.

ctypedef fused code_t:
    int32_t
    int64_t


cdef inline size_t home(int64_t code, int bits) noexcept nogil:
    cdef uint64_t mixed = <uint64_t>code * 0x9E3779B97F4A7C15ULL
    return ((mixed ^ (mixed >> 32)) * 0xD6E8FEB86659FD93ULL) >> (64 - bits)


cdef inline int64_t* slot_of(int64_t* slots, int bits, int64_t code) noexcept nogil:
    """The (code, value) slot that holds `code`, or the empty one where it belongs."""
    cdef size_t at = home(code, bits), mask = (<size_t>1 << bits) - 1
    # One test for "another code" and "not empty", since hits and misses come in no predictable order.
    while min(<uint64_t>(slots[2 * at] ^ code), <uint64_t>(slots[2 * at + 1] + 1)):
        at = (at + 1) & mask
    return slots + 2 * at


cdef class Codes:
    cdef int64_t[::1] slots, order
    cdef int bits
    cdef Py_ssize_t size

    def __cinit__(self):
        self.order = np.empty(0, np.int64)
        self.resize(10)

    def __len__(self):
        return self.size

    @property
    def codes(self):
        return np.asarray(self.order)[: self.size]

    cdef resize(self, int bits):
        if bits > 31:
            raise OverflowError("There are more than a billion distinct contexts.")
        order = np.empty(1 << (bits - 1), np.int64)
        order[: self.size] = self.codes
        self.slots = np.full(<Py_ssize_t>2 << bits, -1, np.int64)
        self.order, self.bits = order, bits
        cdef Py_ssize_t i
        cdef int64_t* slot
        with nogil:
            for i in range(self.size):
                if i + AHEAD < self.size:
                    __builtin_prefetch(&self.slots[2 * home(self.order[i + AHEAD], bits)])
                slot = slot_of(&self.slots[0], bits, self.order[i])
                slot[0], slot[1] = self.order[i], i

    def find(self, const int64_t[::1] codes):
        cdef Py_ssize_t i, n = codes.shape[0]
        result = np.empty(n, np.int32)
        cdef int32_t[::1] numbers = result
        with nogil:
            for i in range(n):
                if i + AHEAD < n:
                    __builtin_prefetch(&self.slots[2 * home(codes[i + AHEAD], self.bits)])
                numbers[i] = <int32_t>slot_of(&self.slots[0], self.bits, codes[i])[1]
        return result

    def add(self, const code_t[::1] codes):
        cdef Py_ssize_t i = 0, n = codes.shape[0]
        cdef int64_t* slot
        result = np.empty(n, np.int32)
        cdef int32_t[::1] numbers = result
        while True:
            with nogil:
                while i < n and self.size < self.order.shape[0]:
                    if i + AHEAD < n:
                        __builtin_prefetch(&self.slots[2 * home(codes[i + AHEAD], self.bits)])
                    slot = slot_of(&self.slots[0], self.bits, codes[i])
                    if slot[1] < 0:
                        slot[0], slot[1] = codes[i], self.size
                        self.order[self.size] = codes[i]
                        self.size += 1
                    numbers[i] = <int32_t>slot[1]
                    i += 1
            if i == n:
                return result
            self.resize(self.bits + 1)
