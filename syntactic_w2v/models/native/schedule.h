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
    int32_t claimed[MAX_BLOCKS];    /* Rounds that each row has started. */
    int32_t row_rounds[MAX_BLOCKS]; /* Rounds that each row, and each column, has finished. */
    int32_t column_rounds[MAX_BLOCKS];
} Schedule;

/* A thread's current cell. Thread `seat` of `seats` favours one band of rows, which so stays in its core's cache. */
typedef struct {
    int32_t row, column, round;
    int32_t seat, seats;
} Cell;

static inline int stopped(const int32_t *stop) { return __atomic_load_n(stop, __ATOMIC_RELAXED); }

/* Claim the earliest cell that is ready, in this thread's band if there is one. Returns 0 when all are claimed,
 * or when `stop` is set. */
static inline int schedule_claim(Schedule *schedule, int32_t blocks, const int32_t *stop, Cell *cell) {
    while (!stopped(stop)) {
        int32_t best = INT32_MAX, unclaimed = 0;
        for (int32_t row = 0; row < blocks; row++) {
            int32_t round = __atomic_load_n(&schedule->claimed[row], __ATOMIC_RELAXED);
            int32_t column = (row + round) % blocks;
            int32_t rank = round + (row * cell->seats / blocks == cell->seat ? 0 : blocks);
            unclaimed += blocks - round;
            if (round < blocks && rank < best &&
                __atomic_load_n(&schedule->row_rounds[row], __ATOMIC_ACQUIRE) == round &&
                __atomic_load_n(&schedule->column_rounds[column], __ATOMIC_ACQUIRE) == round)
                best = rank, cell->row = row, cell->column = column, cell->round = round;
        }
        if (!unclaimed) break;
        if (best == INT32_MAX) sched_yield();
        else if (__sync_bool_compare_and_swap(&schedule->claimed[cell->row], cell->round, cell->round + 1)) return 1;
    }
    return 0;
}

static inline void schedule_finish(Schedule *schedule, const Cell *cell) {
    __atomic_store_n(&schedule->row_rounds[cell->row], cell->round + 1, __ATOMIC_RELEASE);
    __atomic_store_n(&schedule->column_rounds[cell->column], cell->round + 1, __ATOMIC_RELEASE);
}

#endif
