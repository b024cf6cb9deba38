"""The one generator of random numbers: see random.h."""

from libc.stdint cimport uint32_t, uint64_t


cdef extern from "native/random.h" nogil:
    uint64_t random_at(uint64_t key, uint64_t index)
    uint64_t random_next(uint64_t *state)
    uint64_t random_stream(uint64_t seed, uint64_t index)
    uint32_t random_below(uint64_t bits, uint32_t n)
