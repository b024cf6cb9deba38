# cython: initializedcheck=False
"""Reads each sentence into `Word`s, has its predicates analysed, and lists their arguments."""

import numpy as np

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.stdlib cimport calloc, free

from ._rules cimport analyse, belongs_to_copula, belongs_to_head, is_predicate, is_semi_auxiliary
from ._words cimport *


cdef struct Table:  # A column of ids, and what each id means.
    const int32_t* ids
    const uint32_t* meanings
    uint32_t size


@cython.final
cdef class Labeller:
    """Derives the roles of one span. All ids and heads are checked as they are read."""

    cdef const int64_t[::1] offsets
    cdef const int32_t[::1] head, edge_dependent, edge_head
    cdef const uint32_t[::1] edge_relation
    cdef int32_t[::1] first_edge, next_edge
    cdef int32_t[:, ::1] arcs
    cdef Table relations
    cdef Table[4] traits
    cdef object arrays  # Keeps the memory behind the tables alive.
    cdef Word* words
    cdef Py_ssize_t start, length, n_arcs

    def __init__(self, offsets, head, relations, traits, edges):
        """`relations` and the four `traits` are (ids, meanings); `edges` is (dependent, head, Relation)."""
        self.offsets, self.head, self.arrays = offsets, head, (relations, traits)
        lengths = np.diff(offsets)
        if offsets[0] != 0 or offsets[len(lengths)] != len(head) or (lengths < 0).any():
            raise ValueError("The sentence offsets do not match the words.")
        self.relations = self.table(relations)
        for i in range(4):
            self.traits[i] = self.table(traits[i])
        self.edge_dependent, self.edge_head, self.edge_relation = edges
        self.index_edges()
        self.words = <Word*>calloc(lengths.max(initial=1), sizeof(Word))
        if not self.words:
            raise MemoryError

    def __dealloc__(self):
        free(self.words)

    cdef Table table(self, column) except *:
        cdef const int32_t[::1] ids = column[0]
        cdef const uint32_t[::1] meanings = column[1]
        if len(ids) != len(self.head):
            raise ValueError("The columns differ in length.")
        return Table(&ids[0], &meanings[0], len(meanings))

    cdef index_edges(self):
        """Link the enhanced edges of each head into a list."""
        cdef Py_ssize_t edge, n_edges = len(self.edge_head), n_words = len(self.head)
        if not len(self.edge_dependent) == len(self.edge_relation) == n_edges:
            raise ValueError("The columns of the enhanced graph differ in length.")
        self.first_edge = np.full(n_words if n_edges else 0, -1, np.int32)
        self.next_edge = np.empty(n_edges, np.int32)
        with nogil:
            for edge in range(n_edges - 1, -1, -1):
                if 0 <= self.edge_head[edge] < n_words:
                    self.next_edge[edge] = self.first_edge[self.edge_head[edge]]
                    self.first_edge[self.edge_head[edge]] = edge

    def run(self):
        """Rows of arguments, predicates and labels. A relative pronoun's label is negative."""
        cdef Py_ssize_t sentence, room = len(self.head) + 16
        while True:
            self.arcs = arcs = np.empty((3, room), np.int32)
            self.n_arcs = 0
            with nogil:
                for sentence in range(self.offsets.shape[0] - 1):
                    self.read(sentence)
                    self.label_sentence()
            if self.n_arcs <= room:
                return arcs[:, : self.n_arcs]
            room = self.n_arcs

    cdef void read(self, Py_ssize_t sentence) noexcept nogil:
        self.start = self.offsets[sentence]
        self.length = self.offsets[sentence + 1] - self.start
        cdef Py_ssize_t i, at
        cdef Word* word
        cdef bint enhanced = self.first_edge.shape[0] > 0
        for i in range(self.length):
            word, at = self.words + i, self.start + i
            word.head = self.word_at(self.head[at])
            word.first_dependent = word.antecedent = word.last_predicate = NULL
            word.relation = meaning(&self.relations, at)
            word.traits = (
                meaning(&self.traits[0], at) | meaning(&self.traits[1], at)
                | meaning(&self.traits[2], at) | meaning(&self.traits[3], at)
            )
            word.surveyed = False
            word.first_edge = self.first_edge[at] if enhanced else -1
        for i in range(self.length - 1, -1, -1):
            word = self.words + i
            if word.head:
                word.next_sibling, word.head.first_dependent = word.head.first_dependent, word
                word.head.traits |= HAS_ARGUMENTS * (ARGUMENT_RELATIONS >> word.relation & 1)

    cdef inline Word* word_at(self, Py_ssize_t position) noexcept nogil:
        """NULL outside this sentence."""
        cdef size_t index = position - self.start
        return self.words + index if index < <size_t>self.length else NULL

    cdef void label_sentence(self) noexcept nogil:
        cdef Py_ssize_t i
        cdef Word* clause
        for i in range(self.length):
            clause = self.words + i
            if not (has(clause, VERBAL | HAS_ARGUMENTS) | (MAYBE_PREDICATES >> clause.relation & 1)):
                continue  # Most words stop here, at one branch.
            if is_predicate(clause):
                analyse(clause)
                if clause.copula:
                    self.label_copula(clause)
                self.label_clause(clause)

    cdef void label_clause(self, Word* clause) noexcept nogil:
        if is_semi_auxiliary(clause):
            return
        cdef Word* dependent = clause.first_dependent
        while dependent:
            if dependent.role and belongs_to_head(dependent, clause):
                self.add(dependent.content, clause, dependent.role)
            dependent = dependent.next_sibling
        if not self.add_enhanced(clause, clause):
            self.add(clause.understood_subject, clause, subject_role(clause))
        self.add(clause.understood_object, clause, ARG1)
        self.add(clause.extra, clause, clause.extra_role)
        if not clause.copula:
            self.add_shared(clause, clause)

    cdef void label_copula(self, Word* clause) noexcept nogil:
        """As in PropBank and ClearNLP, "be" is a predicate of the subject and of what is said about it."""
        cdef Word* dependent = clause.first_dependent
        while dependent:
            if dependent.role and belongs_to_copula(dependent, clause):
                self.add(dependent.content, clause.copula, dependent.role)
            dependent = dependent.next_sibling
        self.add(clause, clause.copula, ARG2)
        if not has(clause, VERBAL):
            if not self.add_enhanced(clause, clause.copula):
                self.add(clause.understood_subject, clause.copula, ARG1)
            self.add_shared(clause, clause.copula)

    cdef void add_shared(self, Word* clause, Word* predicate) noexcept nogil:
        cdef int i
        for i in range(clause.n_shared):
            self.add(clause.shared[i].content, predicate, clause.shared[i].role)

    cdef bint add_enhanced(self, Word* clause, Word* predicate) noexcept nogil:
        """Add the edges that the enhanced graph has beyond the tree. True if one is a subject."""
        cdef int edge = clause.first_edge, relation
        cdef bint has_subject = False
        cdef Word* word
        while edge >= 0:
            word, relation = self.word_at(self.edge_dependent[edge]), self.edge_relation[edge]
            if word and word.head != clause:
                has_subject |= relation in (SUBJECT, PASSIVE_SUBJECT)
                self.add(word, predicate, role_by_relation(clause, word, relation))
            edge = self.next_edge[edge]
        return has_subject

    cdef inline void add(self, Word* argument, Word* predicate, Label role) noexcept nogil:
        if not argument or not role:
            return
        if argument.antecedent:
            self.write(argument, predicate, -<int>role)
            argument = argument.antecedent
        self.write(argument, predicate, role)

    cdef inline void write(self, Word* argument, Word* predicate, int label) noexcept nogil:
        if argument == predicate or argument.last_predicate == predicate:
            return
        argument.last_predicate = predicate
        if self.n_arcs < self.arcs.shape[1]:  # Past the end we only count, and `run` starts again.
            self.arcs[0, self.n_arcs] = self.start + (argument - self.words)
            self.arcs[1, self.n_arcs] = self.start + (predicate - self.words)
            self.arcs[2, self.n_arcs] = label
        self.n_arcs += 1


cdef uint32_t ARGUMENT_RELATIONS = (
    1 << SUBJECT | 1 << PASSIVE_SUBJECT | 1 << OUTER_SUBJECT | 1 << OBJECT | 1 << COPULA
)
cdef uint32_t MAYBE_PREDICATES = 1 << OPEN_COMPLEMENT | 1 << ATTRIBUTE | 1 << CONJUNCT


cdef inline uint32_t meaning(const Table* table, Py_ssize_t position) noexcept nogil:
    cdef uint32_t id = table.ids[position]
    return table.meanings[id] if id < table.size else 0
