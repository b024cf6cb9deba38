# cython: initializedcheck=False
"""Greedy merging of clusters by the least loss of mutual information.

With f(x) = x log x, n(a, x) the count of cluster a with context class x, and r and c the marginals of all the
pairs, the information within the window is, but for a constant and a factor,

    sum over a, x of  f(n(a, x)) - n(a, x) log r(a) - n(a, x) log c(x).

A merge raises the first term only where both clusters have a count. That gain is kept for every two clusters,
and mended as single counts change, so a word seen with k classes costs k * n_clusters logarithms rather than
the usual n_clusters squared. The other two terms need only each cluster's sums.
"""

import numpy as np

from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY, log
from libc.stdint cimport int32_t, int64_t

cdef enum:
    AS_WORD = 0
    AS_CONTEXT = 1
    TABULATED = 1 << 15
    WORK_BETWEEN_REPORTS = 1 << 22

cdef double[TABULATED] WHOLE_X_LOG_X
for number in range(1, TABULATED):
    WHOLE_X_LOG_X[number] = number * log(number)


cdef inline double log_or_zero(double x) noexcept nogil:
    return log(x) if x > 0 else 0


cdef inline double x_log_x(double x) noexcept nogil:
    if x < TABULATED and x == <int>x:
        return WHOLE_X_LOG_X[<int>x]
    return x * log(x)


cdef inline double pooling_gain(double x, double y) noexcept nogil:
    return x_log_x(x + y) - x_log_x(x) - x_log_x(y)


cdef class SparseRows:
    """A sparse matrix whose indices and values have been checked."""

    cdef const int64_t[::1] starts
    cdef const int32_t[::1] columns
    cdef const double[::1] values

    def __init__(self, matrix):
        matrix = matrix.tocsr()
        matrix.check_format(full_check=True)
        if not (matrix.has_canonical_format and (matrix.data > 0).all() and np.isfinite(matrix.sum())):
            raise ValueError("Counts must be positive and finite, with one entry for each pair.")
        self.starts = np.ascontiguousarray(matrix.indptr, np.int64)
        self.columns = np.ascontiguousarray(matrix.indices, np.int32)
        self.values = np.ascontiguousarray(matrix.data, np.float64)


cdef class ActiveClusters:
    """The active clusters, each in a numbered slot. Matrices over two slots use their upper triangle."""

    cdef SparseRows tied, tied_by_context, fixed
    cdef const double[:, ::1] word_totals  # [side, word]
    cdef object report
    cdef int n_words, n_slots, n_merges, leaving
    cdef int64_t work

    cdef int32_t[::1] slot_of, next_member  # By word; -1 for none.
    cdef int32_t[::1] first_member, last_member  # By slot; -1 for a free one.
    cdef int64_t[::1] n_entries
    cdef int32_t[::1] every_slot

    cdef double[:, :, ::1] counts  # [AS_WORD, a, x] and [AS_CONTEXT, x, a] both hold n(a, x).
    cdef double[:, ::1] totals, totals_within  # [side, slot]: of all its pairs, and of those in the window.
    cdef double[:, :, ::1] log_pooled_totals  # [side, a, b]
    cdef double[:, ::1] gain
    cdef double[::1] own_terms, scratch

    # For each fixed context, the slots that have a count with it, and those counts.
    cdef int64_t[::1] holders_start
    cdef int32_t[::1] n_holders, holders
    cdef double[::1] held

    def __init__(self, tied, fixed, int n_slots, report):
        self.n_words, self.n_slots, self.report, self.leaving = tied.shape[0], n_slots, report, -1
        self.tied, self.tied_by_context, self.fixed = SparseRows(tied), SparseRows(tied.T), SparseRows(fixed)
        self.word_totals = np.array([tied.sum(axis=1) + fixed.sum(axis=1), tied.sum(axis=0)], np.float64)
        self.slot_of, self.next_member = np.full((2, self.n_words), -1, np.int32)
        self.first_member, self.last_member = np.full((2, n_slots), -1, np.int32)
        self.n_entries = np.zeros(n_slots, np.int64)
        self.every_slot = np.arange(n_slots, dtype=np.int32)
        self.counts, self.log_pooled_totals = np.zeros((2, 2, n_slots, n_slots))
        self.totals, self.totals_within = np.zeros((2, 2, n_slots))
        self.gain = np.zeros((n_slots, n_slots))
        self.own_terms, self.scratch = np.zeros((2, n_slots))
        room = np.minimum(np.bincount(self.fixed.columns, minlength=fixed.shape[1]), n_slots)
        self.holders_start = np.cumsum(room, dtype=np.int64) - room
        self.n_holders = np.zeros(len(room), np.int32)
        self.holders, self.held = np.zeros(room.sum(), np.int32), np.zeros(room.sum())

    cdef int spend(self, int64_t work) except -1 nogil:
        """Now and then, show progress and let Ctrl-C in."""
        self.work += work
        if self.work > WORK_BETWEEN_REPORTS:
            self.work = 0
            with gil:
                PyErr_CheckSignals()
                self.report(self.n_merges)
        return 0

    cdef inline double* gain_of(self, int a, int b) noexcept nogil:
        return &self.gain[a, b] if a < b else &self.gain[b, a]

    cdef int change(self, const int32_t* slots, double* line, int size, int at, double new) except -1 nogil:
        """Set `line[at]`, where `line` holds the counts of `slots` with one class, and mend the gains."""
        cdef int i, slot = slots[at]
        cdef double old = line[at], own = x_log_x(new) - x_log_x(old)
        line[at] = 0
        if slot != self.leaving:
            for i in range(size):
                if line[i] > 0:
                    self.gain_of(slot, slots[i])[0] += x_log_x(new + line[i]) - x_log_x(old + line[i]) - own
        line[at] = new
        return self.spend(size)

    cdef int set_count(self, int a, int x, double new) except -1 nogil:
        self.change(&self.every_slot[0], &self.counts[AS_CONTEXT, x, 0], self.n_slots, a, new)
        return self.change(&self.every_slot[0], &self.counts[AS_WORD, a, 0], self.n_slots, x, new)

    cdef int move_count(self, int a, int x, int to_a, int to_x) except -1 nogil:
        cdef double count = self.counts[AS_WORD, a, x]
        if count > 0:
            self.set_count(a, x, 0)
            self.set_count(to_a, to_x, self.counts[AS_WORD, to_a, to_x] + count)
        return 0

    cdef int add_fixed(self, int context, int slot, double count) except -1 nogil:
        cdef int32_t* slots = &self.holders[self.holders_start[context]]
        cdef double* line = &self.held[self.holders_start[context]]
        cdef int at = 0
        while at < self.n_holders[context] and slots[at] != slot:
            at += 1
        if at == self.n_holders[context]:
            slots[at], line[at] = slot, 0
            self.n_holders[context] += 1
        return self.change(slots, line, self.n_holders[context], at, line[at] + count)

    cdef int move_fixed(self, int context, int slot, int to_slot) except -1 nogil:
        cdef int32_t* slots = &self.holders[self.holders_start[context]]
        cdef double* line = &self.held[self.holders_start[context]]
        cdef int at, last = self.n_holders[context] - 1
        cdef double count
        for at in range(last + 1):
            if slots[at] == slot:
                count = line[at]
                slots[at], line[at] = slots[last], line[last]
                self.n_holders[context] = last
                return self.add_fixed(context, to_slot, count)
        return self.spend(last + 1)

    cdef void count_corners(self, int a, double sign) noexcept nogil:
        """Add or withdraw what `change` misses: the four counts between two clusters pool into one, not two."""
        cdef int b
        cdef double aa = self.counts[AS_WORD, a, a], ab, ba, bb
        for b in range(self.n_slots):
            if b != a:
                ab, ba = self.counts[AS_WORD, a, b], self.counts[AS_CONTEXT, a, b]
                bb = self.counts[AS_WORD, b, b]
                self.gain_of(a, b)[0] += sign * (
                    pooling_gain(aa + ab, ba + bb) - pooling_gain(aa, ba) - pooling_gain(ab, bb)
                )

    cdef void pool_totals(self, int a) noexcept nogil:
        cdef int side, b
        for side in range(2):
            for b in range(self.n_slots):
                self.log_pooled_totals[side, min(a, b), max(a, b)] = log_or_zero(
                    self.totals[side, a] + (self.totals[side, b] if b != a else 0)
                )

    cdef int link(self, int word, int side, SparseRows rows) except -1 nogil:
        """Enter the counts of a new word, on one side, with the clusters in the window."""
        cdef int other, a, x, slot = self.slot_of[word]
        cdef int64_t entry
        self.scratch[:] = 0
        for entry in range(rows.starts[word], rows.starts[word + 1]):
            other = self.slot_of[rows.columns[entry]]
            if other >= 0 and (side == AS_WORD or other != slot):
                self.scratch[other] += rows.values[entry]
        for other in range(self.n_slots):
            if self.scratch[other] > 0:
                a = slot if side == AS_WORD else other
                x = other if side == AS_WORD else slot
                self.set_count(a, x, self.scratch[other])
                self.totals_within[AS_WORD, a] += self.scratch[other]
                self.totals_within[AS_CONTEXT, x] += self.scratch[other]
        return 0

    cdef int admit(self, int word, int slot) except -1 nogil:
        """Make `word` a cluster of its own, in a free slot."""
        cdef int side, other
        cdef int64_t entry
        self.slot_of[word] = slot
        self.first_member[slot] = self.last_member[slot] = word
        self.n_entries[slot] = 1 + self.fixed.starts[word + 1] - self.fixed.starts[word]
        for other in range(self.n_slots):
            self.gain_of(slot, other)[0] = 0
        for side in range(2):
            self.totals[side, slot], self.totals_within[side, slot] = self.word_totals[side, word], 0
        self.link(word, AS_WORD, self.tied)
        self.link(word, AS_CONTEXT, self.tied_by_context)
        for entry in range(self.fixed.starts[word], self.fixed.starts[word + 1]):
            self.add_fixed(self.fixed.columns[entry], slot, self.fixed.values[entry])
            self.totals_within[AS_WORD, slot] += self.fixed.values[entry]
        self.count_corners(slot, 1)
        self.pool_totals(slot)
        return 0

    cdef int absorb(self, int a, int b) except -1 nogil:
        """Move the cluster in slot `b` into slot `a`."""
        cdef int side, x, word = self.first_member[b]
        cdef int64_t entry
        self.leaving = b
        self.count_corners(a, -1)
        for x in range(self.n_slots):
            self.move_count(b, x, a, a if x == b else x)
        for x in range(self.n_slots):
            self.move_count(x, b, x, a)
        while word >= 0:
            self.slot_of[word] = a
            for entry in range(self.fixed.starts[word], self.fixed.starts[word + 1]):
                self.move_fixed(self.fixed.columns[entry], b, a)
            word = self.next_member[word]
        self.next_member[self.last_member[a]] = self.first_member[b]
        self.last_member[a], self.first_member[b] = self.last_member[b], -1
        self.n_entries[a] += self.n_entries[b]
        for side in range(2):
            self.totals[side, a] += self.totals[side, b]
            self.totals_within[side, a] += self.totals_within[side, b]
        self.count_corners(a, 1)
        self.pool_totals(a)
        self.leaving = -1
        return 0

    cdef int cheapest(self, int* best_a, int* best_b) except -1 nogil:
        """Find the two slots whose merge loses least."""
        cdef int a, b
        cdef double loss, least = INFINITY
        cdef double* own = &self.own_terms[0]
        cdef const double* as_word = &self.totals_within[AS_WORD, 0]
        cdef const double* as_context = &self.totals_within[AS_CONTEXT, 0]
        for a in range(self.n_slots):
            own[a] = -INFINITY if self.first_member[a] < 0 else (
                as_word[a] * self.log_pooled_totals[AS_WORD, a, a]
                + as_context[a] * self.log_pooled_totals[AS_CONTEXT, a, a]
            )
        for a in range(self.n_slots):
            if self.first_member[a] < 0:
                continue
            for b in range(a + 1, self.n_slots):
                loss = (
                    (as_word[a] + as_word[b]) * self.log_pooled_totals[AS_WORD, a, b]
                    + (as_context[a] + as_context[b]) * self.log_pooled_totals[AS_CONTEXT, a, b]
                    - (own[a] + own[b] + self.gain[a, b])
                )
                if loss < least:
                    least, best_a[0], best_b[0] = loss, a, b
            self.spend(self.n_slots - a)
        if least == INFINITY:
            raise OverflowError("The counts are too large to cluster. Scale the weights down.")
        return 0


def greedy_merges(tied, fixed, int n_clusters, report):
    """Merge all the words into one cluster, admitting them in order to a window of `n_clusters + 1`.

    Args:
        tied: Sparse counts, words by words, of the contexts that take their word's class.
        fixed: Sparse counts, words by contexts, of the contexts that are each a class.
        report: Called now and then with the number of merges so far.

    Returns:
        A row for each merge, in order, with the lowest word number of each of its two clusters, ascending.
    """
    cdef int n_words = tied.shape[0], word, a = 0, b = 0
    if tied.shape[1] != n_words or fixed.shape[0] != n_words or n_words < 1 or n_clusters < 1:
        raise ValueError(f"Cannot make {n_clusters} clusters from counts of {tied.shape} and {fixed.shape}.")
    cdef ActiveClusters window = ActiveClusters(tied, fixed, min(n_clusters, n_words - 1) + 1, report)
    cdef int32_t[::1] lowest = np.arange(window.n_slots, dtype=np.int32)
    cdef int32_t[:, ::1] merges = np.empty((n_words - 1, 2), np.int32)
    with nogil:
        for word in range(window.n_slots):
            window.admit(word, word)
        while window.n_merges < n_words - 1:
            window.cheapest(&a, &b)
            if window.n_entries[a] < window.n_entries[b]:
                a, b = b, a
            window.absorb(a, b)
            merges[window.n_merges, 0] = min(lowest[a], lowest[b])
            merges[window.n_merges, 1] = max(lowest[a], lowest[b])
            lowest[a] = merges[window.n_merges, 0]
            word = window.n_slots + window.n_merges
            if word < n_words:
                window.admit(word, b)
                lowest[b] = word
            window.n_merges += 1
    return np.asarray(merges)
