"""The best-scoring words for many questions, from their words' similarities to one block of the vocabulary.

A float maximum does not vectorise without -ffast-math, but "does any score beat the one to beat?" does, and
after the first few blocks the answer is nearly always no.
"""

import numpy as np


cdef inline bint _multiply(
    float* out, const float* a, const float* b, const float* c, Py_ssize_t width, float bar
) noexcept nogil:
    """3CosMul, on cosines shifted to [0, 1], with gensim's epsilon of 1e-6."""
    cdef Py_ssize_t j
    cdef float score, one = 1, half = 0.5, epsilon = 2e-6
    cdef int beaten = 0
    for j in range(width):
        score = half * (one + b[j]) * (one + c[j]) / (one + a[j] + epsilon)
        out[j] = score
        beaten |= -<int>(score > bar)
    return beaten != 0


cdef inline bint _add(
    float* out, const float* a, const float* b, const float* c, const float* weights,
    Py_ssize_t width, float bar, bint first,
) noexcept nogil:
    cdef Py_ssize_t j
    cdef float score, x = weights[0], y = weights[1], z = weights[2]
    cdef int beaten = 0
    for j in range(width):
        score = x * a[j] + y * b[j] + z * c[j]
        if not first:
            score += out[j]
        out[j] = score
        beaten |= -<int>(score > bar)
    return beaten != 0


cdef inline void _insert(
    float* scores, long long* rows, Py_ssize_t last, float score, long long row
) noexcept nogil:
    """Keep the list in falling order, with the earlier word first among equals."""
    while last > 0 and score > scores[last - 1]:
        scores[last] = scores[last - 1]
        rows[last] = rows[last - 1]
        last -= 1
    scores[last] = score
    rows[last] = row


def scan(
    const float[:, ::1] similarities,
    const long long[::1] identities,
    long long start,
    const long long[:, ::1] terms,
    const float[:, ::1] weights,
    const long long[:, ::1] excluded,
    float[:, ::1] best_scores,
    long long[:, ::1] best_rows,
):
    """Update each question's best scores and rows with the block of words that begins at row `start`."""
    cdef Py_ssize_t n_probes = similarities.shape[0], width = similarities.shape[1]
    cdef Py_ssize_t n_questions = terms.shape[0], n_terms = terms.shape[1], last = best_scores.shape[1] - 1
    cdef bint multiply = weights is None
    if (
        width == 0 or last < 0 or n_terms == 0 or n_terms % 3 or identities.shape[0] != width
        or excluded.shape[0] != n_questions or excluded.shape[1] != 3
        or best_scores.shape[0] != n_questions
        or best_rows.shape[0] != n_questions or best_rows.shape[1] != last + 1
        or (n_terms != 3 if multiply else weights.shape[0] != n_questions or weights.shape[1] != n_terms)
    ):
        raise ValueError("The arrays' shapes do not agree.")

    cdef float[::1] scores = np.empty(width, np.float32)
    cdef Py_ssize_t q, t, j
    cdef long long word
    cdef const float *a
    cdef const float *b
    cdef const float *c
    cdef bint beaten = False
    with nogil:
        for q in range(n_questions):
            for t in range(n_terms):
                if not 0 <= terms[q, t] < n_probes:
                    raise IndexError("A term is outside the similarities.")
            for t in range(0, n_terms, 3):
                a = &similarities[terms[q, t], 0]
                b = &similarities[terms[q, t + 1], 0]
                c = &similarities[terms[q, t + 2], 0]
                if multiply:
                    beaten = _multiply(&scores[0], a, b, c, width, best_scores[q, last])
                else:
                    beaten = _add(&scores[0], a, b, c, &weights[q, t], width, best_scores[q, last], t == 0)
            if not beaten:
                continue
            for j in range(width):
                if scores[j] > best_scores[q, last]:
                    word = identities[j]
                    if word != excluded[q, 0] and word != excluded[q, 1] and word != excluded[q, 2]:
                        _insert(&best_scores[q, 0], &best_rows[q, 0], last, scores[j], start + j)
