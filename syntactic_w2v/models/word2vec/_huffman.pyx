"""The Huffman tree over contexts."""

from libc.stdint cimport int32_t, int64_t

import numpy as np


def huffman_paths(weights):
    """Each leaf's path from the root, as the starts and items of job.h's `paths`. The root is the last node."""
    cdef Py_ssize_t n = len(weights), node, leaf, branch, taken, next_leaf = 0, next_inner = n, at
    if n < 2:
        raise ValueError("Hierarchical softmax needs at least two contexts to choose between. Use hs=0.")
    order = np.argsort(weights, kind="stable")
    # Leaves from the lightest up, then inner nodes, which are made in order of weight: two sorted queues.
    cdef double[::1] mass = np.concatenate([weights[order], np.zeros(n - 1)])
    cdef int32_t[::1] step_to = np.zeros(2 * n - 1, np.int32)
    for node in range(n, 2 * n - 1):
        for branch in range(2):
            if next_leaf < n and (next_inner == node or mass[next_leaf] <= mass[next_inner]):
                taken, next_leaf = next_leaf, next_leaf + 1
            else:
                taken, next_inner = next_inner, next_inner + 1
            mass[node] += mass[taken]
            step_to[taken] = 2 * (node - n) + branch

    cdef int64_t[::1] depth = np.zeros(2 * n - 1, np.int64)
    for node in range(2 * n - 3, -1, -1):
        depth[node] = depth[n + step_to[node] // 2] + 1
    cdef const int64_t[::1] rank = np.argsort(order).astype(np.int64)
    cdef int64_t[::1] starts = np.concatenate([[0], np.cumsum(np.asarray(depth)[rank])])
    cdef int32_t[::1] steps = np.empty(starts[n], np.int32)
    for leaf in range(n):
        node = rank[leaf]
        for at in range(starts[leaf + 1] - 1, starts[leaf] - 1, -1):
            steps[at] = step_to[node]
            node = n + step_to[node] // 2
    return np.asarray(starts), np.asarray(steps)
