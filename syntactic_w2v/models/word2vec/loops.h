/* The two training loops: a cell of the reproducible schedule, and lock-free examples. Compiled once a variant. */
#include "updates.h"

#define DRAWN 80

#define Negatives NAMED(Negatives)
#define draw_negatives NAMED(draw_negatives)
#define repel_noise NAMED(repel_noise)
#define Step NAMED(Step)
#define plan_step NAMED(plan_step)
#define combine_words NAMED(combine_words)
#define spread_change NAMED(spread_change)

/* Negatives that are drawn many at a time, so that their misses in the alias table overlap. */
typedef struct {
    float *rows[DRAWN];
    int next;
    Noise noise;
    uint64_t random;
} Negatives;

INLINE void draw_negatives(const Model *model, Negatives *negatives, int kept) {
    for (int j = 0; j < kept; j++) negatives->rows[j] = negatives->rows[negatives->next + j];
    uint64_t random = negatives->random;
    for (int j = kept; j < DRAWN; j++) {
        int32_t context = alias_draw(negatives->noise.slots, negatives->noise.n, random_next(&random));
        negatives->rows[j] = model->contexts + context * model->stride;
    }
    negatives->random = random;
    negatives->next = 0;
}

/* Train a batch against its negatives, and start to fetch those that come next. */
INLINE void repel_noise(const Model *model, Negatives *negatives, float *const *inputs, const float *locks, int n,
                        float rate, Loss *loss, float *const *upcoming) {
    for (int left = model->negative; left > 0; left -= SHARED) {
        int k = left < SHARED ? left : SHARED;
        if (DRAWN - negatives->next < 2 * SHARED) draw_negatives(model, negatives, DRAWN - negatives->next);
        float **rows = negatives->rows + negatives->next;
        negatives->next += k;
        repel(model, inputs, rows, k, locks, n, rate, loss, upcoming);
    }
}

/* One batch of a cell. Its rows are the pairs' words, their contexts, and the words that take negatives. */
typedef struct {
    float *rows[3 * BATCH];
    float locks[2 * BATCH];
    int n_pairs, n_takers;
} Step;

INLINE void plan_step(const Model *model, const Pair *pairs, int n_pairs, const int32_t *takers, int n_takers,
                      Step *step) {
    step->n_pairs = n_pairs;
    step->n_takers = n_takers;
    /* Spare places repeat a row of this cell where there is one. Their results are never used. */
    for (int i = 0; i < BATCH; i++) {
        Pair pair = n_pairs ? pairs[i < n_pairs ? i : 0] : (Pair){0, 0};
        int32_t taker = n_takers ? takers[i < n_takers ? i : 0] : 0;
        step->rows[i] = model->words + pair.word * model->stride;
        step->rows[BATCH + i] = model->contexts + pair.context * model->stride;
        step->rows[2 * BATCH + i] = model->words + taker * model->stride;
        if (model->locks) step->locks[i] = model->locks[pair.word], step->locks[BATCH + i] = model->locks[taker];
    }
}

/* Train a cell's pairs, interleaved in proportion with the words that take their negatives in it. */
ENTRY double NAMED(train_cell)(const Model *shared, const Pair *pairs, int64_t n_pairs, const int32_t *takers,
                               int64_t n_takers, Noise noise, Rates rates, uint64_t random) {
    const Model copy = *shared, *model = &copy; /* A local, which stores to the rows cannot alias. */
    int64_t n_steps = ((n_pairs > n_takers ? n_pairs : n_takers) + BATCH - 1) / BATCH;
    if (!n_steps) return 0.0;
    Loss loss = no_loss();
    Step steps[2];
    Negatives negatives = {.next = DRAWN, .noise = noise, .random = random};
    int64_t pair = 0, taker = 0;
    for (int64_t planned = 0; planned <= n_steps && !stopped(model->stop); planned++) {
        Step *next = &steps[planned & 1], *now = &steps[~planned & 1];
        int64_t through = planned < n_steps ? planned + 1 : n_steps;
        int64_t pair_end = n_pairs * through / n_steps, taker_end = n_takers * through / n_steps;
        plan_step(model, pairs + pair, (int)(pair_end - pair), takers + taker, (int)(taker_end - taker), next);
        pair = pair_end, taker = taker_end;
        __builtin_prefetch(pairs + pair + 2 * BATCH);
        __builtin_prefetch(pairs + pair + 2 * BATCH + BATCH / 2);
        __builtin_prefetch(takers + taker + 2 * BATCH);
        if (!planned) continue;
        float rate = (float)(rates.first + (rates.last - rates.first) * (planned - 1) / n_steps);
        attract(model, now->rows, now->rows + BATCH, model->locks ? now->locks : NULL, now->n_pairs, rate, &loss);
        if (now->n_takers)
            repel_noise(model, &negatives, now->rows + 2 * BATCH, model->locks ? now->locks + BATCH : NULL,
                        now->n_takers, rate, &loss, next->rows);
    }
    return total_loss(&loss);
}

/* Put the scaled sum of n words in `hidden`, and again in the row after it. */
INLINE void combine_words(const Model *model, const int32_t *words, int32_t n, float scale, float *hidden) {
    EACH_VECTOR(c, model) {
        vec sum = splat(0.0f);
        for (int32_t i = 0; i < n; i++) sum += load(model->words + words[i] * model->stride + c);
        store(hidden + c, sum * scale);
        store(hidden + model->stride + c, sum * scale);
    }
}

/* Add to each of n words the scaled change in `hidden` since combine_words. */
INLINE void spread_change(const Model *model, const int32_t *words, int32_t n, float scale, float *hidden) {
    EACH_VECTOR(c, model) store(hidden + c, load(hidden + c) - load(hidden + model->stride + c));
    for (int32_t i = 0; i < n; i++) {
        float *row = model->words + words[i] * model->stride;
        vec factor = splat(model->locks ? scale * model->locks[words[i]] : scale);
        EACH_VECTOR(c, model) store(row + c, load(row + c) + factor * load(hidden + c));
    }
}

/* Train examples with CBOW or hierarchical softmax, without regard to other threads. `scratch` has 2 * BATCH rows.
 *
 * A batch takes one example from each sixteenth of the list. Those that share negatives are thus unrelated, while
 * each example's words are still in the cache from its neighbour in the batch before. */
ENTRY double NAMED(train_examples)(const Model *shared, Examples examples, Tree tree, Noise noise, Rates rates,
                                   uint64_t random, float *scratch) {
    const Model copy = *shared, *model = &copy;
    const int32_t *offsets = examples.offsets;
    ptrdiff_t n_steps = (examples.n + BATCH - 1) / BATCH;
    Loss loss = no_loss();
    Negatives negatives = {.next = DRAWN, .noise = noise, .random = random};
    for (ptrdiff_t step = 0; step < n_steps && !stopped(model->stop); step++) {
        float rate = (float)(rates.first + (rates.last - rates.first) * step / n_steps);
        int n = (int)((examples.n - step + n_steps - 1) / n_steps);
        float *inputs[BATCH], *targets[BATCH], *upcoming[3 * BATCH], locks[BATCH];
        for (int i = 0; i < BATCH; i++) {
            ptrdiff_t at = step + (i < n ? i : 0) * n_steps, next = at + 1 < examples.n ? at + 1 : at;
            int32_t first = offsets ? offsets[next] : (int32_t)next, last = offsets ? offsets[next + 1] - 1 : first;
            inputs[i] = offsets ? scratch + 2 * i * model->stride : model->words + examples.words[at] * model->stride;
            locks[i] = model->locks && !offsets ? model->locks[examples.words[at]] : 1.0f;
            if (offsets && i < n) {
                int32_t count = offsets[at + 1] - offsets[at];
                combine_words(model, examples.words + offsets[at], count, examples.mean ? 1.0f / count : 1.0f, inputs[i]);
            }
            if (!model->negative) continue;
            targets[i] = model->contexts + examples.contexts[at] * model->stride;
            upcoming[i] = model->words + examples.words[last] * model->stride;
            upcoming[BATCH + i] = model->words + examples.words[first] * model->stride;
            upcoming[2 * BATCH + i] = model->contexts + examples.contexts[next] * model->stride;
        }
        for (int i = 0; model->nodes && i < n; i++) {
            const int64_t *path = tree.starts + examples.contexts[step + i * n_steps];
            descend(model, inputs[i], locks[i], tree.steps + path[0], (int)(path[1] - path[0]), rate, &loss);
        }
        if (model->negative) {
            const float *input_locks = model->locks ? locks : NULL;
            attract(model, inputs, targets, input_locks, n, rate, &loss);
            repel_noise(model, &negatives, inputs, input_locks, n, rate, &loss, upcoming);
        }
        /* As in gensim, each word of a mean takes the whole change, and each word of a sum takes its share. */
        for (int i = 0; offsets && i < n; i++) {
            const int32_t *bag = offsets + step + i * n_steps;
            int32_t count = bag[1] - bag[0];
            spread_change(model, examples.words + bag[0], count, examples.mean ? 1.0f : 1.0f / count, inputs[i]);
        }
    }
    return total_loss(&loss);
}
