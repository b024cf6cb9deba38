/* Negative sampling on a list of pairs and takers. Compiled once a variant. */
#include "dealing.h"

#define train_work NAMED(train_work)

/* Train the pairs and the takers, interleaved in proportion, and return their loss. Each batch is dealt one step
 * before it trains, which gives its rows time to arrive. */
ENTRY double train_work(const Model *shared, Work work, Noise noise, Rates rates, uint64_t random) {
    const Model copy = *shared, *model = &copy; /* A local, which stores to the batches cannot alias. */
    Walk pairs = start_walk(work.n_pairs, BATCH, random_next(&random));
    Walk takers = start_walk(work.n_takers, model->sharing, random_next(&random));
    int64_t n_steps = pairs.n_batches > takers.n_batches ? pairs.n_batches : takers.n_batches;
    Negatives negatives = {.next = work.negatives ? 0 : DRAWN, .noise = noise, .random = random, .given = work.negatives};
    Batch batches[2] = {{.n_pairs = 0}}, *now = NULL, *next = batches;
    Loss loss = no_loss();
    float rate = 0.0f;
    pairs.credit = takers.credit = n_steps / 2;
    int32_t pair_ids[2 * BATCH], taker_ids[BATCH];
    int n_pairs = take_due(&pairs, n_steps, work.pairs, sizeof(Pair), pair_ids);
    int n_takers = take_due(&takers, n_steps, work.takers, sizeof(int32_t), taker_ids);
    for (int64_t step = 0; step < n_steps && !stopped(model->stop); step++) {
        deal_pairs(model, pair_ids, n_pairs, next);
        deal_takers(model, taker_ids, n_takers, next);
        /* The ids are read a step ahead again, since the lists are too long to stay in the first cache. */
        n_pairs = take_due(&pairs, n_steps, work.pairs, sizeof(Pair), pair_ids);
        n_takers = take_due(&takers, n_steps, work.takers, sizeof(int32_t), taker_ids);
        for (int32_t left = next->n_takers ? model->negative : 0;;) {
            deal_negatives(model, &negatives, left < SHARED ? left : SHARED, next);
            if (now) train_batch(model, now, next, rate, &loss);
            now = next, next = batches + (now == batches), rate = (float)rate_at(rates, step, n_steps);
            if ((left -= SHARED) <= 0) break;
            *next = *now; /* The same takers meet further negatives. */
            deal_pairs(model, pair_ids, 0, next);
        }
    }
    if (now) train_batch(model, now, now, rate, &loss);
    return total_loss(&loss);
}
