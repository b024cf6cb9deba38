"""Cells of a sparse matrix as (key, value), where a key is a row above the bits of a column. None holds the GIL."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint64_t

cdef struct Cell:
    uint64_t key
    double value

cdef enum:
    MOST_DIGIT_BITS = 11  # Each digit is a place that is written to, and more than these leave the cache.

CELL = np.dtype([("key", np.uint64), ("value", np.float64)])


def packed(
    const int32_t[::1] rows, const int32_t[::1] columns, const double[::1] values, size_t n_rows, size_t n_columns
):
    cdef bint valued = values is not None
    if columns.shape[0] != rows.shape[0] or (valued and values.shape[0] != rows.shape[0]):
        raise ValueError("The words, contexts and weights differ in length.")
    result = np.empty(rows.shape[0], CELL)
    cdef Cell[::1] cells = result
    cdef int shift = column_bits(n_columns)
    cdef Py_ssize_t i
    with nogil:
        for i in range(rows.shape[0]):
            if <size_t>rows[i] >= n_rows or <size_t>columns[i] >= n_columns:
                raise IndexError("An id is outside its vocabulary.")
            cells[i].key = <uint64_t>rows[i] << shift | columns[i]
            cells[i].value = values[i] if valued else 1
    return result


def column_bits(n_columns):
    return int(n_columns - 1).bit_length()


def summed(given):
    cdef Cell[::1] cells = given
    cdef Py_ssize_t i, n = cells.shape[0]
    if n == 0:
        return given
    cdef uint64_t differing = 0
    with nogil:
        for i in range(n):
            differing |= cells[i].key ^ cells[0].key
    cdef int n_bits = max(1, int(differing).bit_length())
    cdef int n_passes = (n_bits + MOST_DIGIT_BITS - 1) // MOST_DIGIT_BITS
    cdef int digit_bits = (n_bits + n_passes - 1) // n_passes
    cdef Cell[::1] spare = np.empty(n, CELL)
    cdef Cell* source = &cells[0]
    cdef Cell* target = &spare[0]
    with nogil:
        for i in range(n_passes):
            sort_by_digit(source, target, n, i * digit_bits, digit_bits)
            source, target = target, source
        n = add_equal(source, &cells[0], n)
    return given[:n]


cdef void sort_by_digit(const Cell* source, Cell* target, Py_ssize_t n, int shift, int n_bits) noexcept nogil:
    cdef Py_ssize_t places[1 << MOST_DIGIT_BITS]
    cdef Py_ssize_t i, digit, total = 0
    cdef uint64_t mask = (1 << n_bits) - 1
    for digit in range(1 << n_bits):
        places[digit] = 0
    for i in range(n):
        places[source[i].key >> shift & mask] += 1
    for digit in range(1 << n_bits):
        places[digit], total = total, total + places[digit]
    for i in range(n):
        digit = source[i].key >> shift & mask
        target[places[digit]] = source[i]
        places[digit] += 1


cdef Py_ssize_t add_equal(const Cell* source, Cell* target, Py_ssize_t n) noexcept nogil:
    """Add up each run of equal keys. `target` may be `source`."""
    cdef Py_ssize_t i, last = 0
    cdef Cell total = source[0]
    cdef bint same
    for i in range(1, n):
        target[last] = total
        same = source[i].key == total.key
        last += not same
        total.key, total.value = source[i].key, total.value * same + source[i].value
    target[last] = total
    return last + 1


def unpacked(const Cell[::1] cells, uint64_t first_row, size_t n_rows, size_t n_columns):
    result = np.zeros(n_rows, np.int64), np.empty(cells.shape[0], np.int32), np.empty(cells.shape[0])
    cdef int64_t[::1] lengths = result[0]
    cdef int32_t[::1] columns = result[1]
    cdef double[::1] values = result[2]
    cdef int shift = column_bits(n_columns)
    cdef uint64_t row, column
    cdef Py_ssize_t i
    with nogil:
        for i in range(cells.shape[0]):
            row, column = (cells[i].key >> shift) - first_row, cells[i].key & ((<uint64_t>1 << shift) - 1)
            if row >= n_rows or column >= n_columns:
                raise IndexError("A cell is outside its band of rows.")
            lengths[row] += 1
            columns[i], values[i] = <int32_t>column, cells[i].value
    return result
