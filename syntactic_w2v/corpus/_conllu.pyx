"""CoNLL-U, or another layout of its columns, to integer arrays. A sentence is checked whole before any of it is kept."""

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memchr, memcmp, memcpy

from ._buffers cimport (
    Buffer, Table, Text, append, contents, decode_character, find_cycle, free_table, is_white_space, push,
    reserve, starts_with, string_id, table_contents,
)

from .blocks import Block, Flag
from .layouts import CONLLU, markup_document, unescape

cdef enum:  # As in layouts.FIELDS. PRED is a frame and all the cells after it.
    ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC, PRED, SHEADS, N_FIELDS

cdef enum:
    MAX_COLUMNS = 256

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
cdef int NO_SPACE = Flag.NO_SPACE, NEW_PARAGRAPH = Flag.NEW_PARAGRAPH

cdef enum Kind:
    WORD, RANGE, EMPTY_NODE

cdef struct Row:
    Kind kind
    Py_ssize_t line
    int32_t last  # Of a range.
    Text fields[N_FIELDS]

cdef struct Dependency:
    int32_t head
    int32_t node
    Text label


@cython.final
cdef class ConlluReader:
    """Gathers the sound sentences of any number of `feed` calls into one block, and leaves out the faulty.

    The attributes tell of the last call. `fault` is the first thing wrong as (kind, line, text, number), or
    None. `tree_line` and `treeless_line` are where the first sentence of each sort was kept, or 0.
    `declarations` holds the line and the names of each `# global.columns`.

    With `stripped_at`, a sentence is faulty if all its words are `_`, and it has at least that many.
    """

    cdef Buffer arrays[N_ARRAYS]
    cdef Table tables[N_TABLES]
    cdef bint need_trees
    cdef int stripped_at
    # The layout. A field's column, then the one to take where that is blank, or -1.
    cdef int columns[N_FIELDS][2]
    cdef int least, most
    cdef bint standard, vertical
    # Each different cell that holds `&`, and its Text without entities, whose bytes `unescaped_bytes` keeps.
    cdef Table escaped_cells
    cdef Buffer unescaped_cells
    cdef list unescaped_bytes
    # The sentence in hand. `kept` has, for each number of its words from 0, how many are not white space.
    cdef Buffer rows, heads, seen, predicates, kept, comments
    cdef Py_ssize_t size, range_end, n_begun
    cdef bint failed, in_document, past_header, new_paragraph
    # The text in hand.
    cdef bint all_utf8, any_return
    cdef readonly Py_ssize_t n_words, n_kept, n_skipped, tree_line, treeless_line
    cdef readonly object fault
    cdef readonly list declarations

    def __init__(self, *, need_trees=False, stripped_at=0):
        self.need_trees = need_trees
        self.stripped_at = stripped_at
        self.unescaped_bytes = []

    def __dealloc__(self):
        cdef int i
        for i in range(N_ARRAYS):
            free(self.arrays[i].data)
        for i in range(N_TABLES):
            free_table(&self.tables[i])
        free_table(&self.escaped_cells)
        free(self.unescaped_cells.data)
        free(self.rows.data)
        free(self.heads.data)
        free(self.seen.data)
        free(self.predicates.data)
        free(self.kept.data)
        free(self.comments.data)

    def feed(self, const uint8_t[::1] data, layout=CONLLU):
        """Read whole sentences."""
        if data.shape[0] + self.n_words >= 2**31:
            raise ValueError("CoNLL-U must be read in pieces of less than 2 GB.")
        if len(layout.names) > MAX_COLUMNS:
            raise ValueError(f"At most {MAX_COLUMNS} columns can be named; got {len(layout.names)}.")
        self.standard, self.vertical = layout == CONLLU, layout.vertical
        self.least, self.most = layout.least, layout.most
        for i, positions in enumerate(layout.positions):
            self.columns[<int>i][0], self.columns[<int>i][1] = positions
        self.fault, self.declarations = None, []
        self.n_kept = self.n_skipped = 0
        self.tree_line = self.treeless_line = 0
        if data.shape[0]:
            with nogil:
                self.read(&data[0], &data[0] + data.shape[0])

    @property
    def n_documents(self):
        return self.arrays[<int>DOCUMENT_WORD].size // sizeof(int32_t)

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
        while at < end:
            newline = <const uint8_t*>memchr(at, c"\n", end - at)
            line = Text(at, (newline if newline else end) - at)
            at = newline + 1 if newline else end
            number += 1
            if starts_with(line, "\xef\xbb\xbf", 3):  # On any line, since files are often joined with cat.
                line = after(line, 3)
            while line.size and line.start[line.size - 1] == c"\r":
                line.size -= 1
            if not trimmed(line).size:
                self.end_sentence()
                self.in_document = False
            elif not self.standard and is_markup(trimmed(line)):
                self.read_markup(trimmed(line))
            else:
                self.read_line(line, number)
        self.end_sentence()
        self.in_document = False
        return 0

    cdef int fail(self, const char* kind, Py_ssize_t line, Text text, Py_ssize_t number) except -1 nogil:
        if not self.n_skipped:
            with gil:
                shown = (<const char*>text.start)[: min(text.size, 40)].decode("utf-8", "replace")
                self.fault = (kind.decode("ascii"), line, shown, number)
        self.failed = True
        return 0

    # Lines

    cdef int read_line(self, Text line, Py_ssize_t number) except -1 nogil:
        self.n_begun += starts_with(line, "1\t", 2)
        if self.failed:
            return 0
        if not self.all_utf8 and not is_utf8(line):
            return self.fail("encoding", number, line, 0)
        if self.any_return and memchr(line.start, c"\r", line.size):
            return self.fail("return", number, line, 0)
        if line.start[0] == c"#" and (
            self.columns[ID][0] == 0 or (starts_with(line, "# ", 2) and not holds(trimmed(line), c"\t"))
        ):
            return self.read_comment(trimmed(after(line, 1)), number)

        reserve(&self.rows, self.rows.size + sizeof(Row))
        cdef Row* row = <Row*>(self.rows.data + self.rows.size)
        row.line = number
        if self.standard:
            self.split_conllu(line, row)
        else:
            self.split_columns(line, row)
        if not self.failed:
            self.read_id(row)
        if not self.failed and row.kind != EMPTY_NODE and row.fields[FORM].size == 0:
            return self.fail("form", number, line, 0)
        self.rows.size += sizeof(Row)
        return 0

    cdef inline int split_conllu(self, Text line, Row* row) except -1 nogil:
        cdef const uint8_t* starts[PRED + 1]  # Each field ends one byte before the next starts.
        cdef int n = 1, k
        cdef Py_ssize_t i = 0
        starts[0] = line.start
        while i < line.size and n <= PRED:  # No branch on the byte: tabs cannot be predicted.
            starts[n] = line.start + i + 1
            n += line.start[i] == c"\t"
            i += 1
        if n < PRED:
            return self.fail("columns", row.line, line, n)
        if n == PRED:
            starts[PRED] = line.start + line.size + 1
        for k in range(PRED):
            row.fields[k] = Text(starts[k], starts[k + 1] - starts[k] - 1)
        row.fields[PRED] = trimmed(after(line, i))
        row.fields[SHEADS] = Text(line.start, 0)
        return 0

    cdef int split_columns(self, Text line, Row* row) except -1 nogil:
        cdef Text cells[MAX_COLUMNS]
        cdef Text rest = line
        cdef Py_ssize_t n = 0, n_filled = 0, n_tabs = 0, i
        cdef int k, column
        for i in range(line.size):
            n_tabs += line.start[i] == c"\t"
            if line.start[i] not in b" \t":
                n_filled = n_tabs + 1
        if n_tabs + 1 < self.least or n_filled > self.most:
            return self.fail("columns", row.line, line, n_filled)
        while rest.size > 1 and rest.start[rest.size - 1] == c" " and rest.start[rest.size - 2] != c"\t":
            rest.size -= 1  # The last column may be a form or a lemma, whose spaces are otherwise kept.
        while rest.size and n < MAX_COLUMNS:
            cells[n] = take_cell(&rest, c"\t")
            n += 1
        for k in range(N_FIELDS):
            row.fields[k] = Text(line.start, 0)
            for i in range(2):
                column = self.columns[k][i]
                if 0 <= column < n and is_blank(row.fields[k]):
                    row.fields[k] = cells[column]
                # The parsers of CoNLL-2009 write -1 in a column of heads that they have not filled.
                if k == HEAD and self.columns[HEAD][1] >= 0 and equals(row.fields[HEAD], "-1", 2):
                    row.fields[HEAD].size = 0
        if self.vertical:
            self.unescape(&row.fields[FORM])
            self.unescape(&row.fields[LEMMA])
            self.unescape(&row.fields[XPOS])
            if equals(row.fields[LEMMA], "<unknown>", 9):  # TreeTagger's mark for a missing lemma.
                row.fields[LEMMA].size = 0
        if 0 <= self.columns[PRED][0] < n:
            row.fields[PRED] = trimmed(after(line, cells[self.columns[PRED][0]].start - line.start))
        row.fields[SHEADS] = trimmed(row.fields[SHEADS])
        return 0

    cdef int unescape(self, Text* cell) except -1 nogil:
        """Put characters for the entities of `cell`. The GIL is taken only once for each different cell."""
        if not holds(cell[0], c"&"):
            return 0
        cdef Py_ssize_t number = string_id(&self.escaped_cells, cell[0])
        if number * <Py_ssize_t>sizeof(Text) == self.unescaped_cells.size:
            self.learn_unescaped(cell[0])
        cell[0] = (<Text*>self.unescaped_cells.data)[number]
        return 0

    cdef int learn_unescaped(self, Text cell) except -1 with gil:
        cdef bytes plain = unescape((<const char*>cell.start)[: cell.size].decode()).encode()
        cdef Text text = Text(<const uint8_t*>plain, len(plain))
        self.unescaped_bytes.append(plain)
        return append(&self.unescaped_cells, <const uint8_t*>&text, sizeof(Text))

    cdef int read_id(self, Row* row) except -1 nogil:
        cdef Text whole = row.fields[ID], rest = whole
        cdef int32_t first = take_number(&rest), second = 0
        row.kind = WORD
        if self.columns[ID][0] < 0:
            first = <int32_t>self.size + 1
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

    cdef int read_comment(self, Text text, Py_ssize_t number) except -1 nogil:
        """A document starts at the next word that is kept, so it outlives a skipped first sentence.

        Its fields are the `key = value` comments beside its `# newdoc`, up to the sentence's own.
        """
        cdef bint has_value = holds(text, c"=")
        cdef Text value = text
        cdef Text key = trimmed(take_cell(&value, c"="))
        cdef bint names_document = is_word(key, "newdoc", 6)
        if is_word(key, "sent_id", 7) or equals(key, "text", 4):
            self.past_header = True
        elif is_word(key, "newpar", 6):
            self.new_paragraph = True
        elif equals(key, "global.columns", 14):
            with gil:
                self.declarations.append((number, (<const char*>value.start)[: value.size].decode()))
        elif names_document and (key.size == 6 or not has_value or equals(trimmed(after(key, 7)), "id", 2)):
            self.begin_document(trimmed(value))
        elif has_value and not starts_with(key, "global.", 7):
            if names_document and not self.in_document:
                self.begin_document(Text(text.start, 0))
            if names_document or starts_with(key, "meta::", 6) or not self.past_header:
                append(&self.comments, b"\n", 1)
                append(&self.comments, text.start, text.size)
                if self.in_document:
                    self.extend_text(DOCUMENT_WORD, Text(<const uint8_t*>"\n", 1))
                    self.extend_text(DOCUMENT_WORD, text)
        return 0

    cdef int begin_document(self, Text name) except -1 nogil:
        self.in_document, self.past_header = True, False
        self.keep_text(DOCUMENT_WORD, name)
        return self.extend_text(DOCUMENT_WORD, Text(self.comments.data, self.comments.size))

    cdef int read_markup(self, Text tag) except -1 nogil:
        """A line of a vertical file, such as `<s>` or `<doc id="a">`."""
        cdef bint closes = tag.start[1] == c"/"
        cdef Text name = Text(tag.start + 1 + closes, 0)
        while name.start[name.size] not in b" />":
            name.size += 1
        if equals(name, "g", 1) and self.rows.size:
            (<Row*>(self.rows.data + self.rows.size) - 1).fields[MISC] = Text(<const uint8_t*>"SpaceAfter=No", 13)
        elif equals(name, "s", 1) or equals(name, "sentence", 8):
            self.end_sentence()
        elif equals(name, "p", 1) or equals(name, "paragraph", 9):
            self.end_sentence()
            self.new_paragraph = not closes
        elif equals(name, "doc", 3) or equals(name, "text", 4) or equals(name, "article", 7):
            self.end_sentence()
            if closes:
                self.in_document = False
            else:
                self.read_document_tag(tag)
        return 0

    cdef int read_document_tag(self, Text tag) except -1 with gil:
        """A `<text>` directly inside a `<doc>` only adds its fields."""
        cdef bytes name, fields
        name, fields = markup_document((<const char*>tag.start)[: tag.size])
        if not self.in_document:
            self.begin_document(Text(<const uint8_t*>name, len(name)))
        return self.extend_text(DOCUMENT_WORD, Text(<const uint8_t*>fields, len(fields)))

    # Checking

    cdef int end_sentence(self) except -1 nogil:
        cdef Row* rows = <Row*>self.rows.data
        cdef Py_ssize_t n_rows = self.rows.size // sizeof(Row)
        if n_rows and not self.failed:
            self.check_heads(rows, n_rows)
        if n_rows and not self.failed:
            self.check_graphs(rows, n_rows)
        if n_rows and not self.failed:
            self.check_forms(rows, n_rows)
        if self.failed:
            self.n_skipped += max(self.n_begun, 1)
        elif n_rows and self.number_of(self.size):
            self.keep(rows, n_rows)
        if n_rows:
            self.in_document = self.new_paragraph = False
        self.rows.size = self.heads.size = self.predicates.size = self.kept.size = self.comments.size = 0
        self.size = self.range_end = self.n_begun = 0
        self.failed = self.past_header = False
        return 0

    cdef int check_heads(self, Row* rows, Py_ssize_t n_rows) except -1 nogil:
        cdef Py_ssize_t i, cycle
        cdef Row* headless = NULL
        cdef Text text
        cdef int32_t head
        if self.size == 0:
            return self.fail("words", rows.line, rows.fields[ID], 0)
        for i in range(n_rows):
            if rows[i].kind == RANGE and rows[i].last > self.size:
                return self.fail("range", rows[i].line, rows[i].fields[ID], 0)
            if rows[i].kind != WORD:
                continue
            text = rows[i].fields[HEAD]
            if is_blank(text):
                headless = headless if headless else rows + i
                continue
            head = take_number(&text)
            if head < 0 or text.size:
                return self.fail("head", rows[i].line, rows[i].fields[HEAD], 0)
            if head > self.size:
                return self.fail("outside", rows[i].line, rows[i].fields[HEAD], self.size)
            push(&self.heads, head)
        if headless:
            if self.heads.size or self.need_trees:
                return self.fail("headless", headless.line, headless.fields[HEAD], 0)
            return 0
        reserve(&self.seen, self.heads.size)
        cycle = find_cycle(<int32_t*>self.heads.data, <int32_t*>self.seen.data, self.size)
        i = 0
        head = <int32_t>cycle
        while cycle:
            cycle -= rows[i].kind == WORD
            if cycle == 0:
                return self.fail("cycle", rows[i].line, rows[i].fields[ID], head)
            i += 1
        return 0

    cdef int check_graphs(self, Row* rows, Py_ssize_t n_rows) except -1 nogil:
        """Check DEPS and the roles, and list the predicates."""
        cdef Py_ssize_t i, n_predicates
        cdef int32_t word = 0
        cdef Text rest
        cdef Dependency dependency
        for i in range(n_rows):
            if rows[i].kind != WORD:
                continue
            word += 1
            rest = listed(rows[i].fields[DEPS])
            while rest.size:
                if not take_dependency(&rest, c"|", &dependency) or dependency.head > self.size:
                    return self.fail("deps", rows[i].line, rows[i].fields[DEPS], self.size)
            rest = rows[i].fields[PRED]
            if not is_blank(take_cell(&rest, c"\t")):
                push(&self.predicates, word)
        n_predicates = self.predicates.size // sizeof(int32_t)
        for i in range(n_rows):
            if rows[i].kind == WORD and not has_role_cells(rows[i].fields[PRED], n_predicates):
                return self.fail("roles", rows[i].line, rows[i].fields[PRED], n_predicates)
        return self.check_semantic_heads(rows, n_rows) if self.columns[SHEADS][0] >= 0 else 0

    cdef int check_semantic_heads(self, Row* rows, Py_ssize_t n_rows) except -1 nogil:
        """Check NLP4J's lists of roles, and mark in `seen` each word that one names."""
        cdef Py_ssize_t i
        cdef Text rest
        cdef Dependency role
        reserve(&self.seen, self.size * sizeof(int32_t))
        cdef int32_t* is_predicate = <int32_t*>self.seen.data
        for i in range(self.size):
            is_predicate[i] = False
        for i in range(n_rows):
            rest = listed(rows[i].fields[SHEADS])
            while rest.size:
                if not take_dependency(&rest, c";", &role) or role.node or not 0 < role.head <= self.size:
                    return self.fail("sheads", rows[i].line, rows[i].fields[SHEADS], self.size)
                is_predicate[role.head - 1] = True
        return 0

    cdef int check_forms(self, Row* rows, Py_ssize_t n_rows) except -1 nogil:
        """Number the words that are not white space, and refuse a sentence whose words were taken out."""
        cdef Py_ssize_t i
        cdef int32_t n = 0
        cdef Py_ssize_t n_blank = 0
        cdef bint any_word = False
        cdef Row* empty_node = NULL
        push(&self.kept, 0)
        for i in range(n_rows):
            if rows[i].kind == WORD:
                n += not is_space(rows[i].fields[FORM])
                n_blank += is_blank(rows[i].fields[FORM]) and not is_symbol(rows + i)
                any_word = any_word or is_spelled(rows + i)
                push(&self.kept, n)
            elif rows[i].kind == EMPTY_NODE:
                empty_node = rows + i
        if n < self.size and empty_node:
            return self.fail("space", empty_node.line, empty_node.fields[ID], 0)
        if 0 < self.stripped_at <= n_blank and not any_word:
            return self.fail("stripped", rows.line, rows.fields[ID], 0)
        return 0

    # Keeping

    cdef inline int32_t number_of(self, Py_ssize_t word) noexcept nogil:
        """What a word's number, or 0, becomes without the white space."""
        return (<int32_t*>self.kept.data)[word]

    cdef inline bint is_dropped(self, Py_ssize_t word) noexcept nogil:
        return word > 0 and self.number_of(word) == self.number_of(word - 1)

    cdef inline int32_t kept_head(self, int32_t word) noexcept nogil:
        """The nearest word above that is not white space. Shortens the way for the next word."""
        cdef int32_t* heads = <int32_t*>self.heads.data
        cdef int32_t top = heads[word - 1], above
        while self.is_dropped(top):
            top = heads[top - 1]
        while heads[word - 1] != top:
            above, heads[word - 1] = heads[word - 1], top
            word = above
        return top

    cdef int keep(self, Row* rows, Py_ssize_t n_rows) except -1 nogil:
        cdef Py_ssize_t i
        cdef int k
        cdef int32_t word = 0, flags = HAS_TREE if self.heads.size else 0, own, size
        cdef Row* token = NULL  # The latest multiword token.
        for i in range(n_rows):
            if rows[i].kind == WORD and (rows[i].fields[PRED].size or rows[i].fields[SHEADS].size):
                flags |= HAS_ROLES
        for i in range(n_rows):
            if rows[i].kind == WORD:
                word += 1
                if self.is_dropped(word):
                    continue
                own = NEW_PARAGRAPH if self.new_paragraph and self.number_of(word) == 1 else 0
                if token and word <= token.last:
                    own |= NO_SPACE if word == token.last and has_no_space(token) else 0
                elif has_no_space(rows + i) and not (word < self.size and self.is_dropped(word + 1)):
                    own |= NO_SPACE
                self.keep_word(rows + i, word, flags | own)
                if flags & HAS_ROLES or not is_blank(rows[i].fields[DEPS]):
                    self.keep_graphs(rows + i, word)
            elif rows[i].kind == RANGE:
                token, size = rows + i, self.number_of(rows[i].last) - self.number_of(word)
                if size:
                    push(&self.arrays[MULTIWORD_WORD], <int32_t>self.n_words + self.number_of(word))
                    push(&self.arrays[MULTIWORD_SIZE], size)
                    self.keep_string(MULTIWORD_FORM, T_FORM, rows[i].fields[FORM])
            else:
                self.keep_text(EMPTY_WORD, rows[i].fields[ID])
                for k in range(FORM, MISC):
                    self.extend_text(EMPTY_WORD, Text(<const uint8_t*>"\t", 1))
                    self.extend_text(EMPTY_WORD, filled(rows[i].fields[k]))
        if self.heads.size:
            self.tree_line = self.tree_line or rows.line
        else:
            self.treeless_line = self.treeless_line or rows.line
        self.n_kept += 1
        self.n_words += self.number_of(word)
        return push(&self.arrays[LENGTH], self.number_of(word))

    cdef int keep_word(self, Row* row, int32_t word, int32_t flags) except -1 nogil:
        cdef bint no_lemma = is_blank(row.fields[LEMMA])
        cdef int32_t head = 0
        cdef Text relation = trimmed(row.fields[DEPREL])
        if self.heads.size and (<int32_t*>self.heads.data)[word - 1]:
            head = self.number_of(self.kept_head(word))
            if head == 0:
                relation = Text(<const uint8_t*>"root", 4)
        self.keep_string(A_FORM, T_FORM, row.fields[FORM])
        self.keep_string(A_LEMMA, T_LEMMA, row.fields[FORM if no_lemma else LEMMA])
        self.keep_string(A_UPOS, T_UPOS, trimmed(row.fields[UPOS]))
        self.keep_string(A_XPOS, T_XPOS, trimmed(row.fields[XPOS]))
        self.keep_string(A_FEATS, T_FEATS, trimmed(row.fields[FEATS]))
        self.keep_string(A_RELATION, T_RELATION, relation)
        push(&self.arrays[A_HEAD], head)
        return push(&self.arrays[A_FLAGS], flags | (NO_LEMMA if no_lemma else 0))

    cdef int keep_graphs(self, Row* row, int32_t word) except -1 nogil:
        cdef int32_t position = <int32_t>self.n_words + self.number_of(word) - 1
        cdef Text rest = listed(row.fields[DEPS]), frame
        cdef Dependency dependency
        cdef Py_ssize_t i
        while take_dependency(&rest, c"|", &dependency):
            if not self.is_dropped(dependency.head):
                push(&self.arrays[ENHANCED_WORD], position)
                push(&self.arrays[ENHANCED_HEAD], self.number_of(dependency.head))
                push(&self.arrays[ENHANCED_NODE], dependency.node)
                self.keep_string(ENHANCED_LABEL, T_ENHANCED, dependency.label)
        rest = row.fields[PRED]
        frame = take_cell(&rest, c"\t")
        for i in range(self.predicates.size // <Py_ssize_t>sizeof(int32_t)):
            self.keep_role(position, (<int32_t*>self.predicates.data)[i], take_cell(&rest, c"\t"))
        if self.columns[SHEADS][0] >= 0:
            rest = listed(row.fields[SHEADS])
            while take_dependency(&rest, c";", &dependency):
                self.keep_role(position, dependency.head, dependency.label)
            frame = feature(row.fields[FEATS], "pb=", 3)
            if is_blank(frame) and (<int32_t*>self.seen.data)[word - 1]:
                frame = row.fields[FORM if is_blank(row.fields[LEMMA]) else LEMMA]
        if not is_blank(frame):
            push(&self.arrays[FRAME_WORD], position)
            self.keep_string(FRAME_LABEL, T_FRAME, frame)
        return 0

    cdef inline int keep_role(self, int32_t position, int32_t predicate, Text label) except -1 nogil:
        if is_blank(label) or self.is_dropped(predicate):
            return 0
        push(&self.arrays[ROLE_WORD], position)
        push(&self.arrays[ROLE_HEAD], self.number_of(predicate))
        return self.keep_string(ROLE_LABEL, T_ROLES, label)

    cdef inline int keep_string(self, int array, int table, Text text) except -1 nogil:
        return push(&self.arrays[array], string_id(&self.tables[table], filled(text)))

    cdef int keep_text(self, int group, Text text) except -1 nogil:
        """Add a row to the word, size and text arrays that start at `group`, for the sentence in hand."""
        push(&self.arrays[group], <int32_t>self.n_words)
        push(&self.arrays[group + 1], 0)
        return self.extend_text(group, text)

    cdef int extend_text(self, int group, Text text) except -1 nogil:
        """Add to the text of the group's last row."""
        cdef Buffer* sizes = &self.arrays[group + 1]
        (<int32_t*>(sizes.data + sizes.size) - 1)[0] += <int32_t>text.size
        return append(&self.arrays[group + 2], text.start, text.size)


cdef inline Text listed(Text text) noexcept nogil:
    """Nothing in place of `_`."""
    return after(text, text.size) if is_blank(text) else text


cdef inline Text filled(Text text) noexcept nogil:
    """`_` in place of nothing."""
    return text if text.size else Text(<const uint8_t*>"_", 1)


cdef inline bint equals(Text text, const char* other, Py_ssize_t size) noexcept nogil:
    return text.size == size and memcmp(text.start, other, size) == 0


cdef inline bint is_word(Text text, const char* word, Py_ssize_t size) noexcept nogil:
    """Whether `text` starts with this whole word."""
    return starts_with(text, word, size) and (text.size == size or text.start[size] in b" \t_")


cdef inline bint holds(Text text, uint8_t byte) noexcept nogil:
    return memchr(text.start, byte, text.size) != NULL


cdef inline bint is_markup(Text line) noexcept nogil:
    return line.size > 2 and line.start[0] == c"<" and line.start[line.size - 1] == c">" and not holds(line, c"\t")


cdef inline bint is_symbol(const Row* row) noexcept nogil:
    """Whether it is annotated as a real underscore would be."""
    cdef Text tag = row.fields[UPOS]
    return equals(tag, "PUNCT", 5) or equals(tag, "SYM", 3) or equals(row.fields[DEPREL], "punct", 5)


cdef inline bint is_spelled(const Row* row) noexcept nogil:
    """Whether the form is more than `_` or punctuation."""
    cdef uint8_t first = row.fields[FORM].start[0]
    if first >= 0x80:
        return not equals(row.fields[UPOS], "PUNCT", 5)
    return c"0" <= first <= c"9" or c"a" <= first | 0x20 <= c"z" or (first == c"_" and row.fields[FORM].size > 1)


cdef inline bint is_space(Text text) noexcept nogil:
    cdef uint32_t code
    cdef int size
    while text.size:
        code, size = text.start[0], 1
        if code >= 0x80:
            size = decode_character(text.start, text.start + text.size, &code)
        if size == 0 or not is_white_space(code):
            return False
        text = after(text, size)
    return True


cdef inline Text feature(Text features, const char* prefix, Py_ssize_t size) noexcept nogil:
    """What follows `prefix` in a list such as `a=1|b=2`, or nothing."""
    cdef Text cell
    while features.size >= size:
        cell = take_cell(&features, c"|")
        if starts_with(cell, prefix, size):
            return trimmed(after(cell, size))
    return Text(features.start, 0)


cdef inline bint has_no_space(const Row* row) noexcept nogil:
    return equals(feature(row.fields[MISC], "SpaceAfter=", 11), "No", 2)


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


cdef inline bint take_dependency(Text* text, uint8_t separator, Dependency* found) noexcept nogil:
    """Take `4:obl:from` or `8.1:obj` from the front of `text`."""
    cdef Text cell = take_cell(text, separator)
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
