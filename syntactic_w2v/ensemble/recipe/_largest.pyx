"""The few largest values of long rows that come a part at a time."""

cdef enum:
    RUN = 32  # So many values are tested at once, since hardly any is among the largest.


def keep_largest(float[:, ::1] largest, const float[:, ::1] values):
    cdef Py_ssize_t row, run, start, i, count = largest.shape[1], width = values.shape[1]
    cdef float* kept
    if largest.shape[0] != values.shape[0] or count == 0:
        raise ValueError("Each row of values needs a row of the largest.")
    with nogil:
        for row in range(values.shape[0]):
            kept = &largest[row, 0]
            for run in range((width + RUN - 1) // RUN):
                start = run * RUN
                if start + RUN <= width and not any_above(&values[row, start], kept[0]):
                    continue
                for i in range(start, min(start + RUN, width)):
                    if values[row, i] > kept[0]:
                        replace_least(kept, count, values[row, i])


cdef inline bint any_above(const float* run, float limit) noexcept nogil:
    cdef int i, n_above = 0
    for i in range(RUN):
        n_above += run[i] > limit
    return n_above > 0


cdef inline void replace_least(float* rising, Py_ssize_t count, float value) noexcept nogil:
    cdef Py_ssize_t at = 0
    while at + 1 < count and rising[at + 1] < value:
        rising[at] = rising[at + 1]
        at += 1
    rising[at] = value
