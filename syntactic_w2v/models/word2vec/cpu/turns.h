/* Sharing out phases of tasks among threads. No task starts before all those of the phase before it have finished.
 *
 * Every thread goes through the same phases, each in this way:
 *
 *     while ((task = next_task(&turn, n_tasks)) >= 0) do_it(task);
 *
 * The tasks are numbered through all the phases, and a thread takes the next number once its phase has begun. A thread
 * holds no task while it waits. So if it comes late, or loses its core to another program, the others go on without it.
 */
#ifndef SW2V_TURNS_H
#define SW2V_TURNS_H
#include "native/schedule.h"

#define SPINS_BEFORE_YIELDING 2000

/* What the threads share. All zeros at first. */
typedef struct {
    int64_t claimed;
    int64_t apart[15]; /* Keeps the two counts in different cache lines. */
    int64_t finished;
} Turns;

/* One thread's place in the phases. */
typedef struct {
    Turns *turns;
    const int32_t *stop;
    int64_t phase_start; /* The number of the current phase's first task. */
    int is_working;      /* Whether it has a task in hand. */
    int64_t reserved;    /* The task in this phase that it will do after that one, or -1. */
} Turn;

static inline Turn first_turn(Turns *turns, const int32_t *stop) {
    return (Turn){.turns = turns, .stop = stop, .reserved = -1};
}

/* Take the next task of a phase that has begun, if it is among the first `n_tasks`. Returns -1 otherwise. */
static inline int64_t claim_task(Turn *turn, int64_t n_tasks) {
    int64_t *claimed = &turn->turns->claimed;
    int64_t next = __atomic_load_n(claimed, __ATOMIC_RELAXED);
    while (next < turn->phase_start + n_tasks)
        if (__atomic_compare_exchange_n(claimed, &next, next + 1, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            return next - turn->phase_start;
    return -1;
}

/* Wait until the phase has begun. Returns 0 if `stop` is set first. */
static inline int await_phase(const Turn *turn) {
    for (int64_t spins = 0; !stopped(turn->stop); spins++) {
        if (__atomic_load_n(&turn->turns->finished, __ATOMIC_ACQUIRE) >= turn->phase_start) return 1;
        if (spins > SPINS_BEFORE_YIELDING) sched_yield();
    }
    return 0;
}

/* Finish the thread's last task, and return its next among the phase's `n_tasks`.
 * Returns -1, and goes on to the next phase, when none is left. Once `stop` is set, it always returns -1. */
static int64_t next_task(Turn *turn, int64_t n_tasks) {
    if (turn->is_working) __atomic_fetch_add(&turn->turns->finished, 1, __ATOMIC_RELEASE);
    int64_t task = -1;
    if (await_phase(turn)) task = turn->reserved >= 0 ? turn->reserved : claim_task(turn, n_tasks);
    turn->reserved = -1;
    turn->is_working = task >= 0;
    if (task < 0) turn->phase_start += n_tasks;
    return task;
}

/* Take the thread's next task before it does the one in hand, if that leaves one for each of the other threads.
 * Returns it, or -1. */
static inline int64_t reserve_task(Turn *turn, int64_t n_tasks, int32_t n_threads) {
    turn->reserved = claim_task(turn, n_tasks - (n_threads - 1));
    return turn->reserved;
}

#endif
