"""The best-scoring words for many questions, from their words' similarities to one block of the vocabulary.

A float maximum does not vectorise without -ffast-math, but "does any score beat the one to beat?" does, and
after the first few blocks the answer is nearly always no.
"""

import numpy as np


cdef inline bint _multiply(
    float* out, const float* a, const float* b, const float* c, float shift, float epsilon,
    Py_ssize_t width, float bar,
) noexcept nogil:
    cdef Py_ssize_t j
    cdef float score
    cdef int beaten = 0
    for j in range(width):
        score = (shift + b[j]) * (shift + c[j]) / (shift + a[j] + epsilon)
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
    float shift,
    float epsilon,
    const long long[::1] barred,
    const long long[::1] bounds,
    float[:, ::1] best_scores,
    long long[:, ::1] best_rows,
):
    """Update each question's best scores and rows with the block of words that begins at row `start`.

    Without `weights` the score is 3CosMul. Question q may not have the identities `barred[bounds[q]:bounds[q + 1]]`.
    """
    cdef Py_ssize_t n_probes = similarities.shape[0], width = similarities.shape[1]
    cdef Py_ssize_t n_questions = terms.shape[0], n_terms = terms.shape[1], last = best_scores.shape[1] - 1
    cdef bint multiply = weights is None
    if (
        width == 0 or last < 0 or n_terms == 0 or n_terms % 3 or identities.shape[0] != width
        or bounds.shape[0] != n_questions + 1
        or best_scores.shape[0] != n_questions
        or best_rows.shape[0] != n_questions or best_rows.shape[1] != last + 1
        or (n_terms != 3 if multiply else weights.shape[0] != n_questions or weights.shape[1] != n_terms)
    ):
        raise ValueError("The arrays' shapes do not agree.")

    cdef float[::1] scores = np.empty(width, np.float32)
    cdef Py_ssize_t q, t, j
    cdef const float *a
    cdef const float *b
    cdef const float *c
    cdef bint beaten = False
    with nogil:
        for q in range(n_questions):
            if not 0 <= bounds[q] <= bounds[q + 1] <= barred.shape[0]:
                raise IndexError("A question's bounds are outside the barred words.")
            for t in range(n_terms):
                if not 0 <= terms[q, t] < n_probes:
                    raise IndexError("A term is outside the similarities.")
            for t in range(0, n_terms, 3):
                a = &similarities[terms[q, t], 0]
                b = &similarities[terms[q, t + 1], 0]
                c = &similarities[terms[q, t + 2], 0]
                if multiply:
                    beaten = _multiply(&scores[0], a, b, c, shift, epsilon, width, best_scores[q, last])
                else:
                    beaten = _add(&scores[0], a, b, c, &weights[q, t], width, best_scores[q, last], t == 0)
            if not beaten:
                continue
            for j in range(width):
                if scores[j] > best_scores[q, last]:
                    for t in range(bounds[q], bounds[q + 1]):
                        if barred[t] == identities[j]:
                            break
                    else:
                        _insert(&best_scores[q, 0], &best_rows[q, 0], last, scores[j], start + j)
