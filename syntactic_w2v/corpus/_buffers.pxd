# Growing arrays, a string table and UTF-8, for the readers. Zeroed memory is an empty buffer or table.

from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free, realloc
from libc.string cimport memcmp, memcpy


cdef struct Text:
    const uint8_t* start
    Py_ssize_t size

cdef struct Buffer:
    uint8_t* data
    Py_ssize_t size  # In bytes, as is the capacity.
    Py_ssize_t capacity

cdef struct Slot:
    uint64_t key
    int32_t entry  # The string's id plus one; 0 in a free slot.

cdef struct Table:
    Buffer text
    Buffer offsets  # int64: 0, then where each string ends.
    Slot* slots
    Py_ssize_t n_slots
    Py_ssize_t n_strings


cdef inline int out_of_memory() except -1 with gil:
    raise MemoryError


cdef inline int reserve(Buffer* buffer, Py_ssize_t capacity) except -1 nogil:
    cdef void* grown
    if capacity > buffer.capacity:
        capacity = max(capacity, 2 * buffer.capacity)
        grown = realloc(buffer.data, capacity)
        if grown == NULL:
            return out_of_memory()
        buffer.data = <uint8_t*>grown
        buffer.capacity = capacity
    return 0


cdef inline int append(Buffer* buffer, const void* data, Py_ssize_t size) except -1 nogil:
    if size:
        if buffer.size + size > buffer.capacity:
            reserve(buffer, buffer.size + size)
        memcpy(buffer.data + buffer.size, data, size)
        buffer.size += size
    return 0


cdef inline int push(Buffer* buffer, int32_t value) except -1 nogil:
    return append(buffer, &value, sizeof(value))


cdef inline bytes contents(const Buffer* buffer):
    return PyBytes_FromStringAndSize(<const char*>buffer.data, buffer.size)


cdef inline uint64_t key_of(Text text) noexcept nogil:
    """Up to 7 bytes are their own key, so most look-ups touch one slot and no text. More bytes are hashed."""
    cdef const uint8_t* end = text.start + text.size
    cdef uint64_t key = text.size, word
    cdef uint32_t front
    cdef const uint8_t* back
    if text.size >= 8:
        while end - text.start > 8:
            memcpy(&word, text.start, 8)
            key = mixed(key ^ word)
            text.start += 8
        memcpy(&word, end - 8, 8)
        return mixed(key ^ word) | 8  # The low byte of a short string's key is its size, below 8.
    if text.size >= 4:
        memcpy(&front, text.start, 4)
        back = end - 3
        return key | <uint64_t>front << 32 | <uint64_t>back[0] << 24 | back[1] << 16 | back[2] << 8
    if text.size:
        return key | <uint64_t>text.start[0] << 24 | text.start[text.size // 2] << 16 | (end - 1)[0] << 8
    return 0


cdef inline uint64_t mixed(uint64_t bits) noexcept nogil:
    bits = (bits ^ bits >> 32) * 0x9E3779B97F4A7C15ULL
    return bits ^ bits >> 32


cdef inline int grow_table(Table* table) except -1 nogil:
    cdef Py_ssize_t n_slots = max(256, 2 * table.n_slots), old, at
    cdef int64_t zero = 0
    if table.offsets.size == 0:
        append(&table.offsets, &zero, sizeof(zero))
    cdef Slot* slots = <Slot*>calloc(n_slots, sizeof(Slot)) if n_slots <= INT32_MAX else NULL
    if slots == NULL:
        return out_of_memory()
    for old in range(table.n_slots):
        if table.slots[old].entry:
            at = mixed(table.slots[old].key) & (n_slots - 1)
            while slots[at].entry:
                at = (at + 1) & (n_slots - 1)
            slots[at] = table.slots[old]
    free(table.slots)
    table.slots = slots
    table.n_slots = n_slots
    return 0


cdef inline int32_t string_id(Table* table, Text text) except -1 nogil:
    """The id of `text`, which is the next one if it is new."""
    if 2 * table.n_strings >= table.n_slots:
        grow_table(table)
    cdef uint64_t key = key_of(text)
    cdef Py_ssize_t at = mixed(key) & (table.n_slots - 1)
    cdef const int64_t* ends
    while table.slots[at].entry:
        if table.slots[at].key == key:
            ends = <int64_t*>table.offsets.data + table.slots[at].entry - 1
            if text.size < 8 or (
                ends[1] - ends[0] == text.size
                and memcmp(table.text.data + ends[0], text.start, text.size) == 0
            ):
                return table.slots[at].entry - 1
        at = (at + 1) & (table.n_slots - 1)
    append(&table.text, text.start, text.size)
    cdef int64_t end = table.text.size
    append(&table.offsets, &end, sizeof(end))
    table.n_strings += 1
    table.slots[at] = Slot(key, <int32_t>table.n_strings)
    return <int32_t>table.n_strings - 1


cdef inline tuple table_contents(const Table* table):
    """The strings end to end, and their int64 offsets."""
    return contents(&table.text), contents(&table.offsets) or bytes(8)


cdef inline void free_table(Table* table) noexcept nogil:
    free(table.text.data)
    free(table.offsets.data)
    free(table.slots)


cdef inline int decode_character(const uint8_t* at, const uint8_t* end, uint32_t* code) noexcept nogil:
    """The length of the character at `at`, which is not ASCII, or 0 if it is not UTF-8."""
    cdef int size = 2 if at[0] < 0xE0 else 3 if at[0] < 0xF0 else 4, i
    if at[0] < 0xC2 or at[0] > 0xF4 or end - at < size:
        return 0
    code[0] = at[0] & (0x7F >> size)
    for i in range(1, size):
        if at[i] & 0xC0 != 0x80:
            return 0
        code[0] = code[0] << 6 | (at[i] & 0x3F)
    if size == 3 and (code[0] < 0x800 or 0xD800 <= code[0] < 0xE000):
        return 0
    return 0 if size == 4 and not 0x10000 <= code[0] <= 0x10FFFF else size


cdef inline bint is_white_space(uint32_t code) noexcept nogil:
    """As `str.isspace`, whose table is not in Python's stable ABI."""
    if code < 0x85:
        return 0x09 <= code <= 0x0D or 0x1C <= code <= 0x20
    return 0x2000 <= code <= 0x200A or code in (0x85, 0xA0, 0x1680, 0x2028, 0x2029, 0x202F, 0x205F, 0x3000)


cdef inline bint starts_with(Text text, const char* prefix, Py_ssize_t size) noexcept nogil:
    return text.size >= size and memcmp(text.start, prefix, size) == 0


cdef inline Py_ssize_t find_cycle(const int32_t* head, int32_t* seen, Py_ssize_t n) noexcept nogil:
    """A word (from 1) on a cycle of these 1-based heads, all in range, or 0. `seen` is room for n marks."""
    cdef Py_ssize_t first, word
    for word in range(n):
        seen[word] = 0
    for first in range(1, n + 1):
        word = first
        while word and not seen[word - 1]:
            seen[word - 1] = <int32_t>first
            word = head[word - 1]
        if word and seen[word - 1] == first:
            return word
    return 0
