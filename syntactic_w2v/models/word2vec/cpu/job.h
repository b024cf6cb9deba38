/* What the word2vec kernels are given. */
#ifndef SW2V_JOB_H
#define SW2V_JOB_H
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "native/random.h"
#include "native/schedule.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* What keeps training stable: see logistic.h and damping.h. */
#define FAR_WRONG 6.0f
#define LARGEST_PULL 0.4f

/* It is never below the rate, so that a lone decision is never damped. */
static inline float pull_limit(float rate) { return rate > LARGEST_PULL ? rate : LARGEST_PULL; }

/* List i is items[starts[i]] up to items[starts[i + 1]]. */
typedef struct {
    const int64_t *starts;
    const int32_t *items;
} Lists;

typedef struct {
    float *words, *contexts, *nodes; /* Padded matrices; `nodes` are those of the Huffman tree. */
    const float *locks;              /* A factor on the updates of each row of `words`, or NULL. */
    ptrdiff_t stride, size;          /* Floats in a row, with and without its padding. */
    int32_t negative;                /* Negatives for each example. */
    Lists paths;  /* Each context's steps down the tree: 2 * node + the branch taken. */
    Lists pieces; /* With subwords, the rows whose mean is each word. */
    const int32_t *stop;
    int32_t first_context, first_node; /* See row_at in rounds.h. */
} Model;

/* A distribution over contexts. */
typedef struct {
    const AliasSlot *slots;
    uint32_t n;
} Noise;

/* A learning rate that falls in a straight line. */
typedef struct {
    double first, last;
} Rates;

static inline double rate_at(Rates rates, int64_t done, int64_t all) {
    return rates.first + (rates.last - rates.first) * done / all;
}

#endif
