"""Rows of float32 as decimal text, much faster than printf, and without the GIL."""

import numpy as np

from libc.math cimport fabs, frexp, isfinite, signbit
from libc.stdint cimport int64_t, uint8_t, uint32_t
from libc.string cimport memcpy

cdef enum:
    WIDEST = 16  # " -1.23456789e-38", and " -0.000123456789"
    OFFSET = 64

cdef double[2 * OFFSET] POWERS = [float(f"1e{exponent - OFFSET}") for exponent in range(2 * OFFSET)]
cdef bytes TRIPLE_BYTES = "".join([f"{number:03}" for number in range(1000)]).encode()
cdef const char* TRIPLES = TRIPLE_BYTES


def decimal_rows(const float[:, ::1] rows):
    text_array = np.empty(rows.shape[0] * rows.shape[1] * WIDEST + WIDEST, np.uint8)
    offset_array = np.zeros(rows.shape[0] + 1, np.int64)
    cdef uint8_t[::1] text = text_array
    cdef int64_t[::1] offsets = offset_array
    cdef uint8_t* at = &text[0]
    cdef Py_ssize_t row, column
    with nogil:
        for row in range(rows.shape[0]):
            for column in range(rows.shape[1]):
                if not isfinite(rows[row, column]):
                    raise ValueError("A vector is not finite.")
                at = put(at, rows[row, column])
            offsets[row + 1] = at - &text[0]
    return text_array, offset_array


cdef inline uint8_t* put(uint8_t* at, double value) noexcept nogil:
    """Write a space and nine significant digits, which tell any two float32 apart."""
    at[0], at[1] = c" ", c"-"
    at += 1 + (signbit(value) != 0)
    value = fabs(value)
    if value == 0:
        at[0] = c"0"
        return at + 1
    cdef int exponent
    frexp(value, &exponent)
    exponent = ((exponent - 1) * 1233 + 4096 * OFFSET) // 4096 - OFFSET  # 1233 / 4096 is about log10(2).
    exponent += value >= POWERS[OFFSET + exponent + 1]
    cdef uint32_t digits = <uint32_t>(value * POWERS[OFFSET + 8 - exponent] + 0.5)
    if digits >= 1000000000:
        digits, exponent = digits // 10, exponent + 1
    if -4 <= exponent < 0:
        memcpy(at, b"0.000", 5)
        return put_digits(at + 1 - exponent, digits)
    put_digits(at + 1, digits)
    at[0], at[1] = at[1], c"."
    if exponent == 0:
        return at + 10
    at[10], at[11] = c"e", c"-" if exponent < 0 else c"+"
    memcpy(at + 12, TRIPLES + 3 * (-exponent if exponent < 0 else exponent) + 1, 2)
    return at + 14


cdef inline uint8_t* put_digits(uint8_t* at, uint32_t digits) noexcept nogil:
    memcpy(at, TRIPLES + 3 * (digits // 1000000), 3)
    memcpy(at + 3, TRIPLES + 3 * (digits // 1000 % 1000), 3)
    memcpy(at + 6, TRIPLES + 3 * (digits % 1000), 3)
    return at + 9
