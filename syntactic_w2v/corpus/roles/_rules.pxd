from ._words cimport Word


cdef bint is_predicate(Word* word) noexcept nogil
cdef void analyse(Word* clause) noexcept nogil
cdef bint is_semi_auxiliary(Word* verb) noexcept nogil
cdef bint belongs_to_copula(Word* dependent, Word* clause) noexcept nogil
cdef bint belongs_to_head(Word* dependent, Word* clause) noexcept nogil
