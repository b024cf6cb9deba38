"""The native side of word2vec training. Every index is checked here, before the loops that trust it."""

cimport cython
from libc.stddef cimport ptrdiff_t
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport free, malloc

import numpy as np


cdef extern from * nogil:
    """
    #define KERNEL "models/word2vec/cpu/kernels.h"
    #include "native/variants.h"
    #include "cells.h"
    #define train_work_in(variant, ...) FOR_VARIANT(variant, train_work)(__VA_ARGS__)
    """
    enum: LINE_FLOATS

    ctypedef struct Schedule:
        pass
    ctypedef struct Cell:
        int32_t row, column, round, seat, seats
    ctypedef struct Pair:
        pass
    ctypedef struct Work:
        Pair *pairs
        int32_t *takers
        int64_t n_pairs, n_takers
        const uint8_t *weights
        float *spare
    ctypedef struct Groups:
        const uint8_t *rows
        const uint8_t *columns
        const uint8_t *weights
        Noise column_noise
        int32_t blocks
    ctypedef struct Bucketed:
        Pair *pairs
        int32_t *takers
        int32_t *pair_starts
        int32_t *taker_starts

    int widest_variant()
    void bucket_pairs(Groups groups, const int32_t *words, const int32_t *contexts, ptrdiff_t n, uint64_t random,
                      int32_t *takers, uint16_t *cells, Bucketed bucketed)
    void collect_work(const Bucketed *slices, int64_t n_slices, int32_t cell, Work *work)
    int schedule_claim(Schedule *schedule, int32_t blocks, const int32_t *stop, Cell *cell)
    void schedule_finish(Schedule *schedule, const Cell *cell)
    double train_work_in(int variant, const Model *model, Work work, Noise noise, Rates rates, uint64_t random)


cdef int require(bint condition, str what) except -1:
    if not condition:
        raise ValueError(f"The kernel was given inconsistent {what}.")


cdef int require_below(const int32_t[::1] ids, Py_ssize_t limit, str what) except -1:
    cdef uint32_t signs = 0, last = min(limit, 2**31) - 1
    cdef Py_ssize_t i
    with nogil:
        for i in range(ids.shape[0]):
            signs |= <uint32_t>ids[i] | (last - <uint32_t>ids[i])
    return require(signs >> 31 == 0, what)


cdef int require_cuts(starts, Py_ssize_t n_items, Py_ssize_t shortest, str what) except -1:
    """`starts` cut n_items into lists that are no shorter than `shortest`."""
    starts = np.asarray(starts)
    whole = len(starts) > 1 and starts[0] == 0 and starts[len(starts) - 1] == n_items
    return require(whole and starts.min() == 0 and np.diff(starts).min() >= shortest, what)


cdef Lists checked_lists(tuple lists, Py_ssize_t limit, str what) except *:
    cdef const int64_t[::1] starts = lists[0]
    cdef const int32_t[::1] items = lists[1]
    require_cuts(starts, items.shape[0], 1, what)
    require_below(items, limit, what)
    return Lists(&starts[0], &items[0])


cdef void *allocated(list keep, Py_ssize_t n_items, bint zeros=False) except NULL:
    """Room for 4-byte items that begins on a cache line, and lives as long as `keep`."""
    cdef int32_t[::1] memory = (np.zeros if zeros else np.empty)(n_items + LINE_FLOATS, np.int32)
    keep.append(memory)
    return &memory[0] + (-(<size_t>&memory[0]) % (4 * LINE_FLOATS)) // 4


cdef class Kernel:
    """A model's padded matrices and tables, ready to train.

    `noise` is an alias table for each group of contexts, end to end, with group g's from `noise_starts[g]`.
    `paths` and `pieces` are the starts and items of job.h's Lists. With `pieces`, a word is the mean of those rows
    of `words`. `locks` has a factor for each row.
    """

    def __init__(self, *, int variant, Py_ssize_t size, float[:, ::1] words not None, float[:, ::1] contexts,
                 float[:, ::1] nodes, const float[::1] locks, int negative, noise, noise_starts,
                 tuple paths, const int32_t[::1] stop not None, tuple pieces=None):
        cdef Py_ssize_t stride = words.shape[1]
        require(0 <= variant <= widest_variant(), "instructions")
        require(0 < size <= stride and stride % LINE_FLOATS == 0 and stop.shape[0] == 1, "rows")
        require(negative >= 0 and (negative > 0) == (contexts is not None) and (negative or nodes is not None), "outputs")
        self.variant, self.n_words = variant, words.shape[0]
        self.arrays = words, contexts, nodes, locks, paths, pieces, stop
        self.model.words, self.model.stride, self.model.size = &words[0, 0], stride, size
        self.model.negative, self.model.stop = negative, &stop[0]
        if locks is not None:
            require(locks.shape[0] == words.shape[0], "locks")
            self.model.locks = &locks[0]
        if pieces is not None:
            self.model.pieces, self.n_words = checked_lists(pieces, words.shape[0], "subwords"), len(pieces[0]) - 1
            self.most_pieces = np.diff(pieces[0]).max()
            require(self.n_words <= words.shape[0], "subwords")
        if contexts is not None:
            self.model.contexts, self.n_contexts = &contexts[0, 0], contexts.shape[0]
            self.noise, self.noise_starts = noise, noise_starts
            require(contexts.shape[1] == stride and noise.shape[1] == 3 and noise[:, 1:].max() < self.n_contexts, "noise")
            require_cuts(noise_starts, len(noise), 0, "noise")
        if nodes is not None:
            require(nodes.shape[1] == stride and (contexts is None or self.n_contexts == len(paths[0]) - 1), "paths")
            self.model.nodes, self.n_contexts = &nodes[0, 0], len(paths[0]) - 1
            self.model.paths = checked_lists(paths, 2 * nodes.shape[0], "paths")
            self.most_steps = np.diff(paths[0]).max()
        self.n_rows = words.shape[0] + self.n_contexts * (negative > 0) + (0 if nodes is None else nodes.shape[0])
        require(self.n_rows < 2**30, "rows")
        self.model.first_context = words.shape[0]
        self.model.first_node = words.shape[0] + self.n_contexts * (negative > 0)

    cdef Noise noise_of(self, int group) noexcept nogil:
        cdef int64_t start = self.noise_starts[group]
        return Noise(<const AliasSlot *>&self.noise[0, 0] + start, self.noise_starts[group + 1] - start)


cdef object reused(list spare, Py_ssize_t size):
    """An array of at least `size`, from `spare` if it has one. Fresh pages would cost as much as the sorting."""
    array = spare.pop() if spare else ()
    return array if len(array) > size else np.empty(size + size // 8 + 1, np.int32)


@cython.final
@cython.no_gc  # So that the grid is still whole when this is freed.
cdef class Buckets:
    """A slice's pairs sorted by cell, and its takers, sorted by the cell where each takes its negatives."""

    cdef readonly Py_ssize_t n_pairs
    cdef readonly object starts
    cdef Bucketed bucketed
    cdef Grid grid
    cdef object memory

    def __dealloc__(self):
        if self.grid is not None:
            self.grid.spare.append(self.memory)


@cython.final
cdef class Grid:
    """The P x P cells: each word's row, each context's column, and an alias table of the columns' noise.

    `weights` says how many of a word's pairs one taker stands for.
    """

    cdef Kernel kernel
    cdef Groups groups
    cdef tuple arrays
    cdef list spare, spare_scratch

    def __init__(self, Kernel kernel not None, const uint8_t[::1] rows not None, const uint8_t[::1] columns not None,
                 column_noise, const uint8_t[::1] weights not None):
        require(kernel.model.negative > 0 and not kernel.model.pieces.items, "outputs")
        blocks = kernel.noise_starts.shape[0] - 1
        require(rows.shape[0] == kernel.n_words and columns.shape[0] == kernel.n_contexts, "groups")
        require(max(np.max(rows), np.max(columns)) < blocks <= MAX_BLOCKS, "groups")
        require(column_noise.shape[1] == 3 and np.diff(kernel.noise_starts)[column_noise[:, 1:]].min() > 0, "noise")
        require(weights.shape[0] == kernel.n_words and np.isin(weights, (1, 4)).all(), "weights")
        cdef const uint32_t[:, ::1] slots = column_noise
        cdef Noise noise = Noise(<const AliasSlot *>&slots[0, 0], slots.shape[0])
        self.groups = Groups(&rows[0], &columns[0], &weights[0], noise, blocks)
        self.kernel, self.arrays, self.spare, self.spare_scratch = kernel, (rows, columns, weights, slots), [], []

    def bucket(self, const int32_t[::1] words not None, const int32_t[::1] contexts not None, uint64_t seed):
        cdef Py_ssize_t n = words.shape[0]
        require(contexts.shape[0] == n < 2**31, "pairs")
        require_below(words, self.kernel.n_words, "words")
        require_below(contexts, self.kernel.n_contexts, "contexts")
        cdef Buckets buckets = Buckets()
        buckets.n_pairs, buckets.memory = n, reused(self.spare, 3 * n)
        buckets.grid, buckets.starts = self, np.zeros((2, self.groups.blocks * self.groups.blocks + 1), np.int32)
        spare = reused(self.spare_scratch, n + n // 2 + 1)
        cdef int32_t[::1] memory = buckets.memory, scratch = spare
        cdef int32_t[:, ::1] starts = buckets.starts
        buckets.bucketed = Bucketed(<Pair *>&memory[0], &memory[2 * n], &starts[0, 0], &starts[1, 0])
        with nogil:
            bucket_pairs(
                self.groups, &words[0], &contexts[0], n, seed, &scratch[0], <uint16_t *>&scratch[n], buckets.bucketed
            )
        self.spare_scratch.append(spare)
        return buckets


@cython.final
cdef class Chunk:
    """One run of the schedule over the buckets that `grid` made of some slices. `losses` holds each cell's."""

    cdef readonly object losses
    cdef Grid grid
    cdef list buckets
    cdef Bucketed *slices
    cdef Py_ssize_t n_slices, most_pairs, most_takers
    cdef Schedule schedule
    cdef Rates rates
    cdef uint64_t seed

    def __cinit__(self, Grid grid not None, list buckets not None, tuple rates, uint64_t seed):
        self.grid, self.buckets, self.n_slices = grid, list(buckets), len(buckets)
        self.rates, self.seed = Rates(rates[0], rates[1]), seed
        self.slices = <Bucketed *>malloc(self.n_slices * sizeof(Bucketed))
        if self.slices == NULL:
            raise MemoryError
        cdef Buckets each
        blocks = grid.groups.blocks
        starts, self.losses = np.zeros((2, blocks * blocks + 1), np.int64), np.zeros(blocks * blocks)
        for i, each in enumerate(buckets):
            require(each.grid is grid, "cells")
            self.slices[i] = each.bucketed
            starts += each.starts
        self.most_pairs, self.most_takers = np.diff(starts).max(axis=1)
        require(max(self.most_pairs, self.most_takers) < 2**31, "pairs")

    def work(self, int32_t seat, int32_t seats):
        """Train cells until none is left. Each of `seats` threads calls this, with its own `seat`."""
        require(0 <= seat < seats <= MAX_BLOCKS, "threads")
        cdef Kernel kernel = self.grid.kernel
        cdef list keep = []
        cdef const Model *model = &kernel.model
        cdef Work work = Work(
            pairs=<Pair *>allocated(keep, 2 * self.most_pairs), takers=<int32_t *>allocated(keep, self.most_takers),
            n_pairs=0, n_takers=0, weights=self.grid.groups.weights, spare=<float *>allocated(keep, model.stride, True),
        )
        cdef double[::1] losses = self.losses
        cdef int32_t index, blocks = self.grid.groups.blocks
        cdef Cell cell = Cell(0, 0, 0, seat, seats)
        with nogil:
            while schedule_claim(&self.schedule, blocks, model.stop, &cell):
                index = cell.row * blocks + cell.column
                collect_work(self.slices, self.n_slices, index, &work)
                losses[index] = train_work_in(
                    kernel.variant, model, work, kernel.noise_of(cell.column),
                    Rates(rate_at(self.rates, cell.round, blocks), rate_at(self.rates, cell.round + 1, blocks)),
                    random_stream(self.seed, index),
                )
                schedule_finish(&self.schedule, &cell)
