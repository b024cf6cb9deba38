"""Words that a line's end has broken at a hyphen, mended by how the rest of the text spells them."""

cimport cython
from cpython.mem cimport PyMem_Free
from cpython.unicode cimport PyUnicode_AsUCS4Copy
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport free

from ._buffers cimport Buffer, Table, Text, append, free_table, mixed, string_id

from ..cleaning import BROKEN_WORDS, LINE_BREAKS

# Before these, a hyphen stands for a part that two compounds share, as in "pre- and post-war".
cdef frozenset CONJUNCTIONS = frozenset(
    {"and", "or", "nor", "to", "und", "oder", "bis", "sowie", "en", "och", "og", "eller", "ja", "tai", "és"}
)


def has_broken_word(str text not None):
    return "\n" in text and next_break(text, 0) >= 0


@cython.final
cdef class Spellings:
    """How often some texts have each word, and each two words that a hyphen joins, whatever their case."""

    cdef Table table  # Of their hashes.
    cdef Buffer totals  # int64, for each string of the table

    def __init__(self, texts):
        for text in texts:
            self.add(text)

    def __dealloc__(self):
        free_table(&self.table)
        free(self.totals.data)

    def mended(self, str text not None, counts):
        """`text` without line breaks inside words, with the changes added to `counts`.

        The hyphen goes too if the word is written without one more often than with one.
        """
        cdef Py_ssize_t done = 0, hyphen = next_break(text, 0), start, stop, n_joined = 0, n_closed = 0
        cdef int64_t joined, hyphenated
        cdef uint64_t left
        cdef list pieces = []
        while hyphen >= 0:
            start, stop = hyphen, word_end(text, hyphen + 2)
            while start > 0 and letter_of(text[start - 1]):
                start -= 1
            left = extended_by(0, text, start, hyphen)
            joined = self.total(extended_by(left, text, hyphen + 2, stop))[0]
            hyphenated = self.total(extended_by(extended(left, c"-"), text, hyphen + 2, stop))[0]
            is_number = text[hyphen - 1].isdigit() or text[hyphen + 2].isdigit()
            if joined > hyphenated and not is_number:
                pieces.append(text[done:hyphen])
                done = hyphen + 2
                n_joined += 1
            elif hyphenated or text.startswith("-", stop) or text[hyphen + 2 : stop].lower() not in CONJUNCTIONS:
                pieces.append(text[done : hyphen + 1])
                done = hyphen + 2
                n_closed += 1
            hyphen = next_break(text, stop)
        counts[BROKEN_WORDS] += n_joined
        counts[LINE_BREAKS] += n_closed
        return "".join(pieces) + text[done:]

    cdef int add(self, str text) except -1:
        cdef uint64_t word = 0, pair = 0  # The hashes so far, or 0. A pair is the word with the one before its hyphen.
        cdef uint32_t letter
        cdef Py_UCS4 character
        cdef bint in_pair = False
        cdef Py_UCS4* characters = PyUnicode_AsUCS4Copy(text)
        try:
            for character in characters[: len(text) + 1]:  # The copy ends in a zero, which ends the last word.
                if letter := letter_of(character):
                    word, pair = extended(word, letter), extended(pair, letter)
                elif word:
                    self.total(word)[0] += 1
                    if in_pair:
                        self.total(pair)[0] += 1
                    word, pair, in_pair = 0, extended(word, c"-"), character == "-"
                else:
                    in_pair = False
        finally:
            PyMem_Free(characters)
        return 0

    cdef inline int64_t* total(self, uint64_t hash) except NULL:
        """Seven bytes are the most that the table finds without reading its text."""
        cdef int64_t zero = 0
        hash = mixed(hash)
        cdef Py_ssize_t number = string_id(&self.table, Text(<const uint8_t*>&hash, 7))
        if number * <Py_ssize_t>sizeof(zero) == self.totals.size:
            append(&self.totals, &zero, sizeof(zero))
        return <int64_t*>self.totals.data + number


cdef bint is_part_of_words(code):
    """Letters, digits and their marks. Thai is never hyphenated, and nor are the scripts beyond `LETTERS`."""
    is_accent = 0x300 <= code < 0x370 or 0x591 <= code < 0x5BE or 0x64B <= code < 0x660
    is_indic = 0x900 <= code < 0xE00 and code != 0x964 and code != 0x965  # Those two end a sentence.
    return is_accent or is_indic or (chr(code).isalnum() and not 0xE00 <= code < 0xF00)


cdef uint16_t[0x2000] LETTERS = [ord(chr(code).lower()[0]) * is_part_of_words(code) for code in range(0x2000)]


cdef inline uint32_t letter_of(Py_UCS4 character) noexcept:
    """Its lower case if it is part of a word, or else 0."""
    return LETTERS[<uint32_t>character] if <uint32_t>character < 0x2000 else 0


cdef inline uint64_t extended(uint64_t hash, uint32_t letter) noexcept:
    """The hash of a word with one more letter. It is odd, and so never the 0 of no word."""
    return (hash >> 31 ^ hash ^ <uint64_t>letter << 1) * 0x9E3779B97F4A7C15ULL | 1


cdef uint64_t extended_by(uint64_t hash, str text, Py_ssize_t start, Py_ssize_t stop) except 0:
    cdef Py_ssize_t at
    for at in range(start, stop):
        hash = extended(hash, letter_of(text[at]))
    return hash


cdef inline Py_ssize_t word_end(str text, Py_ssize_t at) except -1:
    while at < len(text) and letter_of(text[at]):
        at += 1
    return at


cdef Py_ssize_t next_break(str text, Py_ssize_t start) except -2:
    """The first hyphen from `start` on that ends a line between two words, or -1."""
    cdef Py_ssize_t end = start
    while (end := text.find("\n", end + 1)) >= 0:
        if 2 <= end < len(text) - 1 and text[end - 1] == "-":
            if letter_of(text[end - 2]) and letter_of(text[end + 1]):
                return end - 1
    return -1
