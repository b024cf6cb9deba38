"""Strings as ranges of an array of code points."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t
from libc.string cimport memcpy, memset

from .._buffers cimport Table, Text, free_table, string_id

import numpy as np


def check_ranges(const int64_t[::1] starts, const int64_t[::1] stops, int64_t size):
    """The ranges' total length, if all are within `size`."""
    cdef int64_t i, total = 0
    cdef bint sound = starts.shape[0] == stops.shape[0]
    if sound:
        with nogil:
            for i in range(starts.shape[0]):
                sound &= 0 <= starts[i] <= stops[i] <= size
                total += (stops[i] - starts[i]) * sound
    if not sound:
        raise ValueError("a string is outside its text")
    return total


def join_ranges(const uint32_t[::1] codes, const int64_t[::1] starts, const int64_t[::1] stops):
    """The ranges, end to end."""
    result = np.empty(check_ranges(starts, stops, codes.shape[0]), np.uint32)
    cdef uint32_t[::1] joined = result
    cdef int64_t i, at = 0
    with nogil:
        for i in range(starts.shape[0]):
            if stops[i] > starts[i]:
                memcpy(&joined[at], &codes[starts[i]], 4 * (stops[i] - starts[i]))
                at += stops[i] - starts[i]
    return result


def number_ranges(const uint32_t[::1] codes, const int64_t[::1] starts, const int64_t[::1] stops):
    """A number for each range, in order of first occurrence, and the first range that has each number."""
    check_ranges(starts, stops, codes.shape[0])
    numbers, firsts = np.empty(starts.shape[0], np.int32), np.empty(starts.shape[0], np.int64)
    cdef int32_t[::1] number = numbers
    cdef int64_t[::1] first = firsts
    cdef int64_t i, n = 0
    cdef Table table
    memset(&table, 0, sizeof(table))
    try:
        with nogil:
            for i in range(starts.shape[0]):
                number[i] = string_id(&table, Text(<const uint8_t*>&codes[starts[i]], 4 * (stops[i] - starts[i])))
                first[n] = i
                n += number[i] == n
    finally:
        free_table(&table)
    return numbers, firsts[:n]


def split_at(const uint32_t[::1] codes, const int64_t[::1] starts, const int64_t[::1] stops, const uint8_t[::1] blank):
    """The runs of each range that have no code marked in `blank`, whose last entry stands for all larger codes.

    Returns them as a new text with one space after each, then where each starts and stops there, and where
    each range's runs start among the runs.
    """
    cdef int64_t size = check_ranges(starts, stops, codes.shape[0]) + starts.shape[0] + 1
    if not blank.shape[0]:
        raise ValueError("no code is marked")
    text, ends, firsts = np.empty(size, np.uint32), np.empty(size // 2 + 2, np.int64), np.zeros(len(starts) + 1, np.int64)
    cdef uint32_t[::1] kept = text
    cdef int64_t[::1] end = ends, first = firsts
    cdef int64_t i, at, n_kept = 0, n_runs = 0, last = blank.shape[0] - 1
    cdef uint32_t code
    cdef bint is_blank, in_run = False
    with nogil:
        for i in range(starts.shape[0]):
            for at in range(starts[i], stops[i] + 1):  # No branch on the code: spaces cannot be predicted.
                code = codes[at] if at < stops[i] else c" "
                is_blank = (blank[min(<int64_t>code, last)] != 0) | (at == stops[i])
                kept[n_kept] = c" " if is_blank else code
                end[n_runs] = n_kept
                n_runs += is_blank & in_run
                n_kept += in_run | (not is_blank)
                in_run = not is_blank
            first[i + 1] = n_runs
    return text[:n_kept], np.append(0, ends[:n_runs] + 1)[:n_runs], ends[:n_runs].copy(), firsts
