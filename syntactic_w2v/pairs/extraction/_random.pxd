"""Random numbers as hashes of a key and a counter: any loop can have any of them, and threads share no state."""

from libc.stdint cimport uint64_t


cdef extern from *:
    ctypedef unsigned long long uint128_t "__uint128_t"


cdef inline uint64_t scramble(uint64_t key, uint64_t counter) noexcept nogil:
    """The `counter`th number of the wyrand sequence that starts at `key`."""
    cdef uint64_t state = key + (counter + 1) * 0xA0761D6478BD642FULL
    cdef uint128_t product = <uint128_t>state * (state ^ 0xE7037ED1A0B428DBULL)
    return <uint64_t>(product >> 64) ^ <uint64_t>product
