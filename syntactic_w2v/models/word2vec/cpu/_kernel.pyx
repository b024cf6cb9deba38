"""The native side of word2vec training. Every index is checked here, before the loops that trust it."""

cimport cython
from libc.stddef cimport ptrdiff_t
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free, malloc

import numpy as np


cdef extern from * nogil:
    """
    #define KERNEL "models/word2vec/cpu/kernels.h"
    #include "native/variants.h"
    #include "cells.h"
    #define train_work_in(variant, ...) FOR_VARIANT(variant, train_work)(__VA_ARGS__)
    #define train_block_in(variant, ...) FOR_VARIANT(variant, train_block)(__VA_ARGS__)
    #define apply_moves_in(variant, ...) FOR_VARIANT(variant, apply_moves)(__VA_ARGS__)
    """
    enum: BATCH, LINE_FLOATS, MAX_BLOCKS, BLOCK, CBOW_SHARING, ONE_BY_ONE, BY_MEAN, BY_SUM

    ctypedef struct AliasSlot:
        pass
    ctypedef struct Schedule:
        pass
    ctypedef struct Cell:
        int32_t row, column, round, seat, seats
    ctypedef struct Pair:
        int32_t word, context
    ctypedef struct Lists:
        const int64_t *starts
        const int32_t *items
    ctypedef struct Model:
        float *words
        float *contexts
        float *nodes
        const float *locks
        ptrdiff_t stride, size
        int32_t negative, sharing
        Lists paths, pieces
        const int32_t *stop
        float *spare
        int32_t first_context, first_node
    ctypedef struct Noise:
        const AliasSlot *slots
        uint32_t n
    ctypedef struct Rates:
        double first, last
    ctypedef struct Work:
        Pair *pairs
        int32_t *takers
        int64_t n_pairs, n_takers
        int32_t *negatives
    ctypedef struct Bags:
        const int32_t *words
        const int32_t *offsets
        const int32_t *contexts
        int32_t n
    ctypedef struct Move:
        pass
    ctypedef struct Travel:
        pass
    ctypedef struct Turns:
        pass
    ctypedef struct Changes:
        float *rows
        Move *moves
        int32_t n_parts
    ctypedef struct Room:
        int32_t *places
        int32_t *keys
        int32_t *words
        int32_t *steps
        float *composed
        float *bag_rows
        Move *moves
        Work work
    ctypedef struct Groups:
        const uint8_t *rows
        const uint8_t *columns
        Noise column_noise
        int32_t blocks
    ctypedef struct Bucketed:
        Pair *pairs
        int32_t *takers
        int32_t *pair_starts
        int32_t *taker_starts

    int widest_variant()
    int stopped(const int32_t *stop)
    uint64_t random_stream(uint64_t seed, uint64_t index)
    double rate_at(Rates rates, int64_t done, int64_t all)
    int64_t turn_claim(Turns *turns, int64_t n_rounds, int32_t n_blocks, int32_t n_parts, const int32_t *stop)
    void turn_finish(Turns *turns)
    void bucket_pairs(Groups groups, const int32_t *words, const int32_t *contexts, ptrdiff_t n, uint64_t random,
                      int32_t *scratch, Bucketed bucketed)
    void collect_work(const Bucketed *slices, int64_t n_slices, int32_t cell, Work *work)
    int schedule_claim(Schedule *schedule, int32_t blocks, const int32_t *stop, Cell *cell)
    void schedule_finish(Schedule *schedule, const Cell *cell)
    double train_work_in(int variant, const Model *model, Work work, Noise noise, Rates rates, uint64_t random)
    double train_block_in(int variant, const Model *model, Bags bags, int how, Noise noise, float rate,
                          uint64_t random, const Room *room, Changes *changes)
    void apply_moves_in(int variant, const Model *model, const Changes *blocks, int32_t n_blocks, int32_t part,
                        Travel *travels)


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

    cdef Model model
    cdef int variant
    cdef Py_ssize_t n_words, n_contexts, n_rows, most_pieces, most_steps
    cdef const uint32_t[:, ::1] noise
    cdef const int64_t[::1] noise_starts
    cdef dict spare  # Memory that rounds have finished with, by its purpose.
    cdef tuple arrays  # Keeps alive what the structs point into.

    def __init__(self, *, int variant, Py_ssize_t size, float[:, ::1] words not None, float[:, ::1] contexts,
                 float[:, ::1] nodes, const float[::1] locks, int negative, noise, noise_starts,
                 tuple paths, const int32_t[::1] stop not None, tuple pieces=None):
        cdef Py_ssize_t stride = words.shape[1]
        require(0 <= variant <= widest_variant(), "instructions")
        require(0 < size <= stride and stride % LINE_FLOATS == 0 and stop.shape[0] == 1, "rows")
        require(negative >= 0 and (negative > 0) == (contexts is not None) and (negative or nodes is not None), "outputs")
        self.variant, self.n_words = variant, words.shape[0]
        self.arrays, self.spare = (words, contexts, nodes, locks, paths, pieces, stop), {}
        self.model.words, self.model.stride, self.model.size = &words[0, 0], stride, size
        self.model.negative, self.model.sharing, self.model.stop = negative, BATCH, &stop[0]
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

    cdef Model for_thread(self, list keep) except *:
        cdef Model model = self.model
        model.spare = <float *>allocated(keep, model.stride, True)
        return model

    cdef void *kept(self, object purpose, Py_ssize_t n_items) except NULL:
        """Like `allocated`, but the same memory for the same purpose: zeros at first, and then as it was left."""
        size, address, _ = self.spare.get(purpose, (-1, 0, None))
        if size < n_items:
            keep, size = [], n_items + n_items // 4
            address = <size_t>allocated(keep, size, True)
            self.spare[purpose] = size, address, keep
        return <void *><size_t>address


@cython.final
cdef class Blocks:
    """A slice's bags, checked. They train BLOCK at a time."""

    cdef readonly Py_ssize_t n_pairs, n_bags
    cdef Py_ssize_t most_words
    cdef Bags bags
    cdef Kernel kernel
    cdef tuple arrays

    def __init__(self, Kernel kernel not None, const int32_t[::1] words not None, const int32_t[::1] offsets not None,
                 const int32_t[::1] contexts not None):
        self.kernel, self.arrays = kernel, (words, offsets, contexts)
        if contexts.shape[0]:
            require(offsets.shape[0] == contexts.shape[0] + 1, "bags")
            require_cuts(offsets, words.shape[0], 1, "bags")
            require_below(words, kernel.n_words, "words")
            require_below(contexts, kernel.n_contexts, "contexts")
            self.most_words = np.diff(np.asarray(offsets)[::BLOCK], append=words.shape[0]).max()
            self.n_pairs, self.n_bags = words.shape[0], contexts.shape[0]
            self.bags = Bags(&words[0], &offsets[0], &contexts[0], self.n_bags)


@cython.final
cdef class Rounds:
    """Rounds of `width` blocks over some slices, for up to `seats` threads. `losses` holds each block's.

    A bag's words train one by one, or as their "mean" or "sum". A kernel runs one `Rounds` at a time.
    """

    cdef readonly object losses
    cdef Kernel kernel
    cdef list slices, keep
    cdef Bags *blocks
    cdef Changes *changes
    cdef Travel *travels
    cdef Py_ssize_t n_blocks, most_words, most_negatives, most_rows, most_moves
    cdef int32_t width, seats
    cdef int how
    cdef Turns turns
    cdef Rates rates
    cdef uint64_t seed

    def __cinit__(self, Kernel kernel not None, list slices not None, str combine, tuple rates, uint64_t seed,
                  int32_t width, int32_t seats):
        require(0 < width <= MAX_BLOCKS and 0 < seats <= MAX_BLOCKS, "threads")
        require(not kernel.model.negative or kernel.noise_starts.shape[0] == 2, "noise")
        self.kernel, self.slices, self.keep, self.width, self.seats = kernel, list(slices), [], width, seats
        self.how = {None: ONE_BY_ONE, "mean": BY_MEAN, "sum": BY_SUM}[combine]
        self.rates, self.seed = Rates(rates[0], rates[1]), seed
        self.losses = np.zeros(sum([(one.n_bags + BLOCK - 1) // BLOCK for one in slices]))
        self.blocks = <Bags *>allocated(self.keep, len(self.losses) * sizeof(Bags) // 4)
        cdef Blocks each
        cdef Py_ssize_t first
        for each in slices:
            require(each.kernel is kernel, "bags")
            self.most_words = max(self.most_words, each.most_words)
            for first in range(0, each.n_bags, BLOCK):
                self.blocks[self.n_blocks] = Bags(
                    each.bags.words, each.bags.offsets + first, each.bags.contexts + first,
                    min(<Py_ssize_t>BLOCK, each.n_bags - first),
                )
                self.n_blocks += 1
        self.make_room()

    cdef make_room(self):
        cdef Kernel kernel = self.kernel
        cdef Py_ssize_t n_words = min(self.most_words, kernel.n_words), groups = BLOCK
        if self.how == ONE_BY_ONE:
            groups = self.most_words // BATCH + 1
        self.most_negatives = groups * kernel.model.negative
        self.most_rows = n_words + min(BLOCK + self.most_negatives, kernel.n_contexts) + BLOCK * kernel.most_steps
        self.most_moves = self.most_rows
        if kernel.model.pieces.items:
            self.most_moves += min(n_words * kernel.most_pieces, kernel.model.pieces.starts[kernel.n_words])
        self.travels = <Travel *>kernel.kept("travels", kernel.n_rows * sizeof(Travel) // 4)
        self.changes = <Changes *>allocated(self.keep, self.width * sizeof(Changes) // 4, True)
        for lane in range(self.width):
            self.changes[lane].rows = <float *>kernel.kept(("rows", lane), self.most_rows * kernel.model.stride)
            self.changes[lane].moves = <Move *>kernel.kept(("moves", lane), self.most_moves * sizeof(Move) // 4)
            self.changes[lane].n_parts = self.seats

    def work(self, int32_t seat, int32_t seats):
        """Do tasks until none is left. Each thread calls this, with its own `seat`."""
        require(0 <= seat < seats == self.seats, "threads")
        cdef Kernel kernel = self.kernel
        cdef list keep = []
        cdef Model model = kernel.for_thread(keep)
        model.sharing = BATCH if self.how == ONE_BY_ONE else CBOW_SHARING
        cdef Room room = Room(
            <int32_t *>kernel.kept(("places", seat), kernel.n_rows), <int32_t *>allocated(keep, self.most_rows + 1),
            <int32_t *>allocated(keep, self.most_words), <int32_t *>allocated(keep, BLOCK * kernel.most_steps),
            <float *>allocated(keep, min(self.most_words, kernel.n_words) * model.stride * (kernel.most_pieces > 0)),
            <float *>allocated(keep, 2 * BLOCK * model.stride), <Move *>allocated(keep, self.most_moves * sizeof(Move) // 4),
            work_for(keep, self.most_words, self.most_words),
        )
        room.work.negatives = <int32_t *>allocated(keep, self.most_negatives)
        cdef Noise noise = kernel.noise_of(0) if model.negative else Noise(NULL, 0)
        cdef double[::1] losses = self.losses
        cdef int64_t task, number, at, block, n_rounds = (self.n_blocks + self.width - 1) // self.width
        with nogil:
            while (task := turn_claim(&self.turns, n_rounds, self.width, seats, model.stop)) >= 0:
                number, at = task // (self.width + seats), task % (self.width + seats)
                block = at * n_rounds + number
                if at >= self.width:
                    apply_moves_in(
                        kernel.variant, &model, self.changes, (self.n_blocks - number + n_rounds - 1) // n_rounds,
                        at - self.width, self.travels,
                    )
                elif block < self.n_blocks:
                    losses[block] = train_block_in(
                        kernel.variant, &model, self.blocks[block], self.how, noise,
                        rate_at(self.rates, number, n_rounds), random_stream(self.seed, block), &room, self.changes + at,
                    )
                turn_finish(&self.turns)


cdef Work work_for(list keep, Py_ssize_t n_pairs, Py_ssize_t n_takers) except *:
    return Work(<Pair *>allocated(keep, 2 * n_pairs), <int32_t *>allocated(keep, n_takers), 0, 0, NULL)


cdef object reused(list spare, Py_ssize_t size):
    """An array of at least `size`, from `spare` if it has one. Fresh pages would cost as much as the sorting."""
    array = spare.pop() if spare else ()
    return array if len(array) > size else np.empty(size + size // 8 + 1, np.int32)


@cython.final
cdef class Buckets:
    """A slice's pairs sorted by cell, and their words again, sorted by the cell where each takes its negatives."""

    cdef readonly Py_ssize_t n_pairs
    cdef readonly object starts
    cdef Bucketed bucketed
    cdef Grid grid
    cdef object memory

    def __del__(self):
        if self.grid is not None:
            self.grid.spare.append(self.memory)


@cython.final
cdef class Grid:
    """The P x P cells: each word's row, each context's column, and an alias table of the columns' noise."""

    cdef Kernel kernel
    cdef Groups groups
    cdef tuple arrays
    cdef list spare, spare_scratch

    def __init__(self, Kernel kernel not None, const uint8_t[::1] rows not None, const uint8_t[::1] columns not None,
                 column_noise):
        require(kernel.model.negative > 0 and not kernel.model.pieces.items, "outputs")
        blocks = kernel.noise_starts.shape[0] - 1
        require(rows.shape[0] == kernel.n_words and columns.shape[0] == kernel.n_contexts, "groups")
        require(max(np.max(rows), np.max(columns)) < blocks <= MAX_BLOCKS, "groups")
        require(column_noise.shape[1] == 3 and np.diff(kernel.noise_starts)[column_noise[:, 1:]].min() > 0, "noise")
        cdef const uint32_t[:, ::1] slots = column_noise
        self.groups = Groups(&rows[0], &columns[0], Noise(<const AliasSlot *>&slots[0, 0], slots.shape[0]), blocks)
        self.kernel, self.arrays, self.spare, self.spare_scratch = kernel, (rows, columns, slots), [], []

    def bucket(self, const int32_t[::1] words not None, const int32_t[::1] contexts not None, uint64_t seed):
        cdef Py_ssize_t n = words.shape[0]
        require(contexts.shape[0] == n < 2**31, "pairs")
        require_below(words, self.kernel.n_words, "words")
        require_below(contexts, self.kernel.n_contexts, "contexts")
        cdef Buckets buckets = Buckets()
        buckets.n_pairs, buckets.memory = n, reused(self.spare, 3 * n)
        buckets.grid, buckets.starts = self, np.zeros((2, self.groups.blocks * self.groups.blocks + 1), np.int32)
        spare = reused(self.spare_scratch, n)
        cdef int32_t[::1] memory = buckets.memory, scratch = spare
        cdef int32_t[:, ::1] starts = buckets.starts
        buckets.bucketed = Bucketed(<Pair *>&memory[0], &memory[2 * n], &starts[0, 0], &starts[1, 0])
        with nogil:
            bucket_pairs(self.groups, &words[0], &contexts[0], n, seed, &scratch[0], buckets.bucketed)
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
        cdef Model model = kernel.for_thread(keep)
        cdef Work work = work_for(keep, self.most_pairs, self.most_takers)
        cdef double[::1] losses = self.losses
        cdef int32_t index, blocks = self.grid.groups.blocks
        cdef Cell cell = Cell(0, 0, 0, seat, seats)
        with nogil:
            while schedule_claim(&self.schedule, blocks, model.stop, &cell):
                index = cell.row * blocks + cell.column
                collect_work(self.slices, self.n_slices, index, &work)
                losses[index] = train_work_in(
                    kernel.variant, &model, work, kernel.noise_of(cell.column),
                    Rates(rate_at(self.rates, cell.round, blocks), rate_at(self.rates, cell.round + 1, blocks)),
                    random_stream(self.seed, index),
                )
                schedule_finish(&self.schedule, &cell)
