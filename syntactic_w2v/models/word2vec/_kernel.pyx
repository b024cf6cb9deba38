"""The native side of word2vec training. Every index is checked here, before the loops that trust it."""

cimport cython
from libc.stddef cimport ptrdiff_t
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free, malloc

import numpy as np


cdef extern from * nogil:
    """
    #define KERNEL "../word2vec/loops.h"
    #include "../native/variants.h"
    #include "buckets.h"
    #define train_cell(variant, ...) FOR_VARIANT(variant, train_cell)(__VA_ARGS__)
    #define train_examples(variant, ...) FOR_VARIANT(variant, train_examples)(__VA_ARGS__)
    """
    enum: BATCH, LINE_FLOATS, MAX_BLOCKS

    ctypedef struct AliasSlot:
        pass
    ctypedef struct Schedule:
        pass
    ctypedef struct Cell:
        int32_t row, column, round, seat, seats
    ctypedef struct Pair:
        int32_t word, context
    ctypedef struct Model:
        float *words
        float *contexts
        float *nodes
        const float *locks
        ptrdiff_t stride, size
        int32_t negative
        const int32_t *stop
    ctypedef struct Noise:
        const AliasSlot *slots
        uint32_t n
    ctypedef struct Rates:
        double first, last
    ctypedef struct Tree:
        const int64_t *starts
        const uint32_t *steps
    ctypedef struct Examples:
        const int32_t *words
        const int32_t *offsets
        const int32_t *contexts
        ptrdiff_t n
        int mean
    ctypedef struct Groups:
        const uint8_t *rows
        const uint8_t *columns
        Noise column_noise
        int32_t blocks
    ctypedef struct Part:
        Pair *pairs
        int32_t *takers
        int32_t *pair_starts
        int32_t *taker_starts

    void prefetch "__builtin_prefetch"(const void *address)
    int widest_variant()
    uint64_t random_next(uint64_t *state)
    uint64_t random_stream(uint64_t seed, uint64_t index)
    uint32_t random_below(uint64_t bits, uint32_t n)
    void bucket_pairs(Groups groups, const int32_t *words, const int32_t *contexts, int32_t n, uint64_t random,
                      int32_t *scratch, Part part)
    int schedule_claim(Schedule *schedule, int32_t blocks, const int32_t *stop, Cell *cell)
    void schedule_finish(Schedule *schedule, const Cell *cell)
    double train_cell(int variant, const Model *model, const Pair *pairs, int64_t n_pairs, const int32_t *takers,
                      int64_t n_takers, Noise noise, Rates rates, uint64_t random)
    double train_examples(int variant, const Model *model, Examples examples, Tree tree, Noise noise, Rates rates,
                          uint64_t random, float *scratch)

ctypedef fused Item:
    Pair
    int32_t


cdef int require(bint condition, str what) except -1:
    if not condition:
        raise ValueError(f"The kernel was given inconsistent {what}.")


cdef int require_below(const int32_t[::1] ids, Py_ssize_t limit, str what) except -1:
    cdef uint32_t largest = 0
    cdef Py_ssize_t i
    with nogil:
        for i in range(ids.shape[0]):
            largest = max(largest, <uint32_t>ids[i])
    return require(ids.shape[0] == 0 or largest < limit, what)


cdef class Kernel:
    """A model's padded matrices and tables, ready to train.

    `noise` is an alias table for each group of contexts, end to end, with group g's from `noise_starts[g]`.
    """

    cdef Model model
    cdef int variant
    cdef Py_ssize_t n_words, n_contexts
    cdef const uint32_t[:, ::1] noise
    cdef const int64_t[::1] noise_starts
    cdef Tree tree
    cdef tuple arrays  # Keeps alive what the structs point into.

    def __init__(self, *, int variant, Py_ssize_t size, float[:, ::1] words not None, float[:, ::1] contexts,
                 float[:, ::1] nodes, const float[::1] locks, int negative, noise, noise_starts,
                 const int64_t[::1] path_starts, const uint32_t[::1] path_steps, const int32_t[::1] stop not None):
        cdef Py_ssize_t stride = words.shape[1]
        require(0 <= variant <= widest_variant(), "instructions")
        require(0 < size <= stride and stride % LINE_FLOATS == 0 and stop.shape[0] == 1, "rows")
        require(negative >= 0 and (negative > 0) == (contexts is not None) and (negative or nodes is not None), "outputs")
        self.variant, self.n_words = variant, words.shape[0]
        self.arrays = (words, contexts, nodes, locks, path_starts, path_steps, stop)
        self.model = Model(&words[0, 0], NULL, NULL, NULL, stride, size, negative, &stop[0])
        if locks is not None:
            require(locks.shape[0] == self.n_words, "locks")
            self.model.locks = &locks[0]
        if contexts is not None:
            self.model.contexts, self.n_contexts = &contexts[0, 0], contexts.shape[0]
            self.noise, self.noise_starts = noise, noise_starts
            require(contexts.shape[1] == stride and noise.shape[1] == 3 and noise[:, 1:].max() < self.n_contexts, "noise")
            require(noise_starts[0] == 0 and noise_starts.max() == len(noise) and np.diff(noise_starts).min() >= 0, "noise")
        if nodes is not None:
            require(contexts is None or self.n_contexts == path_starts.shape[0] - 1, "paths")
            self.model.nodes, self.n_contexts = &nodes[0, 0], path_starts.shape[0] - 1
            require(nodes.shape[1] == stride and np.max(path_steps) // 2 < nodes.shape[0], "paths")
            require(path_starts[0] == 0 and np.max(path_starts) == len(path_steps) and np.diff(path_starts).min() >= 0, "paths")
            self.tree = Tree(&path_starts[0], &path_steps[0])

    cdef Noise noise_of(self, int group) noexcept nogil:
        cdef int64_t start = self.noise_starts[group]
        return Noise(<const AliasSlot *>&self.noise[0, 0] + start, self.noise_starts[group + 1] - start)

    def train_examples(self, const int32_t[::1] words not None, const int32_t[::1] offsets,
                       const int32_t[::1] contexts not None, bint mean, tuple rates, uint64_t seed):
        """Train lock-free on bags of words, or on pairs if `offsets` is None. Returns the summed loss."""
        if contexts.shape[0] == 0:
            return 0.0
        cdef Examples examples = Examples(&words[0], NULL, &contexts[0], contexts.shape[0], mean)
        require_below(words, self.n_words, "words")
        require_below(contexts, self.n_contexts, "contexts")
        if offsets is None:
            require(words.shape[0] == examples.n < 2**31, "pairs")
        else:
            require(offsets.shape[0] == examples.n + 1 and offsets[0] == 0, "bags")
            require(np.max(offsets) == words.shape[0] and np.diff(offsets).min() > 0, "bags")
            examples.offsets = &offsets[0]
        cdef Noise noise = Noise(NULL, 0)
        if self.model.negative:
            require(self.noise_starts.shape[0] == 2, "noise")
            noise = self.noise_of(0)
        cdef float[::1] scratch = np.zeros((2 * BATCH + 1) * self.model.stride, np.float32)
        cdef float *aligned = &scratch[0] + (-(<size_t>&scratch[0]) % 64) // 4
        cdef Rates line = Rates(rates[0], rates[1])
        cdef double loss
        with nogil:
            loss = train_examples(self.variant, &self.model, examples, self.tree, noise, line, seed, aligned)
        return loss


cdef object reused(list spare, Py_ssize_t size):
    """An array of at least `size`, from `spare` if it has one. Fresh pages would cost as much as the sorting."""
    array = spare.pop() if spare else ()
    return array if len(array) > size else np.empty(size + size // 8 + 1, np.int32)


@cython.final
cdef class Buckets:
    """A part's pairs sorted by cell, and their words again, sorted by the cell where each takes its negatives."""

    cdef readonly Py_ssize_t n_pairs
    cdef readonly object starts
    cdef Part part
    cdef Grid grid
    cdef object memory

    def __del__(self):
        if self.grid is not None:
            self.grid.spare_buckets.append(self.memory)


@cython.final
cdef class Grid:
    """The P x P cells: each word's row, each context's column, and an alias table of the columns' noise."""

    cdef Kernel kernel
    cdef int32_t blocks
    cdef const uint8_t[::1] rows, columns
    cdef const uint32_t[:, ::1] column_noise
    cdef list spare_buckets, spare_scratch

    def __init__(self, Kernel kernel not None, rows, columns, column_noise):
        require(kernel.model.negative > 0, "outputs")
        self.kernel, self.blocks = kernel, kernel.noise_starts.shape[0] - 1
        self.rows, self.columns, self.column_noise = rows, columns, column_noise
        self.spare_buckets, self.spare_scratch = [], []
        require(len(rows) == kernel.n_words and len(columns) == kernel.n_contexts, "groups")
        require(max(rows.max(), columns.max()) < self.blocks <= MAX_BLOCKS, "groups")
        require(column_noise.shape[1] == 3 and np.diff(kernel.noise_starts)[column_noise[:, 1:]].min() > 0, "noise")

    def bucket(self, const int32_t[::1] words not None, const int32_t[::1] contexts not None, uint64_t seed):
        """Sort pairs into cells. A word's negatives go to a column drawn without regard to its context."""
        cdef Py_ssize_t n = words.shape[0]
        require(contexts.shape[0] == n < 2**31, "pairs")
        require_below(words, self.kernel.n_words, "words")
        require_below(contexts, self.kernel.n_contexts, "contexts")
        cdef Buckets buckets = Buckets()
        buckets.n_pairs, buckets.memory = n, reused(self.spare_buckets, 3 * n)
        buckets.grid, buckets.starts = self, np.zeros((2, self.blocks * self.blocks + 1), np.int32)
        spare = reused(self.spare_scratch, 2 * n)
        cdef int32_t[::1] memory = buckets.memory, scratch = spare
        cdef int32_t[:, ::1] starts = buckets.starts
        cdef Noise noise = Noise(<const AliasSlot *>&self.column_noise[0, 0], self.column_noise.shape[0])
        cdef Groups groups = Groups(&self.rows[0], &self.columns[0], noise, self.blocks)
        buckets.part = Part(<Pair *>&memory[0], &memory[2 * n], &starts[0, 0], &starts[1, 0])
        with nogil:
            bucket_pairs(groups, &words[0], &contexts[0], n, seed, &scratch[0], buckets.part)
        self.spare_scratch.append(spare)
        return buckets


cdef inline uint32_t shuffle_in(Item *into, uint32_t n, const Item *items, int32_t count, uint64_t *state) noexcept nogil:
    """Add `count` items to the n shuffled ones of `into`, by the inside-out Fisher-Yates shuffle."""
    cdef uint64_t random = state[0]
    cdef uint32_t place
    cdef int32_t i
    for i in range(count):
        place = random_below(random_next(&random), n + 1)
        into[n] = into[place]
        into[place] = items[i]
        n += 1
    state[0] = random
    return n


@cython.final
cdef class Chunk:
    """One run of the schedule over the buckets that `grid` made of some parts. `losses` holds each cell's."""

    cdef readonly object losses
    cdef Grid grid
    cdef list buckets
    cdef Part *parts
    cdef Py_ssize_t n_parts, largest_cell
    cdef Schedule schedule
    cdef Rates rates
    cdef uint64_t seed

    def __cinit__(self, Grid grid not None, list buckets not None, tuple rates, uint64_t seed):
        self.grid, self.buckets, self.n_parts = grid, list(buckets), len(buckets)
        self.rates, self.seed = Rates(rates[0], rates[1]), seed
        self.losses = np.zeros(grid.blocks * grid.blocks)
        self.largest_cell = np.diff(sum([part.starts.astype(np.int64) for part in buckets])).max()
        require(self.largest_cell < 2**31, "pairs")
        self.parts = <Part *>malloc(self.n_parts * sizeof(Part))
        if self.parts == NULL:
            raise MemoryError
        cdef Buckets part
        for i, part in enumerate(buckets):
            require(part.grid is grid, "cells")
            self.parts[i] = part.part

    def __dealloc__(self):
        free(self.parts)

    def work(self, int32_t seat, int32_t seats):
        """Train cells until none is left. Each of `seats` threads calls this, with its own `seat`."""
        cdef Kernel kernel = self.grid.kernel
        cdef int32_t[:, ::1] pair_view = np.empty((self.largest_cell, 2), np.int32)
        cdef int32_t[::1] takers = np.empty(self.largest_cell, np.int32)
        cdef double[::1] losses = self.losses
        cdef Pair *pairs = <Pair *>&pair_view[0, 0]
        cdef int32_t index, start, blocks = self.grid.blocks
        cdef double fall = (self.rates.last - self.rates.first) / blocks
        cdef uint32_t n_pairs, n_takers
        cdef uint64_t random
        cdef const Part *part
        cdef Py_ssize_t i
        cdef Cell cell = Cell(0, 0, 0, seat, seats)
        with nogil:
            while schedule_claim(&self.schedule, blocks, kernel.model.stop, &cell):
                index = cell.row * blocks + cell.column
                random = random_stream(self.seed, index)
                n_pairs = n_takers = 0
                for i in range(self.n_parts):
                    part = self.parts + (i + 1) % self.n_parts
                    prefetch(part.pairs + part.pair_starts[index])
                    prefetch(part.takers + part.taker_starts[index])
                    part = self.parts + i
                    start = part.pair_starts[index]
                    n_pairs = shuffle_in(pairs, n_pairs, part.pairs + start, part.pair_starts[index + 1] - start, &random)
                    start = part.taker_starts[index]
                    n_takers = shuffle_in(
                        &takers[0], n_takers, part.takers + start, part.taker_starts[index + 1] - start, &random
                    )
                losses[index] = train_cell(
                    kernel.variant, &kernel.model, pairs, n_pairs, &takers[0], n_takers, kernel.noise_of(cell.column),
                    Rates(self.rates.first + fall * cell.round, self.rates.first + fall * (cell.round + 1)), random,
                )
                schedule_finish(&self.schedule, &cell)
