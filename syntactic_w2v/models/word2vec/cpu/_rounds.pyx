"""The native side of CBOW, hierarchical softmax and subwords. Every index is checked here. rounds.h has the method."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from ._kernel cimport (
    MAX_BLOCKS, Kernel, Lists, Model, Noise, Rates, allocated, require, require_below, require_cuts,
)

import numpy as np

from ....native.rows import padded_zeros


cdef extern from * nogil:
    """
    #define KERNEL "models/word2vec/cpu/round_kernels.h"
    #include "native/variants.h"
    #define run_course_in(variant, ...) FOR_VARIANT(variant, run_course)(__VA_ARGS__)
    """
    enum: BLOCK_BAGS, PAIRS_IN_STEP, PERIOD, LINE_FLOATS, ONE_BY_ONE, BY_MEAN, BY_SUM

    ctypedef struct Copy:
        pass
    ctypedef struct Contested:
        pass
    ctypedef struct Travel:
        pass
    ctypedef struct Use:
        pass
    ctypedef struct Move:
        pass
    ctypedef struct Bags:
        const int32_t *words
        const int32_t *offsets
        const int32_t *contexts
        int32_t n
    ctypedef struct RoundPlan:
        float **rows
        Contested *contested
        int32_t *ids
        Copy *copies
    ctypedef struct Subwords:
        float *rows
        const float *locks
        Lists pieces
        Travel *travels
        uint8_t *is_listed
        int32_t *words
        float *changes
        float *lengths
    ctypedef struct Course:
        Model model
        Subwords subwords
        Noise noise
        int32_t combining
        const Bags *blocks
        const int64_t *first_draws
        double *losses
        int64_t n_blocks, n_rounds
        Rates rates
        uint64_t seed
        RoundPlan *plans
        int32_t n_plans, n_parts
        float *copies
    ctypedef struct Scratch:
        int32_t *latest
        Use *uses
        int32_t *spare
        int32_t *contexts
        float *inputs
        float *g
        float *pulls
        Move *moves

    int32_t steps_for(int32_t n_examples, int32_t combining)
    int64_t most_ids(int64_t n_words, int64_t n_nodes, int64_t n_examples, int64_t n_negatives)
    void run_course_in(int variant, Course *course, const Scratch *scratch)


cdef enum:
    PLANS_PER_SEAT = 8  # A thread plans several rounds in a row, while the planner's tables are in its cache.
    MOST_IDS_PLANNED = 1 << 24  # With thousands of negatives, fewer rounds are planned at once.


@cython.final
cdef class Workspace:
    """The memory for rounds of `width` blocks on up to `seats` threads. It serves one `Rounds` at a time.

    A bag's words train one by one, or are combined as their "mean" or "sum".
    """

    cdef Kernel kernel
    cdef int32_t combining, width, seats
    cdef dict kept

    def __init__(self, Kernel kernel not None, str combine, int32_t width, int32_t seats):
        require(0 < width <= MAX_BLOCKS and 0 < seats <= MAX_BLOCKS, "threads")
        require(not kernel.model.negative or kernel.noise_starts.shape[0] == 2, "noise")
        self.kernel, self.width, self.seats, self.kept = kernel, width, seats, {}
        self.combining = {None: ONE_BY_ONE, "mean": BY_MEAN, "sum": BY_SUM}[combine]

    cdef void *memory(self, object purpose, Py_ssize_t n_bytes) except NULL:
        """The same memory for the same purpose: zeros at first, and then as it was left."""
        size, address, _ = self.kept.get(purpose, (-1, 0, None))
        if size < n_bytes:
            keep, size = [], n_bytes + n_bytes // 4
            address = <size_t>allocated(keep, size // 4 + 1, True)
            self.kept[purpose] = size, address, keep
        return <void *><size_t>address

    cdef float *matrix(self, str purpose, Py_ssize_t n_rows) except NULL:
        """Like `memory`, for rows in the model's layout."""
        if purpose not in self.kept or len(self.kept[purpose]) < n_rows:
            self.kept[purpose] = padded_zeros(n_rows + n_rows // 4 + 1, self.kernel.model.stride)
        cdef float[:, ::1] rows = self.kept[purpose]
        return &rows[0, 0]


@cython.final
cdef class Blocks:
    """A slice's bags, checked. They train BLOCK_BAGS at a time."""

    cdef readonly Py_ssize_t n_pairs, n_bags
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
            self.n_pairs, self.n_bags = words.shape[0], contexts.shape[0]
            self.bags = Bags(&words[0], &offsets[0], &contexts[0], self.n_bags)


@cython.final
cdef class Rounds:
    """Rounds over some slices. `losses` holds each block's."""

    cdef readonly object losses
    cdef Workspace workspace
    cdef list slices
    cdef Course course
    cdef int64_t most_words, most_places, most_ids  # In any round.
    cdef int64_t most_moves  # In any period.

    def __cinit__(self, Workspace workspace not None, list slices not None, tuple rates, uint64_t seed):
        cdef Kernel kernel = workspace.kernel
        self.workspace, self.slices = workspace, list(slices)
        self.course.model = kernel.model
        self.course.combining = workspace.combining
        self.course.n_parts = workspace.seats
        self.course.rates = Rates(rates[0], rates[1])
        self.course.seed = seed
        if kernel.model.negative:
            self.course.noise = kernel.noise_of(0)
        self.cut_into_blocks()
        self.measure_rounds()
        self.make_room_for_plans()
        if kernel.model.pieces.items:
            self.make_room_for_subwords()

    cdef cut_into_blocks(self):
        cdef Py_ssize_t first, n_blocks = sum([(one.n_bags + BLOCK_BAGS - 1) // BLOCK_BAGS for one in self.slices])
        cdef Bags *block = <Bags *>self.workspace.memory("blocks", n_blocks * sizeof(Bags))
        self.losses = np.zeros(n_blocks)
        cdef double[::1] losses = self.losses
        self.course.blocks, self.course.losses = block, &losses[0]
        self.course.n_blocks = n_blocks
        self.course.n_rounds = (n_blocks + self.workspace.width - 1) // self.workspace.width
        cdef Blocks each
        for each in self.slices:
            require(each.kernel is self.workspace.kernel, "bags")
            for first in range(0, each.n_bags, BLOCK_BAGS):
                block[0] = Bags(
                    each.bags.words, each.bags.offsets + first, each.bags.contexts + first,
                    min(<Py_ssize_t>BLOCK_BAGS, each.n_bags - first),
                )
                block += 1

    cdef measure_rounds(self):
        """Find the most that any round can need."""
        cdef Kernel kernel = self.workspace.kernel
        cdef int64_t round, number, words, places, ids, n_words, n_nodes, n_examples, n_negatives
        cdef Bags bags
        cdef int64_t n_drawn = 0
        cdef int64_t *first_draws = <int64_t *>self.workspace.memory("draws", self.course.n_blocks * sizeof(int64_t))
        self.course.first_draws = first_draws
        for round in range(self.course.n_rounds):
            words = places = ids = 0
            number = round
            while number < self.course.n_blocks:
                bags = self.course.blocks[number]
                n_words = bags.offsets[bags.n] - bags.offsets[0]
                n_nodes = bags.n * kernel.most_steps
                n_examples = n_words if self.course.combining == ONE_BY_ONE else bags.n
                n_negatives = <int64_t>steps_for(n_examples, self.course.combining) * kernel.model.negative
                first_draws[number] = n_drawn
                n_drawn += n_negatives
                words += n_words
                places += min(n_words, kernel.n_words) + min(bags.n + n_negatives, kernel.n_contexts) + n_nodes
                ids += most_ids(n_words, n_nodes, n_examples, n_negatives)
                number += self.course.n_rounds
            self.most_words = max(self.most_words, words)
            self.most_places = max(self.most_places, places + 2)  # Place 0 is unused, and one is written ahead.
            self.most_ids = max(self.most_ids, ids)
        if self.most_ids >= 2**31:
            raise MemoryError("A round of training is too large. Lower `negative`, `window` or `blocks`.")

    cdef make_room_for_plans(self):
        cdef Workspace workspace = self.workspace
        cdef RoundPlan *plan
        cdef int32_t i
        self.course.copies = workspace.matrix("copies", self.most_places)
        self.course.n_plans = min(
            PLANS_PER_SEAT * workspace.seats, self.course.n_rounds, 1 + MOST_IDS_PLANNED // (self.most_ids + 1)
        )
        self.course.plans = <RoundPlan *>workspace.memory("plans", self.course.n_plans * sizeof(RoundPlan))
        for i in range(self.course.n_plans):
            plan = self.course.plans + i
            plan.rows = <float **>workspace.memory(("rows", i), self.most_places * sizeof(float *))
            plan.contested = <Contested *>workspace.memory(("contested", i), self.most_places * sizeof(Contested))
            plan.copies = <Copy *>workspace.memory(("copies", i), self.most_places * sizeof(Copy))
            plan.ids = <int32_t *>workspace.memory(("ids", i), self.most_ids * sizeof(int32_t))

    cdef make_room_for_subwords(self):
        """The kernel's words become the pieces, and the rounds train a matrix of composed words instead."""
        cdef Workspace workspace = self.workspace
        cdef Kernel kernel = workspace.kernel
        cdef Subwords *subwords = &self.course.subwords
        cdef int64_t most_listed = min(PERIOD * self.most_words, kernel.n_words)
        self.most_moves = min(most_listed * kernel.most_pieces, kernel.model.pieces.starts[kernel.n_words])
        subwords.rows, subwords.locks, subwords.pieces = kernel.model.words, kernel.model.locks, kernel.model.pieces
        subwords.travels = <Travel *>workspace.memory("travels", kernel.model.first_context * sizeof(Travel))
        subwords.is_listed = <uint8_t *>workspace.memory("is listed", kernel.n_words)
        subwords.words = <int32_t *>workspace.memory("words", (most_listed + 1) * sizeof(int32_t))
        subwords.lengths = <float *>workspace.memory("lengths", most_listed * sizeof(float))
        subwords.changes = workspace.matrix("changes", most_listed)
        self.course.model.words = workspace.matrix("composed", kernel.n_words)
        self.course.model.locks = NULL

    def work(self, int32_t seat, int32_t seats):
        """Do tasks until none is left. Each thread calls this, with its own `seat`."""
        cdef Workspace workspace = self.workspace
        cdef Kernel kernel = workspace.kernel
        require(0 <= seat < seats == workspace.seats, "threads")
        cdef Py_ssize_t n_gradients = PAIRS_IN_STEP * (max(kernel.model.negative, kernel.most_steps) + LINE_FLOATS)
        cdef Scratch scratch = Scratch(
            latest=<int32_t *>workspace.memory(("latest", seat), kernel.n_rows * sizeof(int32_t)),
            uses=<Use *>workspace.memory(("uses", seat), self.most_places * sizeof(Use)),
            spare=<int32_t *>workspace.memory(("spare", seat), self.most_ids * sizeof(int32_t)),
            contexts=<int32_t *>workspace.memory(("contexts", seat), self.most_words * sizeof(int32_t)),
            inputs=<float *>workspace.memory(("inputs", seat), PAIRS_IN_STEP * kernel.model.stride * sizeof(float)),
            g=<float *>workspace.memory(("gradients", seat), n_gradients * sizeof(float)),
            pulls=<float *>workspace.memory(("pulls", seat), self.most_places * sizeof(float)),
            moves=<Move *>workspace.memory(("moves", seat), (self.most_moves + 1) * sizeof(Move)),
        )
        with nogil:
            run_course_in(kernel.variant, &self.course, &scratch)
