/* Sorting pairs into the cells of the schedule, and collecting a cell's work. */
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
} Bucketed;

/* Items whose addresses are all read before any is written. Where speculative store bypass is disabled, as in many
 * clouds, a load waits for the address of every earlier store, and a plain counting sort is three times slower. */
#define RUN 4
#define IN_RUN(j) UNROLLED for (int j = 0; j < n; j++)
#define READ_FIRST __asm__("" ::: "memory")

ALWAYS_INLINE void count_run(const uint16_t *cells, int n, int32_t *counts) {
    ptrdiff_t cell[RUN];
    IN_RUN(j) cell[j] = cells[j];
    READ_FIRST;
    IN_RUN(j) counts[cell[j]]++;
}

/* Put in `starts[1:]`, which is zeros, where each cell begins. Scattering moves each on to where the next does. */
static void find_starts(const uint16_t *cells, ptrdiff_t n, int32_t n_cells, int32_t *starts) {
    ptrdiff_t i = 0;
    for (; i <= n - RUN; i += RUN) count_run(cells + i, RUN, starts + 1);
    for (; i < n; i++) count_run(cells + i, 1, starts + 1);
    for (int32_t cell = 1, total = 0; cell <= n_cells; cell++)
        total += starts[cell], starts[cell] = total - starts[cell];
}

/* Scatter pairs, or only their words if there are no `contexts`. */
ALWAYS_INLINE void scatter_run(const int32_t *words, const int32_t *contexts, const uint16_t *cells, ptrdiff_t i, int n,
                               int32_t *cursors, int32_t *into) {
    ptrdiff_t at[RUN];
    IN_RUN(j) at[j] = cells[i + j];
    READ_FIRST;
    IN_RUN(j) at[j] = cursors[at[j]]++;
    IN_RUN(j) {
        if (contexts) ((Pair *)into)[at[j]] = (Pair){words[i + j], contexts[i + j]};
        else into[at[j]] = words[i + j];
    }
}

/* Fill `slice`, whose starts are zeros. `scratch` has room for n.
 *
 * The words of every eight pairs take their negatives in one column, drawn without regard to their contexts. */
__attribute__((noinline, nonnull))
static void bucket_pairs(Groups groups, const int32_t *words, const int32_t *contexts, ptrdiff_t n, uint64_t random,
                         int32_t *scratch, Bucketed slice) {
    uint16_t *own = (uint16_t *)scratch, *drawn = own + n;
    ptrdiff_t i;
    for (i = 0; i < n; i += 8) {
        int32_t column = alias_draw(groups.column_noise.slots, groups.column_noise.n, random_next(&random));
        __builtin_prefetch(slice.pairs + i, 1);
        for (ptrdiff_t j = i, end = i + 8 < n ? i + 8 : n; j < end; j++) {
            int32_t row = groups.rows[words[j]] * groups.blocks;
            own[j] = row + groups.columns[contexts[j]], drawn[j] = row + column;
        }
    }
    find_starts(own, n, groups.blocks * groups.blocks, slice.pair_starts);
    find_starts(drawn, n, groups.blocks * groups.blocks, slice.taker_starts);
    for (i = 0; i <= n - RUN; i += RUN) {
        __builtin_prefetch(slice.takers + i, 1);
        scatter_run(words, contexts, own, i, RUN, slice.pair_starts + 1, (int32_t *)slice.pairs);
    }
    for (; i < n; i++) scatter_run(words, contexts, own, i, 1, slice.pair_starts + 1, (int32_t *)slice.pairs);
    for (i = 0; i <= n - RUN; i += RUN) scatter_run(words, NULL, drawn, i, RUN, slice.taker_starts + 1, slice.takers);
    for (; i < n; i++) scatter_run(words, NULL, drawn, i, 1, slice.taker_starts + 1, slice.takers);
}

/* Copy a cell's pairs and takers from all the slices into `work`. */
static void collect_work(const Bucketed *slices, int64_t n_slices, int32_t cell, Work *work) {
    for (const Bucketed *slice = slices; slice < slices + n_slices; slice++) {
        __builtin_prefetch(slice->pairs + slice->pair_starts[cell]);
        __builtin_prefetch(slice->takers + slice->taker_starts[cell]);
    }
    work->n_pairs = work->n_takers = 0;
    for (const Bucketed *slice = slices; slice < slices + n_slices; slice++) {
        const int32_t *pairs = slice->pair_starts + cell, *takers = slice->taker_starts + cell;
        memcpy(work->pairs + work->n_pairs, slice->pairs + pairs[0], (pairs[1] - pairs[0]) * sizeof(Pair));
        memcpy(work->takers + work->n_takers, slice->takers + takers[0], (takers[1] - takers[0]) * sizeof(int32_t));
        work->n_pairs += pairs[1] - pairs[0], work->n_takers += takers[1] - takers[0];
    }
}
