# What the grid of cells and the rounds both train with.

from libc.stddef cimport ptrdiff_t
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t


cdef extern from "models/word2vec/cpu/job.h" nogil:
    enum: MAX_BLOCKS

    ctypedef struct AliasSlot:
        pass
    ctypedef struct Lists:
        const int64_t *starts
        const int32_t *items
    ctypedef struct Model:
        float *words
        float *contexts
        float *nodes
        const float *locks
        ptrdiff_t stride, size
        int32_t negative
        Lists paths, pieces
        const int32_t *stop
        int32_t first_context, first_node
    ctypedef struct Noise:
        const AliasSlot *slots
        uint32_t n
    ctypedef struct Rates:
        double first, last

    int stopped(const int32_t *stop)
    uint64_t random_stream(uint64_t seed, uint64_t index)
    double rate_at(Rates rates, int64_t done, int64_t all)


cdef int require(bint condition, str what) except -1
cdef int require_below(const int32_t[::1] ids, Py_ssize_t limit, str what) except -1
cdef int require_cuts(starts, Py_ssize_t n_items, Py_ssize_t shortest, str what) except -1
cdef void *allocated(list keep, Py_ssize_t n_items, bint zeros=*) except NULL


cdef class Kernel:
    cdef Model model
    cdef int variant
    cdef Py_ssize_t n_words, n_contexts, n_rows, most_pieces, most_steps
    cdef const uint32_t[:, ::1] noise
    cdef const int64_t[::1] noise_starts
    cdef tuple arrays  # Keeps alive what the structs point into.

    cdef Noise noise_of(self, int group) noexcept nogil
