/* The order in which threads train the P x P cells of a chunk.
 *
 * Round r is the diagonal of cells (i, (i + r) mod P). A cell starts once its row and its column have finished
 * the round before, so every row of either matrix sees the same updates in the same order, whatever the threads.
 * There is no barrier between rounds.
 */
#ifndef SW2V_SCHEDULE_H
#define SW2V_SCHEDULE_H
#include <sched.h>
#include <stdint.h>

#define MAX_BLOCKS 128

/* All zeros at the start of a chunk. */
typedef struct {
    int32_t claimed[MAX_BLOCKS];    /* Rounds that each column has started. */
    int32_t row_rounds[MAX_BLOCKS]; /* Rounds that each row, and each column, has finished. */
    int32_t column_rounds[MAX_BLOCKS];
} Schedule;

/* The current cell of thread `seat` of `seats`; at first, zeros. */
typedef struct {
    int32_t row, column, round;
    int32_t seat, seats;
} Cell;

static inline int stopped(const int32_t *stop) { return __atomic_load_n(stop, __ATOMIC_RELAXED); }

/* Claim a cell that is ready. Returns 0 when all are claimed, or when `stop` is set.
 *
 * A thread follows one column for as long as it can, and then the next in its own band of columns, so that their
 * rows stay in its core's cache. It looks in other bands only when its own has nothing ready. */
static inline int schedule_claim(Schedule *schedule, int32_t blocks, const int32_t *stop, Cell *cell) {
    int32_t first = cell->seat * blocks / cell->seats, width = (cell->seat + 1) * blocks / cell->seats - first;
    int32_t from = cell->column >= first && cell->column < first + width ? cell->column - first : 0;
    for (int unclaimed = 1; unclaimed && !stopped(stop); sched_yield()) {
        unclaimed = 0;
        for (int32_t i = 0; i < blocks; i++) {
            int32_t column = i < width ? first + (from + i) % width : (first + i) % blocks;
            int32_t round = __atomic_load_n(&schedule->claimed[column], __ATOMIC_RELAXED);
            if (round == blocks) continue;
            int32_t row = (column + blocks - round) % blocks;
            unclaimed = 1;
            if (__atomic_load_n(&schedule->row_rounds[row], __ATOMIC_ACQUIRE) == round &&
                __atomic_load_n(&schedule->column_rounds[column], __ATOMIC_ACQUIRE) == round &&
                __sync_bool_compare_and_swap(&schedule->claimed[column], round, round + 1)) {
                cell->row = row, cell->column = column, cell->round = round;
                return 1;
            }
        }
    }
    return 0;
}

static inline void schedule_finish(Schedule *schedule, const Cell *cell) {
    __atomic_store_n(&schedule->row_rounds[cell->row], cell->round + 1, __ATOMIC_RELEASE);
    __atomic_store_n(&schedule->column_rounds[cell->column], cell->round + 1, __ATOMIC_RELEASE);
}

#endif
