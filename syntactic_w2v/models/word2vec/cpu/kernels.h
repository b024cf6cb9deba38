/* What a cell compiles once a variant, each part after those that it uses. */
#include "steps.h"

#define filled NAMED(filled)
#define fetch_vectors NAMED(fetch_vectors)

#define LINE_VECTORS (LINE_FLOATS / LANES)

/* Which of a side's places from `first` on hold a row. */
INLINE ivec filled(const Side *side, int first) { return *(const ivec *)(side->ids + first) >= 0; }

/* Start to fetch n vectors for writing, since another core may have trained them last. */
INLINE void fetch_vectors(const float *from, const int n) {
    UNROLLED for (int v = 0; v < n; v += LINE_VECTORS) __builtin_prefetch(from + v * LANES, 1);
}

#include "logistic.h"

#include "damping.h"

#include "attracting.h"

#include "repelling.h"

#include "sampling.h"
