"""The native side of GloVe. Every index is checked here, before the loops that trust it."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport exp, log
from libc.stddef cimport ptrdiff_t
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

import numpy as np


cdef extern from * nogil:
    """
    #include "../../native/random.h"
    #define KERNEL "../models/glove/steps.h"
    #include "../../native/variants.h"
    #define train_entries(variant, ...) FOR_VARIANT(variant, train_entries)(__VA_ARGS__)
    """
    enum: LINE_FLOATS, MAX_BLOCKS

    ctypedef struct Schedule:
        pass
    ctypedef struct Cell:
        int32_t row, column, round, seat, seats
    ctypedef struct Entry:
        int32_t word, context
        float log_count, weight
    ctypedef struct Factors:
        float *words
        float *contexts
        ptrdiff_t size, padded_size
        float rate
        const int32_t *stop

    int widest_variant()
    int stopped(const int32_t *stop)
    uint64_t random_next(uint64_t *state)
    uint64_t random_stream(uint64_t seed, uint64_t index)
    uint32_t random_below(uint64_t bits, uint32_t n)
    int schedule_claim(Schedule *schedule, int32_t blocks, const int32_t *stop, Cell *cell)
    void schedule_finish(Schedule *schedule, const Cell *cell)
    double train_entries(int variant, const Factors *model, const Entry *entries, int64_t n)

cdef enum:
    ENTRIES_BETWEEN_SIGNALS = 1 << 22

ENTRY = np.dtype([("word", "i4"), ("context", "i4"), ("log_count", "f4"), ("weight", "f4")])


cdef inline int let_signals_in(int64_t entry) except -1 nogil:
    if entry % ENTRIES_BETWEEN_SIGNALS == 0:
        with gil:
            PyErr_CheckSignals()
    return 0


@cython.final
cdef class CountGrid:
    """The non-zero counts, sorted into P x P cells by the groups of their words (`rows`) and contexts."""

    cdef Entry[::1] by_cell
    cdef int64_t[::1] starts
    cdef int32_t blocks
    cdef Py_ssize_t n_words, n_contexts

    def __init__(self, counts, const uint8_t[::1] rows not None, const uint8_t[::1] columns not None, int blocks,
                 double x_max, double exponent):
        counts.check_format(full_check=True)
        if counts.format != "csr" or counts.shape != (len(rows), len(columns)):
            raise ValueError("Each row and column of the counts needs a group.")
        if not max(np.max(rows), np.max(columns)) < blocks <= MAX_BLOCKS:
            raise ValueError(f"The groups do not fit {blocks} blocks.")
        self.blocks, self.n_words, self.n_contexts = blocks, len(rows), len(columns)
        cdef const int64_t[::1] row_starts = np.ascontiguousarray(counts.indptr, np.int64)
        cdef const int32_t[::1] contexts = np.ascontiguousarray(counts.indices, np.int32)
        cdef const double[::1] values = np.ascontiguousarray(counts.data, np.float64)
        cdef int64_t[::1] places = np.zeros(blocks * blocks, np.int64)
        cdef int64_t entry
        cdef int32_t word, cell
        cdef double log_count, log_x_max = log(x_max)
        with nogil:
            for word in range(self.n_words):
                for entry in range(row_starts[word], row_starts[word + 1]):
                    let_signals_in(entry)
                    places[rows[word] * blocks + columns[contexts[entry]]] += 1
        if np.max(places) >= 2**32:
            raise ValueError(f"There are too many counts for {blocks} blocks. Raise blocks.")
        self.starts = np.concatenate([[0], np.cumsum(places)])
        places[:] = self.starts[: blocks * blocks]
        self.by_cell = np.empty(counts.nnz, ENTRY)
        with nogil:
            for word in range(self.n_words):
                for entry in range(row_starts[word], row_starts[word + 1]):
                    let_signals_in(entry)
                    cell, log_count = rows[word] * blocks + columns[contexts[entry]], log(values[entry])
                    self.by_cell[places[cell]] = Entry(
                        word, contexts[entry], log_count, exp(exponent * min(log_count - log_x_max, 0.0))
                    )
                    places[cell] += 1

    def entries(self, int row, int column):
        """A copy of a cell's entries, in the order in which they were last trained."""
        return np.split(self.by_cell.base, np.asarray(self.starts)[1:])[row * self.blocks + column].copy()


cdef void shuffle(Entry *entries, int64_t n, uint64_t random, const int32_t *stop) noexcept nogil:
    cdef int64_t i, other
    for i in range(1, n):
        if stopped(stop):
            return
        other = random_below(random_next(&random), i + 1)
        entries[i], entries[other] = entries[other], entries[i]


@cython.final
cdef class GloVeEpoch:
    """One run of the schedule over a grid, on rows laid out as entries.h says. `losses` holds each cell's."""

    cdef readonly object losses
    cdef CountGrid grid
    cdef Factors model
    cdef Schedule schedule
    cdef int variant
    cdef uint64_t seed
    cdef tuple arrays  # Keeps alive what `model` points into.

    def __cinit__(self, CountGrid grid not None, float[:, ::1] words not None, float[:, ::1] contexts not None, *,
                  Py_ssize_t size, float rate, int variant, uint64_t seed, const int32_t[::1] stop not None):
        cdef Py_ssize_t padded_size = (size + LINE_FLOATS - 1) // LINE_FLOATS * LINE_FLOATS
        if not (
            size > 0
            and words.shape[1] == contexts.shape[1] == 2 * padded_size + LINE_FLOATS
            and (words.shape[0], contexts.shape[0]) == (grid.n_words, grid.n_contexts)
            and stop.shape[0] == 1
        ):
            raise ValueError("The rows do not fit the counts and the vector size.")
        if not 0 <= variant <= widest_variant():
            raise ValueError(f"This processor cannot run variant {variant}.")
        self.grid, self.variant, self.seed, self.arrays = grid, variant, seed, (words, contexts, stop)
        self.model = Factors(&words[0, 0], &contexts[0, 0], size, padded_size, rate, &stop[0])
        self.losses = np.zeros(grid.blocks * grid.blocks)

    def work(self, int32_t seat, int32_t seats):
        """Shuffle and train cells until none is left. Each of `seats` threads calls this, with its own `seat`."""
        cdef double[::1] losses = self.losses
        cdef const int64_t[::1] starts = self.grid.starts
        cdef Entry *first = &self.grid.by_cell[0]
        cdef int32_t index, blocks = self.grid.blocks
        cdef int64_t n
        cdef Cell cell = Cell(0, 0, 0, seat, seats)
        with nogil:
            while schedule_claim(&self.schedule, blocks, self.model.stop, &cell):
                index = cell.row * blocks + cell.column
                n = starts[index + 1] - starts[index]
                shuffle(first + starts[index], n, random_stream(self.seed, index), self.model.stop)
                losses[index] = train_entries(self.variant, &self.model, first + starts[index], n)
                schedule_finish(&self.schedule, &cell)
