"""The fast parser's kernels, behind checks of every index that they trust. job.h says what each thing is."""

from libc.stdint cimport INT16_MAX, INT32_MAX, int16_t, int32_t, int64_t, uint64_t

import numpy as np


cdef extern from "job.h" nogil:
    enum:
        NATIVE_WIDTH "WIDTH"
        MOST_FEATURES, MOST_COLUMNS, CHOICES, LEFT_CHOICES, RIGHT_CHOICES
        N_LABELLING_COLUMNS, N_PARSING_COLUMNS, N_WINDOW_PLACES, N_PARSING_PLACES, N_MOVES, IN_HAND

    ctypedef struct Feature:
        int32_t place, column, first_row, size

    ctypedef struct Network:
        int32_t n_features
        const Feature *features
        const int32_t *choice_starts
        const int32_t *choices
        void *rows
        void *outputs
        float *squares
        float *scores
        float rate, output_rate, dropout, exploration
        uint64_t random

    ctypedef struct Node:
        pass

    ctypedef struct Job:
        int32_t *items
        int32_t n_columns
        const int64_t *starts
        const int64_t *stops
        int64_t n_sequences
        const int32_t *true_labels
        const int32_t *true_heads
        int32_t *heads
        int64_t room
        Node *nodes
        int32_t *words

cdef extern from * nogil:
    """
    #define KERNEL "kernels.h"
    #include "native/variants.h"
    #define run_kernel(variant, net, job) \\
        ((job)->heads ? FOR_VARIANT(variant, parse) : FOR_VARIANT(variant, label))(net, job)
    """
    void run_kernel(int variant, Network *net, const Job *job)
    int widest_variant()

WIDTH = NATIVE_WIDTH
LARGEST_OUTPUT = INT32_MAX // INT16_MAX // WIDTH  # The largest 16-bit weight with which no score overflows.


def check_network(features, choice_starts, choices, rows, outputs):
    """Raise a ValueError unless these arrays fit each other."""
    require(rows.shape[1:] == outputs.shape[1:] == (WIDTH,) and len(rows) <= INT32_MAX, "the weights are misshapen")
    require(rows.dtype == outputs.dtype and rows.dtype in (np.int16, np.float32), "the weights have the wrong type")
    if rows.dtype == np.int16:
        require(within(outputs, -LARGEST_OUTPUT, LARGEST_OUTPUT + 1), "a weight is too large")
    require(features.dtype == choice_starts.dtype == choices.dtype == np.int32, "an index has the wrong type")
    require(features.shape[1:] == (4,) and 0 < len(features) <= MOST_FEATURES, "the features have the wrong shape")
    first_row, size = features[:, 2:].T.astype(np.int64)
    require(features.min() >= 0 and size.min() > 1 and (first_row + size).max() <= len(rows), "a feature lacks rows")
    require(choices.ndim == choice_starts.ndim == 1 and len(choice_starts) > 1, "there are no choices")
    require(within(choice_starts, 0, len(choices) + 1) and np.diff(choice_starts).min() > 0, "a list has no choices")
    require(within(choices, 0, len(outputs)), "a choice is no class")


def run(network, int variant, int32_t[:, ::1] items, const int64_t[::1] starts, const int64_t[::1] stops,
        int32_t[::1] heads=None, supervision=None):
    """Label the sequences of `items` in place or, given room for `heads`, parse them. With a `supervision`, learn too."""
    check_network(network.features, network.choice_starts, network.choices, network.rows, network.outputs)
    require(0 <= variant <= widest_variant(), "this processor lacks that instruction set")
    require(network.rows.dtype == (np.int16 if supervision is None else np.float32), "only floats learn, and only they")
    cdef bint parsing = heads is not None
    cdef const int32_t[:, ::1] features = network.features
    cdef const int32_t[::1] choice_starts = network.choice_starts, choices = network.choices
    cdef const int16_t[:, ::1] rows = network.rows.view(np.int16), outputs = network.outputs.view(np.int16)
    cdef int least_columns = N_PARSING_COLUMNS if parsing else N_LABELLING_COLUMNS
    cdef int n_places = N_PARSING_PLACES if parsing else N_WINDOW_PLACES
    require(least_columns <= items.shape[1] <= MOST_COLUMNS, "the items have the wrong number of columns")
    require(network.features[:, 0].max() < n_places, "a feature has no such place")
    require(network.features[:, 1].max() < items.shape[1], "a feature has no such column")
    require(not parsing or (heads.shape[0] == items.shape[0] and len(network.outputs) >= N_MOVES), "it cannot parse")
    cdef int64_t longest = check_sequences(items, starts, stops, choice_starts.shape[0] - 1, parsing)
    if not longest:
        return

    cdef Network net = Network(
        <int32_t>features.shape[0], <const Feature*>&features[0, 0], &choice_starts[0],
        &choices[0], <void*>&rows[0, 0], <void*>&outputs[0, 0], NULL, NULL, 0, 0, 0, 0, 0,
    )
    cdef Job job = Job(
        &items[0, 0], <int32_t>items.shape[1], &starts[0], &stops[0], starts.shape[0], NULL, NULL, NULL,
        longest + 2, NULL, NULL,
    )
    cdef int32_t[::1] nodes, words
    if parsing:
        nodes = np.empty(IN_HAND * job.room * sizeof(Node) // 4, np.int32)
        words = np.empty(2 * IN_HAND * job.room, np.int32)
        job.heads, job.nodes, job.words = &heads[0], <Node*>&nodes[0], &words[0]

    cdef const int32_t[::1] true_labels, true_heads
    cdef float[::1] squares, scores
    if supervision is not None:
        true_labels, squares = supervision.labels, supervision.squares
        require(true_labels.shape[0] == items.shape[0] and squares.shape[0] == rows.shape[0], "the supervision does not fit")
        require(network.rows.flags.writeable and network.outputs.flags.writeable, "the weights are read-only")
        scores = np.zeros(np.diff(network.choice_starts).max() + WIDTH, np.float32)
        job.true_labels, net.squares, net.scores = &true_labels[0], &squares[0], &scores[0]
        net.rate, net.output_rate = supervision.rate, supervision.output_rate
        net.dropout, net.exploration, net.random = supervision.dropout, supervision.exploration, supervision.seed
        if parsing:
            true_heads = supervision.heads
            require(true_heads.shape[0] == items.shape[0] and are_inside(true_heads, starts, stops), "a head is outside")
            job.true_heads = &true_heads[0]
    with nogil:
        run_kernel(variant, &net, &job)


cdef int64_t check_sequences(
    const int32_t[:, ::1] items, const int64_t[::1] starts, const int64_t[::1] stops, int64_t n_lists, bint parsing
) except -1:
    """The length of the longest."""
    cdef int64_t sequence, at, longest = 0
    cdef bint sound = starts.shape[0] == stops.shape[0]
    cdef int first = LEFT_CHOICES if parsing else CHOICES, last = RIGHT_CHOICES if parsing else CHOICES
    with nogil:
        for sequence in range(starts.shape[0]):
            sound = sound and 0 <= starts[sequence] <= stops[sequence] <= items.shape[0]
            if not sound:
                break
            longest = max(longest, stops[sequence] - starts[sequence])
            for at in range(starts[sequence], stops[sequence]):
                sound &= 0 <= items[at, first] < n_lists and 0 <= items[at, last] < n_lists
    require(sound and longest < INT32_MAX // 4, "a sequence is outside the items, or an item has no list of choices")
    return longest


cdef bint are_inside(const int32_t[::1] heads, const int64_t[::1] starts, const int64_t[::1] stops) noexcept:
    cdef int64_t sequence, at
    cdef bint inside = True
    for sequence in range(starts.shape[0]):
        for at in range(starts[sequence], stops[sequence]):
            inside &= 0 <= heads[at] <= stops[sequence] - starts[sequence]
    return inside


cdef bint within(values, int64_t least, int64_t bound) except -1:
    return values.size > 0 and least <= values.min() and values.max() < bound


cdef int require(bint sound, str otherwise) except -1:
    if not sound:
        raise ValueError(otherwise)
    return 0
