/* Dealing pairs, takers and negatives into batches. */
#ifndef SW2V_DEALING_H
#define SW2V_DEALING_H

#include "job.h"

#define DRAWN 80

/* Negatives are drawn many at a time, so that their misses in the alias table overlap. */
typedef struct {
    int32_t contexts[DRAWN], next;
    Noise noise;
    uint64_t random;
    const int32_t *given;
} Negatives;

static inline void deal_negatives(const Model *model, Negatives *negatives, int n, Batch *batch) {
    if (!negatives->given && negatives->next + n > DRAWN) {
        uint64_t random = negatives->random;
        for (int j = 0; j < DRAWN; j++)
            negatives->contexts[j] = alias_draw(negatives->noise.slots, negatives->noise.n, random_next(&random));
        negatives->random = random, negatives->next = 0;
    }
    const int32_t *drawn = (negatives->given ? negatives->given : negatives->contexts) + negatives->next;
    for (int j = 0; j < SHARED; j++)
        batch->negatives[j] = j < n ? model->contexts + drawn[j] * model->stride : model->spare;
    negatives->next += batch->n_negatives = n;
}

/* A walk over a list in runs of four items, in strides of about its length over the golden ratio. It meets each run
 * once, and any few in a row are spread over the whole list. That does the work of a shuffle for almost nothing.
 * Items that do not fill a batch are left for last. */
#define TAKEN 4
typedef struct {
    int64_t length, stride, at, left;
    int64_t width, n_batches, credit; /* A batch has `width` items, a multiple of TAKEN. */
} Walk;

static inline int64_t common_divisor(int64_t a, int64_t b) { return b ? common_divisor(b, a % b) : a; }

static inline Walk start_walk(int64_t n, int64_t width, uint64_t random) {
    int64_t runs = (n - n % width) / TAKEN;
    int64_t stride = (int64_t)(runs * 0.6180339887498949);
    while (runs && common_divisor(runs, stride) != 1) stride++; /* It stops by runs - 1. */
    return (Walk){TAKEN * runs, TAKEN * stride, TAKEN * (int64_t)random_below(random, (uint32_t)runs), n,
                  width, (n + width - 1) / width, 0};
}

/* Copy the items that the next of n_steps takes, if the walk's batches are spread evenly over the steps.
 * Returns how many. */
ALWAYS_INLINE int take_due(Walk *walk, int64_t n_steps, const void *list, size_t size, void *taken) {
    if ((walk->credit += walk->n_batches) < n_steps) return 0;
    int n = (int)(walk->left < walk->width ? walk->left : walk->width);
    walk->credit -= n_steps, walk->left -= n;
    if (n < walk->width) memcpy(taken, (const char *)list + walk->length * size, n * size);
    else for (int i = 0; i < n; i += TAKEN) {
        memcpy((char *)taken + i * size, (const char *)list + walk->at * size, TAKEN * size);
        int64_t beyond = walk->at + (walk->stride - walk->length);
        walk->at = beyond < 0 ? walk->at + walk->stride : beyond;
    }
    return n;
}

/* Point n places at the rows that every `step`th of `ids` names, and the other places at the spare row. */
ALWAYS_INLINE void point_at(const Model *model, float *matrix, const int32_t *ids, int step, int n, float **rows) {
    if (n == BATCH) UNROLLED for (int i = 0; i < BATCH; i++) rows[i] = matrix + ids[step * i] * model->stride;
    else for (int i = 0; i < BATCH; i++) rows[i] = i < n ? matrix + ids[step * i] * model->stride : model->spare;
}

ALWAYS_INLINE void deal_pairs(const Model *model, const int32_t *pairs, int n, Batch *batch) {
    point_at(model, model->words, pairs, 2, batch->n_pairs = n, batch->words);
    point_at(model, model->contexts, pairs + 1, 2, n, batch->contexts);
    for (int i = 0; model->locks && i < n; i++) batch->word_locks[i] = model->locks[pairs[2 * i]];
}

ALWAYS_INLINE void deal_takers(const Model *model, const int32_t *takers, int n, Batch *batch) {
    point_at(model, model->words, takers, 1, batch->n_takers = n, batch->takers);
    for (int i = 0; model->locks && i < n; i++) batch->taker_locks[i] = model->locks[takers[i]];
}
#endif
