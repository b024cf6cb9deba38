"""A plain window's pairs and their sums, straight from the ids, with no arcs in between."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

from ...native.random cimport random_at

import numpy as np

from ...contexts.arcs import MAX_ARCS, TooManyArcs
from ._encoding import Masked

cdef enum:
    BLOCK = 8  # Runs are copied in whole blocks, past their end, so that a random length costs no branch.
    BUCKET_BITS = 8


cdef class WindowPairs:
    cdef int32_t[::1] words, contexts, places, starts
    # Whether each sentence has a hole: a word that takes up a place, but has no id on one side.
    cdef uint8_t[::1] holes
    cdef const double[::1] profile
    cdef Py_ssize_t n_kept, n_left, n_right
    cdef readonly int64_t n_arcs

    def __cinit__(
        self,
        const int32_t[::1] word_states,
        const int32_t[::1] context_states,
        const int64_t[::1] offsets,
        const double[::1] profile,
        bint left,
        bint right,
    ):
        cdef Py_ssize_t n = word_states.shape[0], n_sentences = offsets.shape[0] - 1, size = profile.shape[0]
        if n_sentences < 0 or context_states.shape[0] != n:
            raise ValueError("The columns of this batch differ in length.")
        self.words, self.contexts, self.places = np.empty((3, n + BLOCK + 1), np.int32)
        self.starts, self.holes = np.zeros(n_sentences + 1, np.int32), np.zeros(n_sentences, np.uint8)
        self.profile, self.n_left, self.n_right = profile, size * left, size * right
        cdef int32_t* words = &self.words[0]
        cdef int32_t* contexts = &self.contexts[0]
        cdef int32_t* places = &self.places[0]
        cdef Py_ssize_t sentence, stop, position = 0, count = 0
        cdef int64_t length, radius, total = 0
        cdef int32_t word, context, kept, signs, skipped = Masked.SKIPPED
        with nogil:
            for sentence in range(n_sentences):
                stop, signs = min(offsets[sentence + 1], n), 0
                while position < stop:
                    word, context = word_states[position], context_states[position]
                    words[count], contexts[count], places[count] = word, context, <int32_t>position
                    kept = max(word, context) > skipped
                    count, position, signs = count + kept, position + 1, signs | (word | context) & -kept
                self.starts[sentence + 1], self.holes[sentence] = <int32_t>count, signs < 0
                length = count - self.starts[sentence]
                radius = min(size, length)
                total += radius * length - radius * (radius + 1) // 2
        self.n_kept, self.n_arcs = count, total * (left + right)
        if self.n_arcs > MAX_ARCS:
            raise TooManyArcs

    def draw(self, uint64_t key, bint bagged):
        cdef int32_t[::1] radii = self.radii(key)
        words_out = np.empty(self.n_arcs + BLOCK, np.int32)
        contexts_out = np.empty((self.n_kept if bagged else self.n_arcs) + 2 * BLOCK, np.int32)
        sizes_out = np.empty(self.n_kept * bagged + 1, np.int32)
        cdef int32_t[::1] out_words = words_out, out_contexts = contexts_out, sizes = sizes_out
        cdef const int32_t* words = &self.words[0]
        cdef const int32_t* contexts = &self.contexts[0]
        cdef Py_ssize_t sentence, start, stop, j, before, after, size, count = 0, n_bags = 0
        cdef Py_ssize_t n_left = self.n_left, n_right = self.n_right
        cdef bint holes
        with nogil:
            for sentence in range(self.starts.shape[0] - 1):
                start, stop, holes = self.starts[sentence], self.starts[sentence + 1], self.holes[sentence]
                for j in range(start, stop):
                    # A word before the context has the context on its right.
                    before, after = min(radii[j], n_right, j - start), min(radii[j], n_left, stop - j - 1)
                    copy(&out_words[count], words + j - before, before)
                    copy(&out_words[count + before], words + j + 1, after)
                    size = before + after
                    if holes:
                        size = close_holes(&out_words[count], size * (contexts[j] >= 0))
                    if bagged:
                        out_contexts[n_bags], sizes[n_bags] = contexts[j], <int32_t>size
                        n_bags += size > 0
                    else:
                        fill(&out_contexts[count], contexts[j], size)
                    count += size
        return words_out[:count], contexts_out[: n_bags if bagged else count], sizes_out[:n_bags]

    cdef radii(self, uint64_t key):
        """For each kept word, how many distances weigh more than its draw. Weights never rise with distance."""
        cdef Py_ssize_t j, bucket, radius = 0, size = self.profile.shape[0]
        cdef const int64_t[::1] limits = np.append(np.ceil(np.multiply(self.profile, 2.0**32)), 0).astype(np.int64)
        cdef int32_t least[1 << BUCKET_BITS]
        cdef int64_t draw
        result = np.empty(self.n_kept + 1, np.int32)
        cdef int32_t[::1] radii = result
        cdef const int32_t* places = &self.places[0]
        with nogil:
            for bucket in reversed(range(1 << BUCKET_BITS)):
                while limits[radius] >= <int64_t>(bucket + 1) << (32 - BUCKET_BITS):
                    radius += 1
                least[bucket] = <int32_t>radius
            for j in range(self.n_kept):
                draw = random_at(key, places[j]) >> 32
                radius = least[draw >> (32 - BUCKET_BITS)]
                while limits[radius] > draw:
                    radius += 1
                radii[j] = <int32_t>radius
        return result

    def add_up(self, double[::1] word_totals, double[::1] context_totals):
        cdef const double[::1] within = np.append(0, np.cumsum(self.profile))
        cdef const int32_t* words = &self.words[0]
        cdef const int32_t* contexts = &self.contexts[0]
        cdef Py_ssize_t sentence, start, stop, i, j, n_left = self.n_left, n_right = self.n_right
        cdef Py_ssize_t before, after, n_pairs = 0
        cdef double weight, total = 0
        cdef int32_t last_word = -1, last_context = -1
        with nogil:
            for j in range(self.n_kept):
                last_word, last_context = max(last_word, words[j]), max(last_context, contexts[j])
            if last_word >= word_totals.shape[0] or last_context >= context_totals.shape[0]:
                raise IndexError("An id is outside its table.")
            for sentence in range(self.starts.shape[0] - 1):
                start, stop = self.starts[sentence], self.starts[sentence + 1]
                if not self.holes[sentence]:
                    for j in range(start, stop):
                        before, after = min(n_left, j - start), min(n_right, stop - j - 1)
                        weight = within[before] + within[after]
                        word_totals[words[j]] += weight
                        context_totals[contexts[j]] += (
                            within[min(n_right, j - start)] + within[min(n_left, stop - j - 1)]
                        )
                        n_pairs, total = n_pairs + before + after, total + weight
                    continue
                for j in range(start, stop):
                    for i in range(max(start, j - n_left), min(stop, j + n_right + 1)):
                        if i != j and (words[j] | contexts[i]) >= 0:
                            weight = self.profile[max(i - j, j - i) - 1]
                            word_totals[words[j]] += weight
                            context_totals[contexts[i]] += weight
                            n_pairs, total = n_pairs + 1, total + weight
        return n_pairs, total


cdef inline void copy(int32_t* to, const int32_t* source, Py_ssize_t length) noexcept nogil:
    cdef Py_ssize_t start = BLOCK
    memcpy(to, source, BLOCK * sizeof(int32_t))
    if length > start:
        memcpy(to + start, source + start, (length - start) * sizeof(int32_t))


cdef inline void fill(int32_t* to, int32_t value, Py_ssize_t length) noexcept nogil:
    cdef Py_ssize_t k
    for k in range(2 * BLOCK):
        to[k] = value
    for k in range(2 * BLOCK, length):
        to[k] = value


cdef inline Py_ssize_t close_holes(int32_t* ids, Py_ssize_t length) noexcept nogil:
    cdef Py_ssize_t k, count = 0
    for k in range(length):
        ids[count] = ids[k]
        count += ids[count] >= 0
    return count
