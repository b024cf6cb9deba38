"""CoNLL-U bytes to integer columns. A sentence is checked whole before any of it is kept."""

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memchr, memcpy

from ._buffers cimport (
    Buffer, Table, Text, append, contents, decode_character, find_cycle, free_table, push, reserve,
    starts_with, string_id, table_contents,
)

from .blocks import Block, Flag

cdef enum:  # The fields of a line.
    ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC, N_FIELDS

cdef enum:  # As in ARRAYS, below.
    LENGTH, A_FORM, A_LEMMA, A_UPOS, A_XPOS, A_FEATS, A_HEAD, A_RELATION, A_FLAGS
    ENHANCED_WORD, ENHANCED_HEAD, ENHANCED_NODE, ENHANCED_LABEL
    ROLE_WORD, ROLE_HEAD, ROLE_LABEL, FRAME_WORD, FRAME_LABEL
    MULTIWORD_WORD, MULTIWORD_SIZE, MULTIWORD_FORM
    DOCUMENT_WORD, DOCUMENT_SIZE, DOCUMENT_TEXT, EMPTY_WORD, EMPTY_SIZE, EMPTY_TEXT, N_ARRAYS

cdef enum:  # As in TABLES.
    T_FORM, T_LEMMA, T_UPOS, T_XPOS, T_FEATS, T_RELATION, T_ENHANCED, T_ROLES, T_FRAME, N_TABLES

ARRAYS = """length form lemma upos xpos feats head relation flags
    enhanced.word enhanced.head enhanced.node enhanced.label
    roles.word roles.head roles.label frame.word frame.label
    multiword.word multiword.size multiword.form
    document.word document.size document.text empty.word empty.size empty.text""".split()
TABLES = "form lemma upos xpos feats relation enhanced roles frame".split()

cdef int NO_LEMMA = Flag.NO_LEMMA, HAS_ROLES = Flag.HAS_ROLES, HAS_TREE = Flag.HAS_TREE

cdef enum Kind:
    WORD, RANGE, EMPTY_NODE

cdef struct Row:
    Kind kind
    Py_ssize_t line
    int32_t last  # Of a range.
    const uint8_t* starts[N_FIELDS + 1]  # Each field ends one byte before the next starts.
    Text propbank  # What follows the tenth field.

cdef struct Dependency:
    int32_t head
    int32_t node
    Text label


@cython.final
cdef class ConlluReader:
    """Gathers the sentences of any number of `feed` calls into one block.

    After each call, `fault` is the first thing wrong as (kind, line, text, number), or None, and `tree_line`
    and `treeless_line` are where the first sentence of each sort was kept, or 0.
    """

    cdef Buffer arrays[N_ARRAYS]
    cdef Table tables[N_TABLES]
    cdef Buffer rows, heads, seen, predicates  # Of the sentence in hand.
    cdef Py_ssize_t size, range_end, n_begun
    cdef bint skip, need_trees, failed
    cdef bint all_utf8, any_return  # Of all the text in hand, which spares checking each line.
    cdef readonly Py_ssize_t n_words, n_skipped, tree_line, treeless_line
    cdef readonly object fault

    def __init__(self, *, skip=False, need_trees=False):
        self.skip = skip
        self.need_trees = need_trees

    def __dealloc__(self):
        cdef int i
        for i in range(N_ARRAYS):
            free(self.arrays[i].data)
        for i in range(N_TABLES):
            free_table(&self.tables[i])
        free(self.rows.data)
        free(self.heads.data)
        free(self.seen.data)
        free(self.predicates.data)

    def feed(self, const uint8_t[::1] data):
        """Read whole sentences. Unless skipping, stop at the first fault."""
        if data.shape[0] + self.n_words >= 2**31:
            raise ValueError("CoNLL-U must be read in pieces of less than 2 GB.")
        self.fault = None
        self.tree_line = self.treeless_line = 0
        if data.shape[0]:
            with nogil:
                self.read(&data[0], &data[0] + data.shape[0])

    def block(self):
        return Block.from_bytes(
            {name: contents(&self.arrays[<int>i]) for i, name in enumerate(ARRAYS)},
            {name: table_contents(&self.tables[<int>i]) for i, name in enumerate(TABLES)},
        )

    cdef int read(self, const uint8_t* at, const uint8_t* end) except -1 nogil:
        cdef Py_ssize_t number = 0
        cdef const uint8_t* newline
        cdef Text line
        self.all_utf8, self.any_return = is_utf8(Text(at, end - at)), memchr(at, c"\r", end - at) != NULL
        while at < end and (self.skip or not self.failed):
            newline = <const uint8_t*>memchr(at, c"\n", end - at)
            line = Text(at, (newline if newline else end) - at)
            at = newline + 1 if newline else end
            number += 1
            if starts_with(line, "\xef\xbb\xbf", 3):  # On any line, since files are often joined with cat.
                line = after(line, 3)
            while line.size and line.start[line.size - 1] == c"\r":
                line.size -= 1
            if trimmed(line).size:
                self.read_line(line, number)
            else:
                self.end_sentence()
        return self.end_sentence()

    cdef int fail(self, const char* kind, Py_ssize_t line, Text text, Py_ssize_t number) except -1 with gil:
        if self.fault is None:
            shown = (<const char*>text.start)[: min(text.size, 40)].decode("utf-8", "replace")
            self.fault = (kind.decode("ascii"), line, shown, number)
        self.failed = True
        return 0

    # Checking

    cdef int read_line(self, Text line, Py_ssize_t number) except -1 nogil:
        cdef Row row
        cdef int n_fields = 1
        cdef Py_ssize_t i = 0
        self.n_begun += starts_with(line, "1\t", 2)
        if self.failed:
            return 0
        if not self.all_utf8 and not is_utf8(line):
            return self.fail("encoding", number, line, 0)
        if self.any_return and memchr(line.start, c"\r", line.size):
            return self.fail("return", number, line, 0)
        if line.start[0] == c"#":
            return self.read_comment(line)

        row.line = number
        row.starts[0] = line.start
        while i < line.size and n_fields <= N_FIELDS:  # No branch on the byte: tabs cannot be predicted.
            row.starts[n_fields] = line.start + i + 1
            n_fields += line.start[i] == c"\t"
            i += 1
        if n_fields < N_FIELDS:
            return self.fail("columns", number, line, n_fields)
        if n_fields == N_FIELDS:
            row.starts[N_FIELDS] = row.starts[MISC]  # MISC is never read.
        row.propbank = trimmed(after(line, i))
        self.read_id(&row)
        if not self.failed and row.kind != EMPTY_NODE and field(&row, FORM).size == 0:
            return self.fail("form", number, line, 0)
        return append(&self.rows, &row, sizeof(row))

    cdef int read_comment(self, Text line) except -1 nogil:
        """A document starts at the next word that is kept, so it outlives a skipped first sentence."""
        cdef Text text = trimmed(after(line, 1))
        if not starts_with(text, "newdoc", 6) or (text.size > 6 and text.start[6] not in b" \t_="):
            return 0
        cdef const uint8_t* equals = <const uint8_t*>memchr(text.start, c"=", text.size)
        text = trimmed(after(text, equals + 1 - text.start if equals else text.size))
        return self.keep_text(DOCUMENT_WORD, text)

    cdef int read_id(self, Row* row) except -1 nogil:
        cdef Text whole = field(row, ID), rest = whole
        cdef int32_t first = take_number(&rest), second = 0
        row.kind = WORD
        if rest.size and rest.start[0] in b"-.":
            row.kind = RANGE if rest.start[0] == c"-" else EMPTY_NODE
            rest = after(rest, 1)
            second = take_number(&rest)
        if first < 0 or second < 0 or rest.size:
            return self.fail("id", row.line, whole, 0)
        if first != self.size + (row.kind != EMPTY_NODE):
            if first == 1 and row.kind != EMPTY_NODE:
                return self.fail("blank", row.line, whole, 0)
            return self.fail("order", row.line, whole, self.size + 1)
        if row.kind == RANGE:
            if second < first or first <= self.range_end:
                return self.fail("range", row.line, whole, 0)
            self.range_end = row.last = second
        self.size += row.kind == WORD
        return 0

    cdef int end_sentence(self) except -1 nogil:
        cdef Row* rows = <Row*>self.rows.data
        cdef Py_ssize_t n_rows = self.rows.size // sizeof(Row)
        if n_rows and not self.failed:
            self.check_heads(rows, n_rows)
        if n_rows and not self.failed:
            self.check_graphs(rows, n_rows)
        if self.failed:
            self.n_skipped += max(self.n_begun, 1)
        elif n_rows:
            self.keep(rows, n_rows)
        self.rows.size = self.heads.size = self.predicates.size = 0
        self.size = self.range_end = self.n_begun = 0
        self.failed = False
        return 0

    cdef int check_heads(self, Row* rows, Py_ssize_t n_rows) except -1 nogil:
        cdef Py_ssize_t i, cycle
        cdef Row* headless = NULL
        cdef Text text
        cdef int32_t head
        if self.size == 0:
            return self.fail("words", rows.line, field(rows, ID), 0)
        for i in range(n_rows):
            if rows[i].kind == RANGE and rows[i].last > self.size:
                return self.fail("range", rows[i].line, field(rows + i, ID), 0)
            if rows[i].kind != WORD:
                continue
            text = field(rows + i, HEAD)
            if is_blank(text):
                headless = headless if headless else rows + i
                continue
            head = take_number(&text)
            if head < 0 or text.size:
                return self.fail("head", rows[i].line, field(rows + i, HEAD), 0)
            if head > self.size:
                return self.fail("outside", rows[i].line, field(rows + i, HEAD), self.size)
            push(&self.heads, head)
        if headless:
            if self.heads.size or self.need_trees:
                return self.fail("headless", headless.line, field(headless, HEAD), 0)
            return 0
        reserve(&self.seen, self.heads.size)
        cycle = find_cycle(<int32_t*>self.heads.data, <int32_t*>self.seen.data, self.size)
        i = 0
        while cycle:
            cycle -= rows[i].kind == WORD
            if cycle == 0:
                return self.fail("cycle", rows[i].line, field(rows + i, ID), 0)
            i += 1
        return 0

    cdef int check_graphs(self, Row* rows, Py_ssize_t n_rows) except -1 nogil:
        """Check DEPS and the PropBank columns, and list the predicates."""
        cdef Py_ssize_t i, n_predicates
        cdef int32_t word = 0
        cdef Text rest
        cdef Dependency dependency
        for i in range(n_rows):
            if rows[i].kind != WORD:
                continue
            word += 1
            rest = dependencies(rows + i)
            while rest.size:
                if not take_dependency(&rest, &dependency) or dependency.head > self.size:
                    return self.fail("deps", rows[i].line, field(rows + i, DEPS), self.size)
            rest = rows[i].propbank
            if not is_blank(take_cell(&rest, c"\t")):
                push(&self.predicates, word)
        n_predicates = self.predicates.size // sizeof(int32_t)
        for i in range(n_rows):
            if rows[i].kind == WORD and not has_role_cells(rows[i].propbank, n_predicates):
                return self.fail("roles", rows[i].line, rows[i].propbank, n_predicates)
        return 0

    # Keeping

    cdef int keep(self, Row* rows, Py_ssize_t n_rows) except -1 nogil:
        cdef Py_ssize_t i
        cdef int32_t word = 0, flags = HAS_TREE if self.heads.size else 0, position
        cdef const uint8_t* start
        for i in range(n_rows):
            if rows[i].kind == WORD and rows[i].propbank.size:
                flags |= HAS_ROLES
        for i in range(n_rows):
            position = <int32_t>self.n_words + word
            if rows[i].kind == WORD:
                self.keep_word(rows + i, (<int32_t*>self.heads.data)[word] if self.heads.size else 0, flags)
                self.keep_graphs(rows + i, position)
                word += 1
            elif rows[i].kind == RANGE:
                push(&self.arrays[MULTIWORD_WORD], position)
                push(&self.arrays[MULTIWORD_SIZE], rows[i].last - word)
                self.keep_string(MULTIWORD_FORM, T_FORM, field(rows + i, FORM))
            else:
                start = rows[i].starts[ID]
                self.keep_text(EMPTY_WORD, Text(start, rows[i].starts[MISC] - start - 1))
        if self.heads.size:
            self.tree_line = self.tree_line or rows.line
        else:
            self.treeless_line = self.treeless_line or rows.line
        self.n_words += word
        return push(&self.arrays[LENGTH], word)

    cdef int keep_word(self, Row* row, int32_t head, int32_t flags) except -1 nogil:
        cdef bint no_lemma = is_blank(field(row, LEMMA))
        self.keep_string(A_FORM, T_FORM, field(row, FORM))
        self.keep_string(A_LEMMA, T_LEMMA, field(row, FORM if no_lemma else LEMMA))
        self.keep_string(A_UPOS, T_UPOS, trimmed(field(row, UPOS)))
        self.keep_string(A_XPOS, T_XPOS, trimmed(field(row, XPOS)))
        self.keep_string(A_FEATS, T_FEATS, trimmed(field(row, FEATS)))
        self.keep_string(A_RELATION, T_RELATION, trimmed(field(row, DEPREL)))
        push(&self.arrays[A_HEAD], head)
        return push(&self.arrays[A_FLAGS], flags | (NO_LEMMA if no_lemma else 0))

    cdef int keep_graphs(self, Row* row, int32_t position) except -1 nogil:
        cdef Text rest = dependencies(row), cell
        cdef Dependency dependency
        cdef Py_ssize_t i
        while take_dependency(&rest, &dependency):
            push(&self.arrays[ENHANCED_WORD], position)
            push(&self.arrays[ENHANCED_HEAD], dependency.head)
            push(&self.arrays[ENHANCED_NODE], dependency.node)
            self.keep_string(ENHANCED_LABEL, T_ENHANCED, dependency.label)
        rest = row.propbank
        cell = take_cell(&rest, c"\t")
        if not is_blank(cell):
            push(&self.arrays[FRAME_WORD], position)
            self.keep_string(FRAME_LABEL, T_FRAME, cell)
        for i in range(self.predicates.size // <Py_ssize_t>sizeof(int32_t)):
            cell = take_cell(&rest, c"\t")
            if not is_blank(cell):
                push(&self.arrays[ROLE_WORD], position)
                push(&self.arrays[ROLE_HEAD], (<int32_t*>self.predicates.data)[i])
                self.keep_string(ROLE_LABEL, T_ROLES, cell)
        return 0

    cdef inline int keep_string(self, int array, int table, Text text) except -1 nogil:
        if text.size == 0:
            text = Text(<const uint8_t*>"_", 1)
        return push(&self.arrays[array], string_id(&self.tables[table], text))

    cdef int keep_text(self, int group, Text text) except -1 nogil:
        """Add to the word, size and text arrays that start at `group`, for the sentence in hand."""
        push(&self.arrays[group], <int32_t>self.n_words)
        push(&self.arrays[group + 1], <int32_t>text.size)
        return append(&self.arrays[group + 2], text.start, text.size)


cdef inline Text field(const Row* row, int number) noexcept nogil:
    return Text(row.starts[number], row.starts[number + 1] - row.starts[number] - 1)


cdef inline Text dependencies(const Row* row) noexcept nogil:
    cdef Text text = field(row, DEPS)
    return after(text, text.size) if is_blank(text) else text


cdef inline Text after(Text text, Py_ssize_t size) noexcept nogil:
    return Text(text.start + size, text.size - size)


cdef inline Text trimmed(Text text) noexcept nogil:
    """Without spaces at either end, or tabs at the right one."""
    while text.size and text.start[text.size - 1] in b" \t":
        text.size -= 1
    while text.size and text.start[0] == c" ":
        text = after(text, 1)
    return text


cdef inline bint is_blank(Text text) noexcept nogil:
    return text.size == 0 or (text.size == 1 and text.start[0] == c"_")


cdef bint is_utf8(Text text) noexcept nogil:
    cdef uint32_t code
    cdef uint64_t eight
    cdef int size
    while text.size:
        if text.size >= 8:
            memcpy(&eight, text.start, 8)
            if not eight & 0x8080808080808080ULL:
                text = after(text, 8)
                continue
        size = 1 if text.start[0] < 0x80 else decode_character(text.start, text.start + text.size, &code)
        if size == 0:
            return False
        text = after(text, size)
    return True


cdef inline int32_t take_number(Text* text) noexcept nogil:
    """Up to nine digits from the front of `text`, or -1 if there are none."""
    cdef int32_t value = 0, n = 0
    while n < min(text.size, 9) and c"0" <= text.start[n] <= c"9":
        value = 10 * value + (text.start[n] - c"0")
        n += 1
    text[0] = after(text[0], n)
    return value if n else -1


cdef inline Text take_cell(Text* text, uint8_t separator) noexcept nogil:
    cdef Text cell = Text(text.start, 0)
    while cell.size < text.size and text.start[cell.size] != separator:
        cell.size += 1
    text[0] = after(text[0], min(cell.size + 1, text.size))
    return cell


cdef inline bint take_dependency(Text* text, Dependency* found) noexcept nogil:
    """Take `4:obl:from` or `8.1:obj` from the front of `text`."""
    cdef Text cell = take_cell(text, c"|")
    found.head = take_number(&cell)
    found.node = 0
    if starts_with(cell, ".", 1):
        cell = after(cell, 1)
        found.node = take_number(&cell)
    if found.head < 0 or found.node < 0 or cell.size < 2 or cell.start[0] != c":":
        return False
    found.label = after(cell, 1)
    return True


cdef inline bint has_role_cells(Text cells, Py_ssize_t n_predicates) noexcept nogil:
    """Whether a cell for each predicate follows the frame, and then nothing but blanks."""
    take_cell(&cells, c"\t")
    for _ in range(n_predicates):
        if cells.size == 0:
            return False
        take_cell(&cells, c"\t")
    while cells.size:
        if not is_blank(take_cell(&cells, c"\t")):
            return False
    return True
