"""Ordering arcs, and merging the duplicates among them."""

from libc.stdint cimport int32_t, uint32_t

import numpy as np


def stable_order(const int32_t[::1] keys, Py_ssize_t n_keys):
    cdef Py_ssize_t i, n = keys.shape[0]
    result = np.empty(n, np.int32)
    cdef int32_t[::1] order = result, place = np.zeros(n_keys + 1, np.int32)
    with nogil:
        for i in range(n):
            if <uint32_t>keys[i] >= <size_t>n_keys:
                raise IndexError("An arc is outside its batch.")
            place[keys[i] + 1] += 1
        for i in range(n_keys):
            place[i + 1] += place[i]
        for i in range(n):
            order[place[keys[i]]] = <int32_t>i
            place[keys[i]] += 1
    return result


def distinct(
    const int32_t[::1] words,
    const int32_t[::1] contexts,
    const int32_t[::1] labels,
    const double[::1] weights,
    Py_ssize_t n_words,
):
    cdef Py_ssize_t i, n = words.shape[0]
    cdef bint labelled = labels is not None, weighted = weights is not None
    if contexts.shape[0] != n or (labelled and labels.shape[0] != n) or (weighted and weights.shape[0] != n):
        raise ValueError("The columns of these arcs differ in length.")
    cdef int32_t[::1] order = stable_order(contexts, n_words)
    table, weights_out = np.empty((4, n + 1), np.int32), np.empty(n if weighted else 0)
    cdef int32_t[::1] out_words = table[0], out_contexts = table[1], out_labels = table[2]
    cdef double[::1] out_weights = weights_out
    # Arcs come context by context. Those of one word are chained from `latest` through `earlier`.
    cdef int32_t[::1] latest = np.full(n_words, -1, np.int32), earlier = table[3]
    cdef int32_t arc, word, twin, context = -1, first = 0, count = 0
    cdef bint fresh
    with nogil:
        for i in range(n):
            arc = order[i]
            word = words[arc]
            if <uint32_t>word >= <size_t>n_words:
                raise IndexError("An arc is outside its batch.")
            first = max(first, count & -(contexts[arc] != context))
            context, twin = contexts[arc], latest[word]
            if labelled:
                while twin >= first and out_labels[twin] != labels[arc]:
                    twin = earlier[twin]
                out_labels[count], earlier[count] = labels[arc], latest[word]
            fresh = twin < first
            out_words[count], out_contexts[count] = word, context
            latest[word] = max(latest[word], count | (fresh - 1))
            if weighted:
                twin = max(twin, count | (fresh - 1))
                out_weights[count] = 0
                out_weights[twin] = max(out_weights[twin], weights[arc])
            count += fresh
    return (
        table[0, :count],
        table[1, :count],
        table[2, :count] if labelled else None,
        weights_out[:count] if weighted else None,
    )
