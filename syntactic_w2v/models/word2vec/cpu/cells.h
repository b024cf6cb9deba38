/* Sorting pairs and takers into the cells of the schedule, and collecting a cell's work. */
#include "dealing.h"

typedef struct {
    const uint8_t *rows, *columns; /* The group of each word and of each context. */
    const uint8_t *weights;        /* Each word's weight as a taker: 1 or 4. */
    Noise column_noise;
    int32_t blocks;
} Groups;

/* Cell c's pairs are from pair_starts[c] to pair_starts[c + 1], and likewise its takers. */
typedef struct {
    Pair *pairs;
    int32_t *takers, *pair_starts, *taker_starts;
} Bucketed;

/* Where speculative store bypass is disabled, as in many clouds, a load waits for the address of every earlier store,
 * and a plain counting sort is three times slower. So the loops here take a run of items at a time, and read all that
 * decides the run's addresses before they write to any. */
#define RUN 8
#define READ_FIRST __asm__("" ::: "memory")

/* Call function(first, length, ...) on each run of n items. The length is a constant in each call. */
#define FOR_EACH_RUN(n, function, ...)                                            \
    do {                                                                          \
        ptrdiff_t first = 0;                                                      \
        for (; first + RUN <= (n); first += RUN) function(first, RUN, __VA_ARGS__); \
        for (; first < (n); first++) function(first, 1, __VA_ARGS__);             \
    } while (0)

/* Find each pair's cell, and make its word a taker with a chance of one over the word's weight. */
ALWAYS_INLINE void read_run(ptrdiff_t first, const int length, Groups groups, const int32_t *words,
                            const int32_t *contexts, uint64_t *random, uint16_t *cells, int32_t **takers_end) {
    const uint64_t bits = random_next(random);
    uint32_t chosen = 0;
    UNROLLED for (int i = 0; i < length; i++) {
        const int32_t word = words[first + i];
        cells[first + i] = (uint16_t)(groups.rows[word] * groups.blocks + groups.columns[contexts[first + i]]);
        chosen |= (uint32_t)((bits >> 2 * i & (groups.weights[word] - 1u)) == 0) << i;
    }
    READ_FIRST;
    UNROLLED for (int i = 0; i < length; i++) {
        **takers_end = words[first + i];
        *takers_end += chosen >> i & 1;
    }
}

/* Send each taker to a column, by the columns' chances of holding a negative and whatever its own context was. */
static void draw_columns(Groups groups, const int32_t *takers, ptrdiff_t n, uint64_t place, uint16_t *cells) {
    for (ptrdiff_t i = 0; i < n; i++) {
        const int32_t column = alias_at(groups.column_noise.slots, groups.column_noise.n, place + i * RANDOM_STEP);
        cells[i] = (uint16_t)(groups.rows[takers[i]] * groups.blocks + column);
    }
}

ALWAYS_INLINE void count_run(ptrdiff_t first, const int length, const uint16_t *cells, int32_t *counts) {
    ptrdiff_t own[RUN];
    UNROLLED for (int i = 0; i < length; i++) own[i] = cells[first + i];
    READ_FIRST;
    UNROLLED for (int i = 0; i < length; i++) counts[own[i]]++;
}

/* Turn `cursors`, which is zeros, into where each cell begins. Scattering moves each on to where the next one does. */
static void find_starts(const uint16_t *cells, ptrdiff_t n, int32_t n_cells, int32_t *cursors) {
    FOR_EACH_RUN(n, count_run, cells, cursors);
    int32_t total = 0;
    for (int32_t cell = 0; cell < n_cells; cell++) {
        const int32_t count = cursors[cell];
        cursors[cell] = total;
        total += count;
    }
}

ALWAYS_INLINE void claim_places(ptrdiff_t first, const int length, const uint16_t *cells, int32_t *cursors,
                                ptrdiff_t places[RUN]) {
    UNROLLED for (int i = 0; i < length; i++) places[i] = cells[first + i];
    READ_FIRST;
    UNROLLED for (int i = 0; i < length; i++) places[i] = cursors[places[i]]++;
}

ALWAYS_INLINE void scatter_pairs(ptrdiff_t first, const int length, const int32_t *words, const int32_t *contexts,
                                 const uint16_t *cells, Bucketed slice) {
    ptrdiff_t places[RUN];
    claim_places(first, length, cells, slice.pair_starts + 1, places);
    UNROLLED for (int i = 0; i < length; i++) slice.pairs[places[i]] = (Pair){words[first + i], contexts[first + i]};
}

ALWAYS_INLINE void scatter_takers(ptrdiff_t first, const int length, const int32_t *takers, const uint16_t *cells,
                                  Bucketed slice) {
    ptrdiff_t places[RUN];
    claim_places(first, length, cells, slice.taker_starts + 1, places);
    UNROLLED for (int i = 0; i < length; i++) slice.takers[places[i]] = takers[first + i];
}

/* Fill `slice`, whose starts are zeros. `takers` and `cells` are room to work in, for n items each. */
__attribute__((noinline))
static void bucket_pairs(Groups groups, const int32_t *words, const int32_t *contexts, ptrdiff_t n, uint64_t random,
                         int32_t *takers, uint16_t *cells, Bucketed slice) {
    const int32_t n_cells = groups.blocks * groups.blocks;
    /* The slice's memory is cold, and scattered writes would wait for each line of it. */
    for (ptrdiff_t i = 0; i < n; i += 8) __builtin_prefetch(slice.pairs + i, 1);

    int32_t *takers_end = takers;
    FOR_EACH_RUN(n, read_run, groups, words, contexts, &random, cells, &takers_end);
    find_starts(cells, n, n_cells, slice.pair_starts + 1);
    FOR_EACH_RUN(n, scatter_pairs, words, contexts, cells, slice);

    const ptrdiff_t n_takers = takers_end - takers;
    draw_columns(groups, takers, n_takers, random_next(&random), cells);
    find_starts(cells, n_takers, n_cells, slice.taker_starts + 1);
    FOR_EACH_RUN(n_takers, scatter_takers, takers, cells, slice);
}

/* Copy a cell's pairs and takers from all the slices into `work`. */
static void collect_work(const Bucketed *slices, int64_t n_slices, int32_t cell, Work *work) {
    for (const Bucketed *slice = slices; slice < slices + n_slices; slice++) {
        __builtin_prefetch(slice->pairs + slice->pair_starts[cell]);
        __builtin_prefetch(slice->takers + slice->taker_starts[cell]);
    }
    work->n_pairs = 0;
    work->n_takers = 0;
    for (const Bucketed *slice = slices; slice < slices + n_slices; slice++) {
        const int32_t n_pairs = slice->pair_starts[cell + 1] - slice->pair_starts[cell];
        const int32_t n_takers = slice->taker_starts[cell + 1] - slice->taker_starts[cell];
        memcpy(work->pairs + work->n_pairs, slice->pairs + slice->pair_starts[cell], n_pairs * sizeof(Pair));
        memcpy(work->takers + work->n_takers, slice->takers + slice->taker_starts[cell], n_takers * sizeof(int32_t));
        work->n_pairs += n_pairs;
        work->n_takers += n_takers;
    }
}
