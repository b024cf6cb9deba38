"""Long lists of strings, numbered, searched and picked from.

A dictionary does the same, but waits for memory twice at each string. These loops ask for it some turns ahead.
"""

from cpython.list cimport PyList_GetItem
from cpython.unicode cimport PyUnicode_Tailmatch
from libc.stdint cimport int32_t, int64_t, uint32_t

import numpy as np

cdef extern from *:
    void __builtin_prefetch(const void*) nogil

cdef enum:
    AHEAD = 16
    EMPTY = -1
    MOST_BITS = 31

cdef struct Slot:
    uint32_t hash
    int32_t number


cdef list as_list(items):
    return items if type(items) is list else list(items)


cdef inline in_turn(list items, Py_ssize_t i, Py_ssize_t n):
    """`items[i]`, for a loop that goes on to `n`."""
    if i + AHEAD < n:
        __builtin_prefetch(PyList_GetItem(items, i + AHEAD))
    return <object>PyList_GetItem(items, i)


cdef class StringIndex:
    cdef readonly list strings
    cdef readonly object numbers
    cdef object memory
    cdef Slot* slots
    cdef uint32_t mask

    def __cinit__(self, strings):
        strings = as_list(strings)
        cdef int bits = (2 * len(strings)).bit_length()  # At most half of the slots are filled.
        if bits > MOST_BITS:
            raise OverflowError("There are more than a billion strings.")
        self.memory = np.full((1 << bits, 2), EMPTY, np.int32)
        cdef int32_t[:, ::1] memory = self.memory
        self.slots = <Slot*>&memory[0, 0]
        self.mask = (<uint32_t>1 << bits) - 1
        self.strings = []
        self.numbers = self.look_up(strings, True)

    def __reduce__(self):
        return StringIndex, (self.strings,)

    def find(self, strings):
        return self.look_up(as_list(strings), False)

    cdef look_up(self, list strings, bint add):
        cdef const uint32_t[::1] hashes = hashes_of(strings)
        cdef Py_ssize_t i, n = hashes.shape[0]
        result = np.empty(n, np.int32)
        cdef int32_t[::1] numbers = result
        cdef Slot* slot
        for i in range(n):
            if i + AHEAD < n:
                __builtin_prefetch(&self.slots[hashes[i + AHEAD] & self.mask])
            string = in_turn(strings, i, n)
            slot = self.slot_of(string, hashes[i])
            if add and slot.number == EMPTY and string is not None:
                slot.hash = hashes[i]
                slot.number = len(self.strings)
                self.strings.append(string)
            numbers[i] = slot.number
        return result

    cdef Slot* slot_of(self, string, uint32_t hashed) except NULL:
        """The slot that holds `string`, or the empty one where it belongs."""
        cdef uint32_t at = hashed & self.mask
        while self.slots[at].number != EMPTY:
            if self.slots[at].hash == hashed:
                held = <object>PyList_GetItem(self.strings, self.slots[at].number)
                if held is string or held == string:
                    break
            at = (at + 1) & self.mask
        return &self.slots[at]


cdef hashes_of(list strings):
    cdef Py_ssize_t i, n = len(strings)
    result = np.empty(n, np.uint32)
    cdef uint32_t[::1] hashes = result
    for i in range(n):
        hashes[i] = <uint32_t>hash(in_turn(strings, i, n))
    return result


def take(sequence, positions):
    cdef list strings = as_list(sequence)
    cdef const int64_t[::1] wanted = np.ascontiguousarray(positions, np.int64)
    cdef Py_ssize_t i, n = wanted.shape[0]
    cdef list taken = []
    for i in range(n):
        if i + AHEAD < n:
            __builtin_prefetch(PyList_GetItem(strings, wanted[i + AHEAD]))
        taken.append(<object>PyList_GetItem(strings, wanted[i]))
    return taken


def are_strings(sequence):
    cdef list items = as_list(sequence)
    cdef Py_ssize_t i, n = len(items)
    for i in range(n):
        if not isinstance(in_turn(items, i, n), str):
            return False
    return True


def any_starts_with(sequence, str prefix not None):
    cdef list strings = as_list(sequence)
    cdef Py_ssize_t i, n = len(strings), length = len(prefix)
    for i in range(n):
        if PyUnicode_Tailmatch(in_turn(strings, i, n), prefix, 0, length, -1):
            return True
    return False
