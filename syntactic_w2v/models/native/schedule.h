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
    int32_t tickets;
    int32_t row_rounds[MAX_BLOCKS];
    int32_t column_rounds[MAX_BLOCKS];
} Schedule;

typedef struct {
    int32_t row, column, round;
} Cell;

static inline int stopped(const int32_t *stop) { return __atomic_load_n(stop, __ATOMIC_RELAXED); }

/* Claim the next cell and wait for its turn. Returns 0 when there is none, or when `stop` is set. */
static inline int schedule_claim(Schedule *schedule, int32_t blocks, const int32_t *stop, Cell *cell) {
    int32_t ticket = __atomic_fetch_add(&schedule->tickets, 1, __ATOMIC_RELAXED);
    if (ticket >= blocks * blocks) return 0;
    cell->round = ticket / blocks;
    cell->row = ticket % blocks;
    cell->column = (cell->row + cell->round) % blocks;
    while (!stopped(stop)) {
        if (__atomic_load_n(&schedule->row_rounds[cell->row], __ATOMIC_ACQUIRE) == cell->round &&
            __atomic_load_n(&schedule->column_rounds[cell->column], __ATOMIC_ACQUIRE) == cell->round)
            return 1;
        sched_yield();
    }
    return 0;
}

static inline void schedule_finish(Schedule *schedule, const Cell *cell) {
    __atomic_store_n(&schedule->row_rounds[cell->row], cell->round + 1, __ATOMIC_RELEASE);
    __atomic_store_n(&schedule->column_rounds[cell->column], cell->round + 1, __ATOMIC_RELEASE);
}

#endif
