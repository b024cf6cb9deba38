"""Changes a matrix's layout in one call, which Ctrl-C cannot leave half done."""

from libc.string cimport memmove, memset


cdef class Layout:
    """Moves rows of `size` floats between the longer rows of `memory`, where they begin, and its start."""

    cdef float[:, ::1] memory
    cdef Py_ssize_t size
    cdef bint is_padded

    def __init__(self, float[:, ::1] memory not None, Py_ssize_t size):
        if not 0 < size <= memory.shape[1]:
            raise ValueError(f"Rows of {memory.shape[1]} cannot hold {size} numbers.")
        self.memory, self.size, self.is_padded = memory, size, True

    def pad(self):
        cdef Py_ssize_t row, size = self.size, stride = self.memory.shape[1]
        cdef float *start = &self.memory[0, 0]
        if size < stride and not self.is_padded:
            with nogil:
                for row in range(self.memory.shape[0] - 1, -1, -1):
                    memmove(start + row * stride, start + row * size, size * sizeof(float))
                    memset(start + row * stride + size, 0, (stride - size) * sizeof(float))
        self.is_padded = True

    def pack(self):
        cdef Py_ssize_t row, size = self.size, stride = self.memory.shape[1]
        cdef float *start = &self.memory[0, 0]
        if size < stride and self.is_padded:
            with nogil:
                for row in range(self.memory.shape[0]):
                    memmove(start + row * size, start + row * stride, size * sizeof(float))
        self.is_padded = False
