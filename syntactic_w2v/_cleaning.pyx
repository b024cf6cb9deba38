"""The searches that cleaning makes through every character, for which `re` and `str` take ten times as long.

Each reads a copy of the text, since under Python's stable ABI it costs a call to read one character of a `str`.
"""

from cpython.mem cimport PyMem_Free
from cpython.unicode cimport PyUnicode_AsUCS4Copy
from libc.stdint cimport uint32_t


def marked_characters(str text not None, bytearray marks not None):
    """The different characters of `text` whose byte in `marks` is not zero."""
    cdef const char* is_marked = marks
    cdef uint32_t code, size = len(marks)
    cdef set found = set()
    cdef uint32_t* codes = <uint32_t*>PyUnicode_AsUCS4Copy(text)
    try:
        for code in codes[: len(text)]:
            if code < size and is_marked[code]:
                found.add(chr(code))
    finally:
        PyMem_Free(codes)
    return found


def has_adjacent_spaces(str text not None):
    """Whether a space or a line break stands anywhere beside another."""
    cdef Py_ssize_t at, size = len(text)
    cdef bint found = False
    cdef uint32_t* codes = <uint32_t*>PyUnicode_AsUCS4Copy(text)
    for at in range(1, size):
        found |= is_gap(codes[at - 1]) & is_gap(codes[at])
    PyMem_Free(codes)
    return found


cdef inline bint is_gap(uint32_t code) noexcept:
    return (code == c" ") | (code == c"\n")  # Without a branch, which would be mispredicted.
