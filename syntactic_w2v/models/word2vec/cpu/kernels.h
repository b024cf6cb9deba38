/* Everything that is compiled once a variant, each part after those that it uses. */
#include "job.h"

#define EACH_VECTOR(c, model) for (ptrdiff_t c = 0, c##_end = (model)->size; c < c##_end; c += LANES)
#define ACROSS(v) UNROLLED for (int v = 0; v < width; v++)
#define FETCH_ROW(row, model, to_write) \
    for (ptrdiff_t c = 0; c < (model)->size; c += LINE_FLOATS) __builtin_prefetch((row) + c, to_write)

#include "logistic.h"

#include "damping.h"

#include "batch.h"

#include "sampling.h"
