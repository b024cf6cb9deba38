"""The native side of CBOW, hierarchical softmax and subwords. Every index is checked here."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from ._kernel cimport (
    BATCH, MAX_BLOCKS, Kernel, Model, Noise, Pair, Rates, Work, allocated, random_stream, rate_at, require,
    require_below, require_cuts,
)

import numpy as np


cdef extern from * nogil:
    """
    #define KERNEL "models/word2vec/cpu/round_kernels.h"
    #include "native/variants.h"
    #define train_block_in(variant, ...) FOR_VARIANT(variant, train_block)(__VA_ARGS__)
    #define apply_moves_in(variant, ...) FOR_VARIANT(variant, apply_moves)(__VA_ARGS__)
    """
    enum: BLOCK, CBOW_SHARING, ONE_BY_ONE, BY_MEAN, BY_SUM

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

    int64_t turn_claim(Turns *turns, int64_t n_rounds, int32_t n_blocks, int32_t n_parts, const int32_t *stop)
    void turn_finish(Turns *turns)
    double train_block_in(int variant, const Model *model, Bags bags, int how, Noise noise, float rate,
                          uint64_t random, const Room *room, Changes *changes)
    void apply_moves_in(int variant, const Model *model, const Changes *blocks, int32_t n_blocks, int32_t part,
                        Travel *travels)


@cython.final
cdef class Workspace:
    """The memory for rounds of `width` blocks on up to `seats` threads. It serves one `Rounds` at a time.

    A bag's words train one by one, or are combined as their "mean" or "sum".
    """

    cdef Kernel kernel
    cdef str combine
    cdef int32_t width, seats
    cdef dict spare

    def __init__(self, Kernel kernel not None, str combine, int32_t width, int32_t seats):
        self.kernel, self.combine, self.width, self.seats, self.spare = kernel, combine, width, seats, {}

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
    """Rounds over some slices. `losses` holds each block's."""

    cdef readonly object losses
    cdef Kernel kernel
    cdef Workspace workspace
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

    def __cinit__(self, Workspace workspace not None, list slices not None, tuple rates, uint64_t seed):
        cdef Kernel kernel = workspace.kernel
        self.workspace = workspace
        combine, width, seats = workspace.combine, workspace.width, workspace.seats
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
        self.travels = <Travel *>self.workspace.kept("travels", kernel.n_rows * sizeof(Travel) // 4)
        self.changes = <Changes *>allocated(self.keep, self.width * sizeof(Changes) // 4, True)
        for lane in range(self.width):
            self.changes[lane].rows = <float *>self.workspace.kept(("rows", lane), self.most_rows * kernel.model.stride)
            self.changes[lane].moves = <Move *>self.workspace.kept(("moves", lane), self.most_moves * sizeof(Move) // 4)
            self.changes[lane].n_parts = self.seats

    def work(self, int32_t seat, int32_t seats):
        """Do tasks until none is left. Each thread calls this, with its own `seat`."""
        require(0 <= seat < seats == self.seats, "threads")
        cdef Kernel kernel = self.kernel
        cdef list keep = []
        cdef Model model = kernel.for_thread(keep)
        model.sharing = BATCH if self.how == ONE_BY_ONE else CBOW_SHARING
        cdef Room room = Room(
            <int32_t *>self.workspace.kept(("places", seat), kernel.n_rows), <int32_t *>allocated(keep, self.most_rows + 1),
            <int32_t *>allocated(keep, self.most_words), <int32_t *>allocated(keep, BLOCK * kernel.most_steps),
            <float *>allocated(keep, min(self.most_words, kernel.n_words) * model.stride * (kernel.most_pieces > 0)),
            <float *>allocated(keep, 2 * BLOCK * model.stride), <Move *>allocated(keep, self.most_moves * sizeof(Move) // 4),
            Work(<Pair *>allocated(keep, 2 * self.most_words), <int32_t *>allocated(keep, self.most_words), 0, 0, NULL),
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
