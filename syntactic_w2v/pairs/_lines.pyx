"""The lines of a pair file, read and written without the GIL."""

import numpy as np

from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.stdio cimport snprintf
from libc.stdlib cimport strtod
from libc.string cimport memcpy

from ..corpus._buffers cimport Table, Text, free_table, string_id

cdef extern from "Python.h":
    const bint PY_LITTLE_ENDIAN

cdef extern from *:
    void prefetch "__builtin_prefetch"(const void*) noexcept nogil

cpdef enum PairLayout:
    PLAIN
    COUNT_LAST
    COUNT_FIRST

cdef enum:
    TAB = 9
    LF = 10
    CR = 13
    SPACE = 32
    SHORT = 24  # Keys of fewer bytes are looked up as three integers.
    MARGIN = 96  # More than `quick_line` can read.
    BATCH = 32  # Lines whose keys are fetched from memory together.

cdef uint64_t ONES = 0x0101010101010101ULL
cdef double MOST_COUNT = 2.0**53

cdef struct Short:  # A short key, padded with zeros.
    uint64_t a
    uint64_t b
    uint64_t c
    int64_t id

cdef struct Side:
    Table table
    Short* cache  # Recent short keys. It spares the table's three dependent loads and its unpredictable branches.
    int cache_bits  # Of its sets, each of two keys in one line of the processor's cache.

cdef struct Row:
    int32_t word
    int32_t context
    double count

cdef struct QuickLine:  # A line that is cut into a word and a context, which are not yet looked up.
    Short keys[2]
    Text texts[2]
    Short* sets[2]
    int64_t count


cdef class LineReader:
    cdef Side sides[2]
    cdef PairLayout layout
    cdef int64_t[:, ::1] caches

    def __cinit__(self, PairLayout layout, int cache_bits=16):
        self.layout = layout
        self.caches = np.zeros((2, (8 << cache_bits) + 8), np.int64)  # NumPy asks for huge pages.
        cdef int side
        for side in range(2):
            self.sides[side].cache = <Short*>(<size_t>&self.caches[side, 7] & ~<size_t>63)
            self.sides[side].cache_bits = cache_bits

    def __dealloc__(self):
        cdef int side
        for side in range(2):
            free_table(&self.sides[side].table)

    def read(self, const uint8_t[::1] text):
        cdef Py_ssize_t room = text.shape[0] // 4 + 1  # No line with a pair is shorter than "a b\n".
        id_array = np.empty((room, 2), np.int32)
        count_array = np.empty(0 if self.layout == PLAIN else room)
        cdef int32_t[:, ::1] ids = id_array
        cdef double[::1] counts = count_array
        cdef const uint8_t* at = &text[0]
        cdef const uint8_t* end = at + text.shape[0]
        cdef const uint8_t* after
        cdef PairLayout layout = self.layout
        cdef bint quick = PY_LITTLE_ENDIAN and layout != COUNT_FIRST
        cdef Py_ssize_t n_rows = 0, n_lines = 0, n_quick, i
        cdef Row row = Row(0, 0, 0)
        cdef QuickLine batch[BATCH]
        with nogil:
            while at < end:
                n_quick = 0
                while quick and n_quick < BATCH and end - at >= MARGIN:
                    after = quick_line(self.sides, at, layout, batch + n_quick)
                    if after == NULL:
                        break
                    at, n_quick = after, n_quick + 1
                for i in range(n_quick):
                    ids[n_rows + i, 0] = cached_id(self.sides, batch + i, 0)
                    ids[n_rows + i, 1] = cached_id(self.sides, batch + i, 1)
                    if layout != PLAIN:
                        counts[n_rows + i] = batch[i].count
                n_rows, n_lines = n_rows + n_quick, n_lines + n_quick
                if n_quick == BATCH or at == end:
                    continue
                after = any_line(self.sides, at, end, layout, &row)
                if after == NULL:
                    break
                if row.word >= 0:
                    ids[n_rows, 0], ids[n_rows, 1] = row.word, row.context
                    if layout != PLAIN:
                        counts[n_rows] = row.count
                    n_rows += 1
                at = after
                n_lines += 1
        return id_array[:n_rows], None if layout == PLAIN else count_array[:n_rows], n_lines, at - &text[0]

    def keys(self, bint contexts, size_t start):
        cdef const Table* table = &self.sides[contexts].table
        cdef const int64_t* ends = <const int64_t*>table.offsets.data
        cdef size_t i
        return [
            PyUnicode_DecodeUTF8(<const char*>table.text.data + ends[i], ends[i + 1] - ends[i], NULL)
            for i in range(start, <size_t>table.n_strings)
        ]


cdef inline const uint8_t* quick_line(Side* sides, const uint8_t* at, PairLayout layout, QuickLine* line) noexcept nogil:
    """Cut the usual line, of short keys with one separator. Gives where the next starts, or NULL for any other."""
    cdef Text word_text = Text(at, short_key(at, &line.keys[0]))
    at += word_text.size
    cdef uint8_t separator = at[0]
    cdef Text context_text = Text(at + 1, short_key(at + 1, &line.keys[1]))
    at += 1 + context_text.size
    if word_text.start[0] == 0xEF:  # Perhaps a byte order mark.
        return NULL
    if not (0 < word_text.size < SHORT and 0 < context_text.size < SHORT and separator in (SPACE, TAB)):
        return NULL
    cdef int64_t count = 0, n_digits = 0
    if layout == COUNT_LAST:
        if at[0] != separator:
            return NULL
        at += 1
        while n_digits < 15 and is_digit(at[0]):
            count, n_digits, at = 10 * count + (at[0] - c"0"), n_digits + 1, at + 1
        if n_digits == 0:
            return NULL
    if at[0] == CR:
        at += 1
    if at[0] != LF:
        return NULL
    line.texts[0], line.texts[1], line.count = word_text, context_text, count
    line.sets[0], line.sets[1] = set_of(sides, &line.keys[0]), set_of(sides + 1, &line.keys[1])
    prefetch(line.sets[0])
    prefetch(line.sets[1])
    return at + 1


cdef inline Py_ssize_t short_key(const uint8_t* at, Short* key) noexcept nogil:
    """Copy the bytes before the first space or control character, `SHORT` at most, with no branch. Gives how many."""
    cdef uint64_t first = eight_bytes(at), second = eight_bytes(at + 8), third = eight_bytes(at + 16)
    cdef uint64_t a = before_space(first)
    cdef uint64_t b = before_space(second) & -(a >> 63)
    cdef uint64_t c = before_space(third) & -(b >> 63)
    key.a, key.b, key.c = first & a, second & b, third & c
    return ((a & ONES) + (b & ONES) + (c & ONES)) * ONES >> 56


cdef inline uint64_t eight_bytes(const uint8_t* at) noexcept nogil:
    cdef uint64_t eight
    memcpy(&eight, at, 8)
    return eight


cdef inline uint64_t before_space(uint64_t eight) noexcept nogil:
    """A mask of the bytes below the first that is a space or less."""
    cdef uint64_t found = (eight - 0x2121212121212121ULL) & ~eight & 0x8080808080808080ULL
    return ((found & -found) >> 7) - 1


cdef inline Short* set_of(const Side* side, const Short* key) noexcept nogil:
    cdef uint64_t hashed = (
        key.a * 0x9E3779B97F4A7C15ULL + key.b * 0xD6E8FEB86659FD93ULL + key.c * 0xBF58476D1CE4E5B9ULL
    )
    return side.cache + 2 * (hashed >> (64 - side.cache_bits))


cdef inline int32_t cached_id(Side* sides, QuickLine* line, int side) except -1 nogil:
    cdef Short* key = &line.keys[side]
    cdef Short* slot = line.sets[side]
    slot += differ(slot, key)
    if differ(slot, key):
        # The first key to come is likely the most frequent, so it keeps its place.
        slot -= line.sets[side].a == 0
        key.id = string_id(&sides[side].table, line.texts[side])
        slot[0] = key[0]
    return <int32_t>slot.id


cdef inline bint differ(const Short* one, const Short* other) noexcept nogil:
    return ((one.a ^ other.a) | (one.b ^ other.b) | (one.c ^ other.c)) != 0


cdef const uint8_t* any_line(
    Side* sides, const uint8_t* at, const uint8_t* limit, PairLayout layout, Row* row
) except? NULL nogil:
    """Read a line of any kind; a blank one has the word -1. Gives where the next starts, or NULL at a fault."""
    cdef const uint8_t* end = at
    while end < limit and end[0] != LF and end[0] != CR:
        if end[0] == 0:
            return NULL
        end += 1
    cdef const uint8_t* after = end + (end < limit) + (limit - end > 1 and end[0] == CR and end[1] == LF)
    while end - at >= 3 and at[0] == 0xEF and at[1] == 0xBB and at[2] == 0xBF:
        at += 3  # Files that were joined have a byte order mark at each seam.
    cdef Text line = trimmed(at, end), word, context, count
    row.word = -1
    if line.size == 0:
        return after
    if layout == COUNT_FIRST:
        count = take_column(&line, False)
    cdef bint tabs = has_tab(line)
    word = take_column(&line, tabs)
    context = take_column(&line, tabs)
    if layout == COUNT_LAST:
        count = take_column(&line, tabs)
    if line.size or context.size == 0:
        return NULL
    if layout != PLAIN:
        row.count = number(count)
        if not 0 <= row.count <= MOST_COUNT:
            return NULL
    row.word, row.context = string_id(&sides[0].table, word), string_id(&sides[1].table, context)
    return after


cdef inline Text trimmed(const uint8_t* start, const uint8_t* end) noexcept nogil:
    while start < end and start[0] in (SPACE, TAB):
        start += 1
    while start < end and (end - 1)[0] in (SPACE, TAB):
        end -= 1
    return Text(start, end - start)


cdef inline bint has_tab(Text text) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(text.size):
        if text.start[i] == TAB:
            return True
    return False


cdef inline Text take_column(Text* line, bint only_tabs) noexcept nogil:
    cdef const uint8_t* start = line.start
    cdef const uint8_t* at = start
    cdef const uint8_t* end = start + line.size
    while at < end and at[0] != TAB and (only_tabs or at[0] != SPACE):
        at += 1
    line[0] = trimmed(at, end)
    return trimmed(start, at)


cdef inline bint is_digit(uint8_t byte) noexcept nogil:
    return c"0" <= byte <= c"9"


cdef double number(Text text) noexcept nogil:
    """A decimal number with no sign, or -1. It is read alike in any locale, and exactly up to 19 digits."""
    cdef const uint8_t* at = text.start
    cdef const uint8_t* end = at + text.size
    cdef uint64_t digits = 0
    cdef int64_t exponent = 0, written = 0
    cdef bint any_digit = False, fraction = False, negative
    while at < end and (is_digit(at[0]) or (at[0] == c"." and not fraction)):
        if at[0] == c".":
            fraction = True
        elif digits < 1000000000000000000ULL:
            any_digit, digits, exponent = True, 10 * digits + (at[0] - c"0"), exponent - fraction
        else:
            exponent += not fraction
        at += 1
    if end - at >= 2 and at[0] in (c"e", c"E"):
        negative = at[1] == c"-"
        at += 1 + (at[1] in (c"-", c"+") and end - at >= 3)
        while at < end and is_digit(at[0]):
            written, at = min(10 * written + (at[0] - c"0"), 10000000), at + 1
        exponent += -written if negative else written
    if at < end or not any_digit:
        return -1
    cdef double scale = 1
    cdef char spelled[48]
    if digits == 0:
        return 0
    if digits > 1ULL << 53 or not -22 <= exponent <= 22:
        # Spelled without a decimal point, which is all that a locale changes.
        snprintf(spelled, sizeof(spelled), "%llue%lld", <unsigned long long>digits, <long long>exponent)
        return strtod(spelled, NULL)
    for written in range(exponent if exponent > 0 else -exponent):
        scale *= 10
    return digits * scale if exponent > 0 else digits / scale


def joined(const uint8_t[::1] text, const int64_t[::1] offsets, const int32_t[:, ::1] pieces):
    cdef Py_ssize_t row, column, total = 0
    cdef int64_t piece
    with nogil:
        for row in range(pieces.shape[0]):
            for column in range(pieces.shape[1]):
                piece = pieces[row, column]
                if not (0 <= piece < offsets.shape[0] - 1 and 0 <= offsets[piece] <= offsets[piece + 1] <= text.shape[0]):
                    raise IndexError("An id is outside its vocabulary.")
                total += offsets[piece + 1] - offsets[piece]
    result = np.empty(total, np.uint8)
    cdef uint8_t[::1] lines = result
    with nogil:
        total = 0
        for row in range(pieces.shape[0]):
            for column in range(pieces.shape[1]):
                piece = pieces[row, column]
                memcpy(&lines[total], &text[offsets[piece]], offsets[piece + 1] - offsets[piece])
                total += offsets[piece + 1] - offsets[piece]
    return result
