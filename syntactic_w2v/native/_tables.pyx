"""The tables behind the schedule, whose construction is a loop over the vocabulary."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t

import numpy as np


cdef extern from "instruction_sets.h":
    int widest_variant()

cdef extern from "schedule.h":
    enum: NATIVE_MAX_BLOCKS "MAX_BLOCKS"

MAX_BLOCKS = NATIVE_MAX_BLOCKS
WIDEST_VARIANT = widest_variant()


def balanced_groups(weights, int blocks):
    """A group for each item, such that the groups weigh about the same.

    Light neighbours stay together, since a core that reads one row prefetches the next and would take it from
    the core that is training it.
    """
    if not 1 <= blocks <= NATIVE_MAX_BLOCKS:
        raise ValueError(f"blocks must be from 1 to {MAX_BLOCKS}; got {blocks}.")
    slices = (np.cumsum(weights) - weights) * (16 * blocks / (np.sum(weights) or 1)) // 1
    starts_run = (np.diff(slices, prepend=-1) > 0) | (np.arange(len(weights)) % 64 == 0)
    runs = np.cumsum(starts_run) - 1
    return greedy_groups(np.bincount(runs, weights), blocks)[runs]


cdef greedy_groups(const double[::1] weights, int blocks):
    """From the heaviest down, each item joins the group that is lightest so far."""
    result = np.empty(weights.shape[0], np.uint8)
    cdef const int64_t[::1] order = np.argsort(np.negative(weights), kind="stable").astype(np.int64, copy=False)
    cdef uint8_t[::1] groups = result
    cdef double[::1] totals = np.zeros(blocks)
    cdef Py_ssize_t rank
    cdef int group, lightest
    with nogil:
        for rank in range(order.shape[0]):
            lightest = 0
            for group in range(1, blocks):
                if totals[group] < totals[lightest]:
                    lightest = group
            groups[order[rank]] = lightest
            totals[lightest] += weights[order[rank]]
    return result


def alias_table(masses, outcomes):
    """Rows of random.h's AliasSlot that draw `outcomes` in proportion to `masses`, which are above zero."""
    cdef const int32_t[::1] names = np.ascontiguousarray(outcomes, np.int32)
    cdef Py_ssize_t n = names.shape[0], n_short = 0, first_tall = n, item, low, high
    if len(masses) != n:
        raise ValueError("Each outcome needs one mass.")
    result = np.zeros((n, 3), np.uint32)
    cdef uint32_t[:, ::1] slots = result
    cdef double[::1] heights = masses / np.sum(masses) * n
    cdef int64_t[::1] stacks = np.empty(n, np.int64)  # Short items from the front, tall ones from the back.
    with nogil:
        for item in range(n):
            slots[item, 1] = slots[item, 2] = names[item]
            if heights[item] < 1:
                stacks[n_short] = item
                n_short += 1
            else:
                first_tall -= 1
                stacks[first_tall] = item
        while n_short and first_tall < n:
            low, high = stacks[n_short - 1], stacks[first_tall]
            slots[low, 0] = <uint32_t>(heights[low] * 4294967296.0)
            slots[low, 2] = names[high]
            heights[high] = (heights[high] + heights[low]) - 1
            if heights[high] < 1:
                stacks[n_short - 1] = high
                first_tall += 1
            else:
                n_short -= 1
    return result
