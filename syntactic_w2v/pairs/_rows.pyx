"""Loops over rows of (word id, context id) with optional counts. None holds the GIL."""

import numpy as np

from ..native.random cimport random_at, random_below

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

cdef struct Mapped:
    int32_t id
    float keep

cdef struct Stratum:
    int64_t start
    int64_t length
    int64_t laps  # How often an epoch goes round the stratum.
    int64_t lap  # Where this slice begins: on which lap, and at which row.
    int64_t row
    int64_t visits

cdef struct Dealer:
    const int32_t* ids
    const double* counts
    const Mapped* word_map
    const Mapped* context_map
    size_t n_words
    size_t n_contexts
    uint64_t key
    int32_t* words
    int32_t* contexts
    int64_t* repeats
    int64_t n_dealt


cdef inline double uniform(uint64_t key, uint64_t index) noexcept nogil:
    return <int64_t>(random_at(key, index) >> 32) * (1.0 / 4294967296.0)


cdef check_shapes(const int32_t[:, ::1] ids, const double[::1] counts):
    if ids is None or ids.shape[1] != 2 or (counts is not None and counts.shape[0] != ids.shape[0]):
        raise ValueError("Each row needs two ids and, if any has one, a count.")


def tally(const int32_t[:, ::1] ids, const double[::1] counts, double[::1] words, double[::1] contexts):
    check_shapes(ids, counts)
    cdef bint counted = counts is not None
    cdef Py_ssize_t row
    cdef double count
    with nogil:
        for row in range(ids.shape[0]):
            if <size_t>ids[row, 0] >= <size_t>words.shape[0] or <size_t>ids[row, 1] >= <size_t>contexts.shape[0]:
                raise IndexError("An id is outside its vocabulary.")
            count = counts[row] if counted else 1
            words[ids[row, 0]] += count
            contexts[ids[row, 1]] += count


def renumbered(
    const int32_t[:, ::1] ids, const double[::1] counts, const int32_t[::1] words, const int32_t[::1] contexts
):
    check_shapes(ids, counts)
    cdef bint counted = counts is not None
    id_array = np.empty((ids.shape[0], 2), np.int32)
    count_array = np.empty(ids.shape[0] if counted else 0)
    cdef int32_t[:, ::1] new_ids = id_array
    cdef double[::1] new_counts = count_array
    cdef Py_ssize_t row, kept = 0
    cdef int32_t word, context
    with nogil:
        for row in range(ids.shape[0]):
            if <size_t>ids[row, 0] >= <size_t>words.shape[0] or <size_t>ids[row, 1] >= <size_t>contexts.shape[0]:
                raise IndexError("An id is outside its vocabulary.")
            word, context = words[ids[row, 0]], contexts[ids[row, 1]]
            new_ids[kept, 0], new_ids[kept, 1] = word, context
            if counted:
                new_counts[kept] = counts[row]
            kept += (word | context) >= 0
    return id_array[:kept], count_array[:kept] if counted else None


def shuffle(int32_t[:, ::1] ids, double[::1] counts, uint64_t seed):
    check_shapes(ids, counts)
    cdef bint counted = counts is not None
    cdef uint64_t key = random_at(seed, 0)
    cdef Py_ssize_t row, other
    with nogil:
        for row in range(1, ids.shape[0]):
            other = random_below(random_at(key, row), <uint32_t>(row + 1))
            ids[row, 0], ids[other, 0] = ids[other, 0], ids[row, 0]
            ids[row, 1], ids[other, 1] = ids[other, 1], ids[row, 1]
            if counted:
                counts[row], counts[other] = counts[other], counts[row]


def deal(
    const int32_t[:, ::1] ids,
    const double[::1] counts,
    const int64_t[:, ::1] strata,
    int64_t ordinal,
    int32_t n_slices,
    const Mapped[::1] word_map,
    const Mapped[::1] context_map,
    uint64_t seed,
    uint64_t epoch,
):
    check_shapes(ids, counts)
    cdef Py_ssize_t number, n_visits = 0
    cdef Stratum stratum
    if not 0 <= ordinal < n_slices or strata.shape[1] != 3:
        raise IndexError("There is no such slice.")
    for number in range(strata.shape[0]):
        if not (
            0 <= strata[number, 0] < ids.shape[0]
            and 0 < strata[number, 1] <= min(ids.shape[0] - strata[number, 0], 1 << 30)
            and 0 <= strata[number, 2] < 63
        ):
            raise IndexError("A stratum is outside the rows.")
        n_visits += sliced(&strata[number, 0], ordinal, n_slices).visits

    cdef bint counted = counts is not None
    word_array, context_array = np.empty(n_visits + 1, np.int32), np.empty(n_visits + 1, np.int32)
    cdef int32_t[::1] words = word_array, contexts = context_array
    cdef int64_t[::1] repeats = np.empty(n_visits + 1 if counted else 1, np.int64)
    cdef Dealer dealer
    dealer.ids, dealer.counts = &ids[0, 0], NULL
    if counted:
        dealer.counts = &counts[0]
    dealer.word_map, dealer.n_words = &word_map[0], word_map.shape[0]
    dealer.context_map, dealer.n_contexts = &context_map[0], context_map.shape[0]
    dealer.words, dealer.contexts, dealer.repeats = &words[0], &contexts[0], &repeats[0]
    dealer.key, dealer.n_dealt = random_at(random_at(seed, 0), epoch), 0
    with nogil:
        for number in range(strata.shape[0]):
            stratum = sliced(&strata[number, 0], ordinal, n_slices)
            # A run is never longer than its stratum, so it wraps round once at most.
            visit(&dealer, &stratum, stratum.lap, stratum.row, min(stratum.row + stratum.visits, stratum.length))
            visit(&dealer, &stratum, stratum.lap + 1, 0, stratum.row + stratum.visits - stratum.length)
    if counted:
        return repeated(words, contexts, repeats[:dealer.n_dealt], random_at(~dealer.key, ordinal))
    return word_array[:dealer.n_dealt], context_array[:dealer.n_dealt]


cdef Stratum sliced(const int64_t* record, int64_t ordinal, int64_t n_slices) noexcept nogil:
    """A slice's run of the stratum whose record is (start, length, rank)."""
    cdef Stratum stratum
    stratum.start, stratum.length = record[0], record[1]
    stratum.laps = min(<int64_t>1 << record[2], n_slices)
    stratum.lap = ordinal * stratum.laps // n_slices
    cdef int64_t into_lap = ordinal * stratum.laps % n_slices
    stratum.row = into_lap * stratum.length // n_slices
    stratum.visits = (into_lap + stratum.laps) * stratum.length // n_slices - stratum.row
    return stratum


cdef int visit(Dealer* dealer, const Stratum* stratum, int64_t lap, int64_t first, int64_t end) except -1 nogil:
    cdef Dealer d = dealer[0]  # A copy, which the compiler can keep in registers.
    cdef double before = lap / <double>stratum.laps, after = (lap + 1) / <double>stratum.laps
    cdef double expected, luck
    cdef int64_t row, repeats
    cdef Mapped word, context
    for row in range(stratum.start + first, stratum.start + end):
        if <size_t>d.ids[2 * row] >= d.n_words or <size_t>d.ids[2 * row + 1] >= d.n_contexts:
            raise IndexError("An id is outside its vocabulary.")
        word, context = d.word_map[d.ids[2 * row]], d.context_map[d.ids[2 * row + 1]]
        d.words[d.n_dealt], d.contexts[d.n_dealt] = word.id, context.id
        expected, luck = <double>word.keep * context.keep, uniform(d.key, row)
        if d.counts == NULL:
            d.n_dealt += luck < expected
        else:
            # A row's luck is the same on every lap, so its laps add up to its whole count, or that rounded.
            expected *= d.counts[row]
            repeats = <int64_t>(after * expected + luck) - <int64_t>(before * expected + luck)
            d.repeats[d.n_dealt] = repeats
            d.n_dealt += repeats > 0
    dealer.n_dealt = d.n_dealt
    return 0


cdef repeated(const int32_t[::1] words, const int32_t[::1] contexts, const int64_t[::1] repeats, uint64_t key):
    """Each row as often as it repeats, in random order: a model would learn nothing from a run of one pair."""
    cdef Py_ssize_t row, place, other, total = 0
    with nogil:
        for row in range(repeats.shape[0]):
            total += repeats[row]
    word_array, context_array = np.empty(total, np.int32), np.empty(total, np.int32)
    cdef int32_t[::1] all_words = word_array, all_contexts = context_array
    with nogil:
        total = 0
        for row in range(repeats.shape[0]):
            for place in range(total, total + repeats[row]):
                other = random_below(random_at(key, place), <uint32_t>(place + 1))
                all_words[place], all_contexts[place] = all_words[other], all_contexts[other]
                all_words[other], all_contexts[other] = words[row], contexts[row]
            total += repeats[row]
    return word_array, context_array
