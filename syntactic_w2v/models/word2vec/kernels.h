/* Everything that is compiled once a variant, each part after those that it uses. */
#include "job.h"

#define EACH_VECTOR(c, model) for (ptrdiff_t c = 0, c##_end = (model)->size; c < c##_end; c += LANES)
#define FETCH_ROW(row, model) \
    for (ptrdiff_t c = 0; c < (model)->size; c += LINE_FLOATS) __builtin_prefetch((row) + c)

#include "logistic.h"

#include "batch.h"

#include "sampling.h"

#include "tree.h"

#include "bags.h"
