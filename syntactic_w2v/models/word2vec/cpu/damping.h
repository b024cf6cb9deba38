/* The limit on how far a row moves in one step. Compiled once a variant.
 *
 * A step's gradients are all taken at its start. A row that occurs in it many times, as a frequent word does, or a rare
 * one in a burst, would take them all at once and overshoot, where one after another they would soon have saturated.
 * A row's pull is the sum of its |g|. If that is above the limit, all its g are scaled down to that sum, those that
 * attract and those that repel alike, so the optimum stays where it is. The limit is LARGEST_PULL, or the rate if that
 * is higher, so that a lone decision is never damped.
 */

#define sum_lanes NAMED(sum_lanes)
#define row_shares NAMED(row_shares)
#define least NAMED(least)
#define damp NAMED(damp)

INLINE float sum_lanes(vec lanes) {
    vec halves[LANES / 2] = {add_neighbours(lanes, lanes)};
    return finish_sums(halves)[0];
}

INLINE vec least(vec a, vec b) { return choose(a < b, a, b); }

/* Replace the pulls of a matrix's BATCH + n places by the share that each may keep. */
INLINE void row_shares(float *const *paired, float *const *others, const int n, float limit, float pulls[2 * BATCH]) {
    enum { VECTORS = 2 * BATCH / LANES };
    _Alignas(64) int32_t rows[2 * BATCH] = {0};
    for (int i = 0; i < BATCH; i++) rows[i] = (int32_t)((uintptr_t)paired[i] / (4 * LINE_FLOATS));
    for (int i = 0; i < n; i++) rows[BATCH + i] = (int32_t)((uintptr_t)others[i] / (4 * LINE_FLOATS));
    const int width = (BATCH + n + LANES - 1) / LANES;
    vec sums[VECTORS] = {{0}};
    for (int i = 0; i < BATCH + n; i++)
        ACROSS(v) sums[v] += (vec)((((const ivec *)rows)[v] == rows[i]) & (ivec)splat(pulls[i]));
    ACROSS(v) store(pulls + v * LANES, limit / choose(sums[v] > limit, sums[v], splat(limit)));
}

/* Scale each g, laid out as in batch.h, by the smaller share of its two rows. */
ENTRY void damp(const Batch *batch, float limit, float g[SHARED + 1][BATCH]) {
    _Alignas(64) float words[2 * BATCH], contexts[2 * BATCH];
    vec on_negatives[SHARED] = {{0}};
    for (int i = 0; i < BATCH; i += LANES) {
        vec on_pairs = absolute(load(g[SHARED] + i)), on_takers = {0};
        UNROLLED for (int j = 0; j < SHARED; j++) {
            vec size = absolute(load(g[j] + i));
            on_takers += size, on_negatives[j] += size;
        }
        store(words + i, on_pairs), store(contexts + i, on_pairs), store(words + BATCH + i, on_takers);
    }
    UNROLLED for (int j = 0; j < SHARED; j++) contexts[BATCH + j] = sum_lanes(on_negatives[j]);
    row_shares(batch->words, batch->takers, BATCH, limit, words);
    row_shares(batch->contexts, batch->negatives, SHARED, limit, contexts);
    for (int i = 0; i < BATCH; i += LANES) {
        store(g[SHARED] + i, load(g[SHARED] + i) * least(load(words + i), load(contexts + i)));
        UNROLLED for (int j = 0; j < SHARED; j++)
            store(g[j] + i, load(g[j] + i) * least(load(words + BATCH + i), splat(contexts[BATCH + j])));
    }
}
