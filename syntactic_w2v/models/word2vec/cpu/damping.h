/* The limit on how far a row moves in one step, and the user's locks. Compiled once a variant.
 *
 * A step's gradients are all taken at its start. A row that occurs in it many times, as a frequent word does, or a rare
 * one in a burst, would take them all at once and overshoot, where one after another they would soon have saturated.
 * A row's pull is the sum of its |g|, and its share is min(1, pull_limit / pull). Each g is multiplied by the smaller share
 * of its two rows. As the rate falls, so do the pulls, and training ends undamped.
 */

#define could_overshoot NAMED(could_overshoot)
#define least NAMED(least)
#define find_shares NAMED(find_shares)
#define damp_attraction NAMED(damp_attraction)
#define damp_repulsion NAMED(damp_repulsion)
#define with_locks NAMED(with_locks)

/* Whether the limit would be passed if all of a step's pulls were on one row. */
INLINE int could_overshoot(vec pulls, float rate) { return lane_total(pulls) > pull_limit(rate); }

INLINE vec least(vec a, vec b) { return choose(a < b, a, b); }

/* The share of the row in each of a side's first n places, from the pull at each place. */
INLINE void find_shares(const Side *side, const int n, const float *pulls, float rate, float *shares) {
    const vec limit = splat(pull_limit(rate));
    UNROLLED for (int first = 0; first < n; first += LANES) {
        const ivec ids = *(const ivec *)(side->ids + first);
        vec total = {0};
        UNROLLED for (int i = 0; i < n; i++) total += choose(ids == side->ids[i], splat(pulls[i]), (vec){0});
        store(shares + first, limit / choose(total > limit, total, limit));
    }
}

ENTRY void damp_attraction(const Attraction *step, float rate, float g[STEP]) {
    _Alignas(64) float of_words[STEP], of_contexts[STEP];
    find_shares(&step->words, STEP, g, rate, of_words);
    find_shares(&step->contexts, STEP, g, rate, of_contexts);
    for (int i = 0; i < STEP; i += LANES) store(g + i, load(g + i) * least(load(of_words + i), load(of_contexts + i)));
}

/* g[j * STEP + i], which is never positive, is for negative j and taker i. */
ENTRY void damp_repulsion(const Repulsion *step, float rate, float g[SHARED * STEP]) {
    _Alignas(64) float on_takers[STEP], on_negatives[SHARED], of_takers[STEP], of_negatives[STEP];
    vec by_negative[SHARED] = {{0}};
    for (int i = 0; i < STEP; i += LANES) {
        vec by_taker = {0};
        UNROLLED for (int j = 0; j < SHARED; j++) {
            by_taker -= load(g + j * STEP + i);
            by_negative[j] -= load(g + j * STEP + i);
        }
        store(on_takers + i, by_taker);
    }
    UNROLLED for (int j = 0; j < SHARED; j++) on_negatives[j] = lane_total(by_negative[j]);

    find_shares(&step->takers, STEP, on_takers, rate, of_takers);
    find_shares(&step->negatives, SHARED, on_negatives, rate, of_negatives);
    for (int i = 0; i < STEP; i += LANES)
        UNROLLED for (int j = 0; j < SHARED; j++)
            store(g + j * STEP + i, load(g + j * STEP + i) * least(load(of_takers + i), splat(of_negatives[j])));
}

/* The words' own g, from `n_lines` lines of STEP: `g` itself if nothing is locked, and otherwise `locked`. */
INLINE const float *with_locks(const Model *model, const Side *words, int n_lines, const float *g, float *locked) {
    if (!model->locks) return g;
    for (int i = 0; i < STEP; i++) {
        const float lock = words->ids[i] < 0 ? 0.0f : model->locks[words->ids[i]];
        for (int line = 0; line < n_lines; line++) locked[line * STEP + i] = lock * g[line * STEP + i];
    }
    return locked;
}
