"""Token lists, or lines of text, to a column of forms."""

cimport cython
from cpython.exc cimport PyErr_Clear
from libc.stdint cimport int32_t, uint8_t, uint32_t
from libc.stdlib cimport free

from ._buffers cimport (
    Buffer, Table, Text, contents, decode_character, free_table, is_white_space, push, string_id, table_contents,
)

import reprlib
from collections.abc import Mapping

from .blocks import Block

cdef extern from "Python.h":
    const char* PyUnicode_AsUTF8AndSize(object, Py_ssize_t* size) noexcept

cdef Py_ssize_t MAX_SENTENCE_WORDS = 2**30
cdef object END = object()


@cython.final
cdef class TokenReader:
    """Gathers sentences into one block, leaving out the empty ones."""

    cdef Buffer lengths, forms, continued
    cdef Table table
    cdef Py_ssize_t size  # Of the sentence in hand.
    cdef readonly Py_ssize_t n_words

    def __dealloc__(self):
        free(self.lengths.data)
        free(self.forms.data)
        free(self.continued.data)
        free_table(&self.table)

    def take(self, sentences, Py_ssize_t first, Py_ssize_t n_words):
        """Read from an iterator until the block has `n_words` words, and return how many sentences that took.

        `first` is the number that errors give to the first of them.
        """
        cdef Py_ssize_t number = first
        # Not `for`, which would call __iter__ for each block: some iterators start again when it is called.
        while self.n_words < n_words and (sentence := next(sentences, END)) is not END:
            for token in tokens_of(sentence, number):
                if type(token) is not str and not isinstance(token, str):  # The first test makes no call.
                    raise not_a_string(token, number)
                if self.size == MAX_SENTENCE_WORDS:
                    raise ValueError(f"Sentence {number} has over {MAX_SENTENCE_WORDS:,} words. Split it.")
                self.keep_token(token)
            self.end_sentence(False)
            number += 1
        return number - first

    def feed(self, const uint8_t[::1] data, bint mid_line=False):
        """Read lines of UTF-8, split as `str.split` would. With `mid_line`, the first continues an earlier one.

        Returns the kind of fault and the number of the first line that is not text, or None.
        """
        cdef Py_ssize_t bad_line = 0
        cdef bint is_nul = False
        if data.shape[0] + self.n_words >= 2**31:
            raise ValueError("Text must be read in pieces of less than 2 GB.")
        if data.shape[0]:
            with nogil:
                bad_line = self.read(&data[0], &data[0] + data.shape[0], mid_line, &is_nul)
        return ("nul" if is_nul else "encoding", bad_line) if bad_line else None

    def block(self):
        arrays = {
            "length": contents(&self.lengths),
            "form": contents(&self.forms),
            "continued.word": contents(&self.continued),
        }
        return Block.from_bytes(arrays, {"form": table_contents(&self.table)})

    cdef Py_ssize_t read(self, const uint8_t* at, const uint8_t* end, bint mid_line, bint* is_nul) except -1 nogil:
        cdef const uint8_t* start = at
        cdef Py_ssize_t line = 1
        cdef uint32_t code
        cdef int size
        while at < end:
            code, size = at[0], 1
            if 0x20 < code < 0x80:
                at += 1
                continue
            if code >= 0x80:
                size = decode_character(at, end, &code)
            if size == 0 or code == 0:
                is_nul[0] = size
                return line
            if is_white_space(code) or code == 0xFEFF:  # Files that were joined have marks inside.
                if at > start:
                    self.keep(Text(start, at - start))
                start = at + size
                if code == c"\n" or code == c"\r":
                    self.end_sentence(mid_line)
                    mid_line = False
                    line += code == c"\n"
            at += size
        if at > start:
            self.keep(Text(start, at - start))
        return self.end_sentence(mid_line)

    cdef int keep_token(self, token) except -1:
        cdef Text text
        cdef bytes encoded
        text.start = <const uint8_t*>PyUnicode_AsUTF8AndSize(token, &text.size)
        if text.start == NULL:  # It has a surrogate. Under the stable ABI, a `try` would cost every token two calls.
            PyErr_Clear()
            encoded = token.encode("utf-8", "surrogatepass")
            text = Text(<const uint8_t*>encoded, len(encoded))
        return self.keep(text)

    cdef inline int keep(self, Text text) except -1 nogil:
        self.size += 1
        return push(&self.forms, string_id(&self.table, text))

    cdef int end_sentence(self, bint continues) except -1 nogil:
        if self.size:
            if continues:
                push(&self.continued, <int32_t>self.n_words)
            push(&self.lengths, <int32_t>self.size)
            self.n_words += self.size
            self.size = 0
        return 0


cdef not_a_string(token, Py_ssize_t number):
    # A word of ours, spaCy's or Stanza's. `str` would give the repr of some.
    spelling = next((f"token.{name}" for name in ("form", "text") if hasattr(token, name)), "str(token)")
    return TypeError(
        f"Tokens must be strings, but sentence {number} holds the {type(token).__name__} "
        f"{reprlib.repr(token)}. Convert them, as in [{spelling} for token in sentence]."
    )


cdef tokens_of(sentence, Py_ssize_t number):
    if type(sentence) is list:
        return sentence
    if isinstance(sentence, (str, bytes)):
        raise TypeError(
            f"Sentence {number} is the string {reprlib.repr(sentence)}, not a list of tokens. Split it, "
            "as in sentence.split(), or parse it with Corpus.from_text. For a list of files, use "
            "Corpus.from_conllu."
        )
    iterable = hasattr(sentence, "__iter__") or hasattr(sentence, "__getitem__")
    if not iterable or isinstance(sentence, (Mapping, set, frozenset)):
        raise TypeError(f"Sentence {number} is {reprlib.repr(sentence)}, not a list of tokens.")
    return sentence
