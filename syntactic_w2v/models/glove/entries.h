/* What GloVe's steps work on. */
#ifndef SW2V_GLOVE_ENTRIES_H
#define SW2V_GLOVE_ENTRIES_H
#include <stddef.h>
#include <stdint.h>

/* One non-zero count. */
typedef struct {
    int32_t word, context;
    float log_count, weight;
} Entry;

/* A row holds all that a step touches, and shares no cache line with another thread's row: the vector and its
 * sums of squared gradients, each of `padded_size`, then a line that starts with the bias and its sum. */
typedef struct {
    float *words, *contexts;
    ptrdiff_t size, padded_size;
    float rate;
    const int32_t *stop;
} Factors;

#endif
