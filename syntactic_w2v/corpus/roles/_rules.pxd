from ._words cimport Word


cdef bint is_predicate(Word* word) noexcept nogil
cdef void analyse(Word* clause) noexcept nogil
