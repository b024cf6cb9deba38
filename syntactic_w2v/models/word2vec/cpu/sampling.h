/* Negative sampling on a cell's pairs and takers. Compiled once a variant. */
#include "dealing.h"

#define train_work NAMED(train_work)

/* Train the pairs and the takers, interleaved in proportion, and return their loss.
 *
 * Each step is dealt before the last one of its kind trains, which gives its rows time to arrive. */
ENTRY double train_work(const Model *model, Work work, Noise noise, Rates rates, uint64_t random) {
    Walk pairs = start_walk(work.n_pairs, random_next(&random));
    Walk takers = start_walk(work.n_takers, random_next(&random));
    _Alignas(64) Attraction attractions[2];
    _Alignas(64) Repulsion repulsions[2] = {0};
    Attraction *attraction = NULL;
    Repulsion *repulsion = NULL;
    Negatives negatives = {.used = DRAWN, .noise = noise, .random = random};
    Loss loss = no_loss();
    const double fall = (rates.last - rates.first) / (work.n_pairs + work.n_takers + 1);
    float rate = (float)rates.first;

    while ((pairs.left || takers.left) && !stopped(model->stop)) {
        rate = (float)(rates.last - fall * (pairs.left + takers.left + 1));
        const int pairs_are_behind = pairs.left * work.n_takers >= takers.left * work.n_pairs;
        if (pairs.left && pairs_are_behind) {
            Attraction *next = attractions + (attraction == attractions);
            deal_pairs(model, &work, &pairs, next);
            if (attraction) attract(model, attraction, next, rate, &loss);
            attraction = next;
            continue;
        }
        for (int32_t left = model->negative; left > 0; left -= SHARED) {
            Repulsion *next = repulsions + (repulsion == repulsions);
            if (left == model->negative) deal_takers(model, &work, &takers, next);
            else *next = *repulsion; /* The same takers meet further negatives. */
            deal_negatives(model, &work, &negatives, left < SHARED ? left : SHARED, next);
            if (repulsion) repel(model, repulsion, next, rate, &loss);
            repulsion = next;
        }
    }
    if (attraction) attract(model, attraction, attraction, rate, &loss);
    if (repulsion) repel(model, repulsion, repulsion, rate, &loss);
    return total_loss(&loss);
}
