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
} Negatives;

static inline void deal_negatives(const Model *model, Negatives *negatives, int n, Batch *batch) {
    if (negatives->next + n > DRAWN) {
        uint64_t random = negatives->random;
        for (int j = 0; j < DRAWN; j++)
            negatives->contexts[j] = alias_draw(negatives->noise.slots, negatives->noise.n, random_next(&random));
        negatives->random = random, negatives->next = 0;
    }
    const int32_t *drawn = negatives->contexts + negatives->next;
    for (int j = 0; j < SHARED; j++)
        batch->negatives[j] = j < n ? model->contexts + drawn[j] * model->stride : model->spare;
    negatives->next += batch->n_negatives = n;
}

/* A walk over n items, in strides of about n over the golden ratio. It meets each once, and any sixteen in a row
 * are spread over the whole list. That does the work of a shuffle, for one addition an item. */
typedef struct {
    int64_t n, stride, at, left;
    int64_t n_batches, credit;
} Walk;

static inline int64_t common_divisor(int64_t a, int64_t b) { return b ? common_divisor(b, a % b) : a; }

static inline Walk start_walk(int64_t n, uint64_t random) {
    int64_t stride = (int64_t)(n * 0.6180339887498949);
    while (n > 1 && common_divisor(n, stride) != 1) stride++; /* It stops by n - 1. */
    return (Walk){n, stride, random_below(random, (uint32_t)n), n, (n + BATCH - 1) / BATCH, 0};
}

static inline int64_t walk_on(Walk *walk) {
    int64_t at = walk->at, beyond = at + (walk->stride - walk->n);
    walk->at = beyond < 0 ? at + walk->stride : beyond;
    return at;
}

/* How many items the next of n_steps takes, if the walk's batches are spread evenly over the steps. */
static inline int items_due(Walk *walk, int64_t n_steps) {
    if ((walk->credit += walk->n_batches) < n_steps) return 0;
    int n = walk->left < BATCH ? (int)walk->left : BATCH;
    walk->credit -= n_steps, walk->left -= n;
    return n;
}

static inline void deal_pairs(const Model *model, const Pair *pairs, Walk *walk, int n, Batch *batch) {
    for (int i = 0; i < n; i++) {
        Pair pair = pairs[walk_on(walk)];
        batch->words[i] = model->words + pair.word * model->stride;
        batch->contexts[i] = model->contexts + pair.context * model->stride;
        if (model->locks) batch->word_locks[i] = model->locks[pair.word];
    }
    for (int i = n; i < BATCH; i++) batch->words[i] = batch->contexts[i] = model->spare;
    batch->n_pairs = n;
}

static inline void deal_takers(const Model *model, const int32_t *takers, Walk *walk, int n, Batch *batch) {
    for (int i = 0; i < n; i++) {
        int32_t word = takers[walk_on(walk)];
        batch->takers[i] = model->words + word * model->stride;
        if (model->locks) batch->taker_locks[i] = model->locks[word];
    }
    for (int i = n; i < BATCH; i++) batch->takers[i] = model->spare;
    batch->n_takers = n;
}
#endif
