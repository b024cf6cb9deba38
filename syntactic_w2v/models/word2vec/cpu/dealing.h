/* Dealing a cell's pairs, takers and negatives into steps. */
#ifndef SW2V_DEALING_H
#define SW2V_DEALING_H

#include "steps.h"

typedef struct {
    int32_t word, context;
} Pair;

/* What a thread trains in one cell. A taker's weight is weights[its word]. */
typedef struct {
    Pair *pairs;
    int32_t *takers;
    int64_t n_pairs, n_takers;
    const uint8_t *weights;
    float *spare; /* The thread's own row of zeros. */
} Work;

/* A walk over a list in runs of TAKEN items, in strides of about its length over the golden ratio. It meets each run
 * once, and any few in a row are spread over the whole list. That does the work of a shuffle for almost nothing.
 * Items that do not fill a step are left for last. */
typedef struct {
    int64_t length, stride, at; /* In items. The length is that of the whole steps. */
    int64_t left;
} Walk;

static inline int64_t common_divisor(int64_t a, int64_t b) { return b ? common_divisor(b, a % b) : a; }

static inline Walk start_walk(int64_t n, uint64_t random) {
    const int64_t runs = (n - n % STEP) / TAKEN;
    int64_t stride = (int64_t)(runs * 0.6180339887498949);
    while (runs && common_divisor(runs, stride) != 1) stride++; /* It stops by runs - 1. */
    const int64_t start = random_below(random, (uint32_t)runs);
    return (Walk){.length = TAKEN * runs, .stride = TAKEN * stride, .at = TAKEN * start, .left = n};
}

/* Copy the next step's items, of `size` bytes each. Those that the list lacks get ids of -1. */
ALWAYS_INLINE void take_step(Walk *walk, const void *list, size_t size, void *taken) {
    if (walk->left < STEP) {
        memset(taken, -1, STEP * size);
        memcpy(taken, (const char *)list + walk->length * size, walk->left * size);
        walk->left = 0;
        return;
    }
    UNROLLED for (int i = 0; i < STEP; i += TAKEN) {
        memcpy((char *)taken + i * size, (const char *)list + walk->at * size, TAKEN * size);
        const int64_t beyond = walk->at + walk->stride - walk->length;
        walk->at = beyond < 0 ? walk->at + walk->stride : beyond;
    }
    walk->left -= STEP;
}

/* Find the rows of a side's first n ids. Only the last of them need be looked at to know that all are filled. */
ALWAYS_INLINE void point_at(Side *side, const int n, float *matrix, uint32_t stride, float *spare) {
    if (side->ids[n - 1] >= 0)
        for (int i = 0; i < n; i++) side->rows[i] = matrix + (uint64_t)(uint32_t)side->ids[i] * stride;
    else
        for (int i = 0; i < n; i++) side->rows[i] = side->ids[i] < 0 ? spare : matrix + (uint64_t)side->ids[i] * stride;
}

ALWAYS_INLINE void deal_pairs(const Model *model, const Work *work, Walk *walk, Attraction *step) {
    Pair pairs[STEP];
    take_step(walk, work->pairs, sizeof(Pair), pairs);
    for (int i = 0; i < STEP; i++) {
        step->words.ids[i] = pairs[i].word;
        step->contexts.ids[i] = pairs[i].context;
    }
    point_at(&step->words, STEP, model->words, (uint32_t)model->stride, work->spare);
    point_at(&step->contexts, STEP, model->contexts, (uint32_t)model->stride, work->spare);
}

ALWAYS_INLINE void deal_takers(const Model *model, const Work *work, Walk *walk, Repulsion *step) {
    take_step(walk, work->takers, sizeof(int32_t), step->takers.ids);
    point_at(&step->takers, STEP, model->words, (uint32_t)model->stride, work->spare);
    for (int i = 0; i < STEP; i++) step->weights[i] = work->weights[step->takers.ids[i] < 0 ? 0 : step->takers.ids[i]];
}

/* Negatives are drawn many at a time, so that their misses in the alias table overlap. The draws are independent:
 * spread evenly, as the takers' columns are, they fitted no better and grouped words less by their function. */
#define DRAWN 80
typedef struct {
    int32_t contexts[DRAWN], used;
    Noise noise;
    uint64_t random;
} Negatives;

/* Give a step n negatives, which is at most SHARED. */
ALWAYS_INLINE void deal_negatives(const Model *model, const Work *work, Negatives *negatives, int n, Repulsion *step) {
    if (negatives->used + SHARED > DRAWN) {
        for (int j = 0; j < DRAWN; j++)
            negatives->contexts[j] = alias_draw(negatives->noise.slots, negatives->noise.n, random_next(&negatives->random));
        negatives->used = 0;
    }
    UNROLLED for (int j = 0; j < SHARED; j++) step->negatives.ids[j] = j < n ? negatives->contexts[negatives->used + j] : -1;
    negatives->used += n;
    point_at(&step->negatives, SHARED, model->contexts, (uint32_t)model->stride, work->spare);
}

#endif
