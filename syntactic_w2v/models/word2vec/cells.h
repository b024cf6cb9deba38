/* Sorting pairs into the cells of the schedule, and collecting a cell's work. */
#include <string.h>

#include "job.h"

typedef struct {
    const uint8_t *rows, *columns; /* The group of each word and of each context. */
    const double *noise_before;    /* The noise mass of the columns before each, and a last 1. */
    int32_t blocks;
} Groups;

/* Pairs sorted by cell: cell c's are from starts[c] to starts[c + 1]. */
typedef struct {
    Pair *pairs;
    int32_t *starts;
} Part;

/* Items whose addresses are all read before any is written. Where speculative store bypass is disabled, as in many
 * clouds, a load waits for the address of every earlier store, and a plain counting sort is three times slower. */
#define RUN 8
#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* Note each pair's cell, and how many pairs came before it there. */
ALWAYS_INLINE void rank_run(Groups groups, const int32_t *words, const int32_t *contexts, int n, int32_t *counts,
                            int32_t *cells, int32_t *ranks) {
    int32_t cell[RUN];
    UNROLLED for (int j = 0; j < n; j++) cell[j] = groups.rows[words[j]] * groups.blocks + groups.columns[contexts[j]];
    __asm__("" ::: "memory");
    UNROLLED for (int j = 0; j < n; j++) cells[j] = cell[j], ranks[j] = counts[cell[j]]++;
}

ALWAYS_INLINE void scatter_run(const int32_t *words, const int32_t *contexts, const int32_t *cells,
                               const int32_t *ranks, int n, Part part) {
    int32_t place[RUN];
    UNROLLED for (int j = 0; j < n; j++) place[j] = part.starts[cells[j]] + ranks[j];
    __asm__("" ::: "memory");
    UNROLLED for (int j = 0; j < n; j++) part.pairs[place[j]] = (Pair){words[j], contexts[j]};
}

/* Fill `part`, whose starts are zeros. `scratch` has room for 2 n. */
static void bucket_pairs(Groups groups, const int32_t *words, const int32_t *contexts, int32_t n, int32_t *scratch,
                         Part part) {
    int32_t *cells = scratch, *ranks = scratch + n, i;
    for (i = 0; i <= n - RUN; i += RUN) {
        __builtin_prefetch(part.pairs + i, 1);
        rank_run(groups, words + i, contexts + i, RUN, part.starts + 1, cells + i, ranks + i);
    }
    for (; i < n; i++) rank_run(groups, words + i, contexts + i, 1, part.starts + 1, cells + i, ranks + i);
    for (i = 0; i < groups.blocks * groups.blocks; i++) part.starts[i + 1] += part.starts[i];
    for (i = 0; i <= n - RUN; i += RUN) scatter_run(words + i, contexts + i, cells + i, ranks + i, RUN, part);
    for (; i < n; i++) scatter_run(words + i, contexts + i, cells + i, ranks + i, 1, part);
}

/* A part's pairs in one row of the grid, and the arc of them whose words take their negatives in one cell.
 *
 * The pairs lie on a circle, which is turned at random and cut into arcs in proportion to the columns' noise. So
 * each word goes to a column by its noise mass, whatever its own pair's context is, without a draw for each. */
typedef struct {
    const Pair *circle;
    int32_t n, first, length;
} Arc;

static inline Arc takers_of(Groups groups, Part part, const Cell *cell, uint64_t turn) {
    const int32_t *starts = part.starts + cell->row * groups.blocks;
    int32_t n = starts[groups.blocks] - starts[0];
    double rounding = (turn & 0xFFFFF) / 1048576.0; /* Up or down, without bias. */
    int64_t first = (int64_t)(groups.noise_before[cell->column] * n + rounding);
    int64_t end = (int64_t)(groups.noise_before[cell->column + 1] * n + rounding);
    return (Arc){part.pairs + starts[0], n, n ? (int32_t)((first + random_below(turn, n)) % n) : 0, (int32_t)(end - first)};
}

/* Copy a cell's pairs and takers from all the parts into `work`. `seed` is the same for all the cells of a row. */
static void collect_work(Groups groups, const Part *parts, int64_t n_parts, const Cell *cell, uint64_t seed,
                         Work *work) {
    int32_t index = cell->row * groups.blocks + cell->column;
    uint64_t random = seed;
    for (const Part *part = parts; part < parts + n_parts; part++) {
        Arc arc = takers_of(groups, *part, cell, random_next(&random));
        __builtin_prefetch(arc.circle + arc.first);
        __builtin_prefetch(part->pairs + part->starts[index]);
    }
    work->n_pairs = work->n_takers = 0, random = seed;
    for (const Part *part = parts; part < parts + n_parts; part++) {
        int32_t n_pairs = part->starts[index + 1] - part->starts[index], *takers = work->takers + work->n_takers;
        memcpy(work->pairs + work->n_pairs, part->pairs + part->starts[index], n_pairs * sizeof(Pair));
        Arc arc = takers_of(groups, *part, cell, random_next(&random));
        ptrdiff_t before_the_seam = arc.length < arc.n - arc.first ? arc.length : arc.n - arc.first;
        for (ptrdiff_t i = 0; i < before_the_seam; i++) takers[i] = arc.circle[arc.first + i].word;
        for (ptrdiff_t i = before_the_seam; i < arc.length; i++) takers[i] = arc.circle[i - before_the_seam].word;
        work->n_pairs += n_pairs, work->n_takers += arc.length;
    }
}
