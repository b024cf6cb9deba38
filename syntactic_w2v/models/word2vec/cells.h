/* Sorting pairs into the cells of the schedule, and collecting a cell's work. */
#include <string.h>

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

/* Where a pair and its word go: a cell, and how many came before it there. */
typedef struct {
    uint16_t *own, *drawn;
    int32_t *own_ranks, *drawn_ranks;
} Places;

/* Pairs whose addresses are all read before any is written. Where speculative store bypass is disabled, as in many
 * clouds, a load waits for the address of every earlier store, and a plain counting sort is three times slower. */
#define RUN 8
#define IN_RUN(j) UNROLLED for (int j = 0; j < n; j++)

/* The run's words take their negatives in one column, drawn by noise mass and without regard to their contexts. */
ALWAYS_INLINE void rank_run(Groups groups, const int32_t *words, const int32_t *contexts, ptrdiff_t i, int n,
                            uint64_t bits, Part part, Places places) {
    int32_t row[RUN], own[RUN], column = alias_draw(groups.column_noise.slots, groups.column_noise.n, bits);
    IN_RUN(j) row[j] = groups.rows[words[i + j]] * groups.blocks, own[j] = row[j] + groups.columns[contexts[i + j]];
    __asm__("" ::: "memory");
    IN_RUN(j) {
        places.own[i + j] = own[j], places.own_ranks[i + j] = part.pair_starts[own[j] + 1]++;
        places.drawn[i + j] = row[j] + column, places.drawn_ranks[i + j] = part.taker_starts[row[j] + column + 1]++;
    }
}

ALWAYS_INLINE void scatter_pairs(const int32_t *words, const int32_t *contexts, ptrdiff_t i, int n, Part part,
                                 Places places) {
    int32_t to[RUN];
    IN_RUN(j) to[j] = part.pair_starts[places.own[i + j]] + places.own_ranks[i + j];
    __asm__("" ::: "memory");
    IN_RUN(j) part.pairs[to[j]] = (Pair){words[i + j], contexts[i + j]};
}

ALWAYS_INLINE void scatter_takers(const int32_t *words, ptrdiff_t i, int n, Part part, Places places) {
    int32_t to[RUN];
    IN_RUN(j) to[j] = part.taker_starts[places.drawn[i + j]] + places.drawn_ranks[i + j];
    __asm__("" ::: "memory");
    IN_RUN(j) part.takers[to[j]] = words[i + j];
}

/* Fill `part`, whose starts are zeros. `scratch` has room for 3 n. */
static void bucket_pairs(Groups groups, const int32_t *words, const int32_t *contexts, ptrdiff_t n, uint64_t random,
                         int32_t *scratch, Part part) {
    Places places = {(uint16_t *)scratch, (uint16_t *)scratch + n, scratch + n, scratch + 2 * n};
    ptrdiff_t whole = n - n % RUN, i;
    for (i = 0; i < whole; i += RUN) {
        __builtin_prefetch(part.pairs + i, 1);
        rank_run(groups, words, contexts, i, RUN, random_next(&random), part, places);
    }
    for (; i < n; i++) rank_run(groups, words, contexts, i, 1, random_next(&random), part, places);
    for (i = 0; i < groups.blocks * groups.blocks; i++)
        part.pair_starts[i + 1] += part.pair_starts[i], part.taker_starts[i + 1] += part.taker_starts[i];
    for (i = 0; i < whole; i += RUN) {
        __builtin_prefetch(part.takers + i, 1);
        scatter_pairs(words, contexts, i, RUN, part, places);
    }
    for (; i < n; i++) scatter_pairs(words, contexts, i, 1, part, places);
    for (i = 0; i < whole; i += RUN) scatter_takers(words, i, RUN, part, places);
    for (; i < n; i++) scatter_takers(words, i, 1, part, places);
}

/* Copy a cell's pairs and takers from all the parts into `work`. */
static void collect_work(const Part *parts, int64_t n_parts, int32_t cell, Work *work) {
    for (const Part *part = parts; part < parts + n_parts; part++) {
        __builtin_prefetch(part->pairs + part->pair_starts[cell]);
        __builtin_prefetch(part->takers + part->taker_starts[cell]);
    }
    work->n_pairs = work->n_takers = 0;
    for (const Part *part = parts; part < parts + n_parts; part++) {
        const int32_t *pairs = part->pair_starts + cell, *takers = part->taker_starts + cell;
        memcpy(work->pairs + work->n_pairs, part->pairs + pairs[0], (pairs[1] - pairs[0]) * sizeof(Pair));
        memcpy(work->takers + work->n_takers, part->takers + takers[0], (takers[1] - takers[0]) * sizeof(int32_t));
        work->n_pairs += pairs[1] - pairs[0], work->n_takers += takers[1] - takers[0];
    }
}
