/* Sorting a part's pairs into the cells of the schedule. */
#include "job.h"

typedef struct {
    const uint8_t *rows, *columns; /* The group of each word and of each context. */
    Noise column_noise;
    int32_t blocks;
} Groups;

/* Cell c's pairs are from pair_starts[c] to pair_starts[c + 1], and likewise the words that take negatives in it. */
typedef struct {
    Pair *pairs;
    int32_t *takers, *pair_starts, *taker_starts;
} Part;

/* Items whose addresses are all read before any is written. Where speculative store bypass is disabled, as in most
 * clouds, a load waits for the address of every earlier store, and a plain counting sort is three times slower. */
#define RUN 8

/* Replace each cell with the number of times that it came before, and count the cells. */
static inline __attribute__((always_inline)) void rank_run(const uint16_t *cells, int n, int32_t *counts,
                                                           int32_t *ranks) {
    uint16_t cell[RUN];
    _Pragma("GCC unroll 8") for (int j = 0; j < n; j++) cell[j] = cells[j];
    __asm__("" ::: "memory");
    _Pragma("GCC unroll 8") for (int j = 0; j < n; j++) ranks[j] = counts[cell[j]]++;
}

/* Where each of n items goes when they are sorted by cell. `starts` has n_cells + 1 zeros. */
static void sorted_places(const uint16_t *cells, int32_t n, int32_t n_cells, int32_t *starts, int32_t *places) {
    int32_t i = 0;
    for (; i <= n - RUN; i += RUN) rank_run(cells + i, RUN, starts + 1, places + i);
    for (; i < n; i++) rank_run(cells + i, 1, starts + 1, places + i);
    for (int32_t cell = 0; cell < n_cells; cell++) starts[cell + 1] += starts[cell];
    for (i = 0; i < n; i++) places[i] += starts[cells[i]];
}

static inline __attribute__((always_inline)) void scatter_run(const int32_t *words, const int32_t *contexts,
                                                              const int32_t *places, int n, Part part) {
    int32_t place[RUN];
    _Pragma("GCC unroll 8") for (int j = 0; j < n; j++) place[j] = places[j];
    __asm__("" ::: "memory");
    _Pragma("GCC unroll 8") for (int j = 0; j < n; j++) {
        if (contexts) part.pairs[place[j]] = (Pair){words[j], contexts[j]};
        else part.takers[place[j]] = words[j];
    }
}

/* Fill `part`. Each pair's word takes its negatives in a column that is drawn without regard to the pair's context.
 * `scratch` has room for 2 n. */
static void bucket_pairs(Groups groups, const int32_t *words, const int32_t *contexts, int32_t n, uint64_t random,
                         int32_t *scratch, Part part) {
    int32_t *places = scratch, n_cells = groups.blocks * groups.blocks, i;
    uint16_t *own = (uint16_t *)(scratch + n), *drawn = own + n;
    for (i = 0; i < n; i++) {
        int32_t row = groups.rows[words[i]] * groups.blocks;
        own[i] = row + groups.columns[contexts[i]];
        drawn[i] = row + alias_draw(groups.column_noise.slots, groups.column_noise.n, random_next(&random));
    }
    sorted_places(own, n, n_cells, part.pair_starts, places);
    for (i = 0; i <= n - RUN; i += RUN) scatter_run(words + i, contexts + i, places + i, RUN, part);
    for (; i < n; i++) scatter_run(words + i, contexts + i, places + i, 1, part);
    sorted_places(drawn, n, n_cells, part.taker_starts, places);
    for (i = 0; i <= n - RUN; i += RUN) scatter_run(words + i, NULL, places + i, RUN, part);
    for (; i < n; i++) scatter_run(words + i, NULL, places + i, 1, part);
}
