/* Sharing out phases of tasks among threads. No task starts before all those of the phase before it have finished.
 *
 * Every thread goes through the same phases, each in this way:
 *
 *     while ((task = next_task(&turn, n_tasks)) >= 0) do_it(task);
 *
 * The tasks are numbered through all the phases, and a thread takes the next number. So a thread that comes late, or
 * never, holds nobody up.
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
    int64_t claimed;     /* The number of this thread's task, which may be in a later phase. */
    int64_t reserved;    /* The number of its next task, if it has taken that early, or else 0. */
    int started;         /* Whether it has begun the claimed one. */
} Turn;

static inline int64_t claim_task(Turns *turns) { return __atomic_fetch_add(&turns->claimed, 1, __ATOMIC_RELAXED); }

static inline Turn first_turn(Turns *turns, const int32_t *stop) {
    return (Turn){.turns = turns, .stop = stop, .claimed = claim_task(turns)};
}

/* Finish the thread's last task, and return its next among the phase's `n_tasks`.
 * Returns -1, and goes on to the next phase, when none is left. Once `stop` is set, it always returns -1. */
static int64_t next_task(Turn *turn, int64_t n_tasks) {
    if (turn->started) {
        /* In the other order, a phase could begin, and all its tasks be reserved, before this thread had one. */
        turn->claimed = turn->reserved ? turn->reserved : claim_task(turn->turns);
        __atomic_fetch_add(&turn->turns->finished, 1, __ATOMIC_RELEASE);
        turn->reserved = 0;
        turn->started = 0;
    }
    if (turn->claimed >= turn->phase_start + n_tasks) {
        turn->phase_start += n_tasks;
        return -1;
    }
    for (int64_t spins = 0; !stopped(turn->stop); spins++) {
        if (__atomic_load_n(&turn->turns->finished, __ATOMIC_ACQUIRE) >= turn->phase_start) {
            turn->started = 1;
            return turn->claimed - turn->phase_start;
        }
        if (spins > SPINS_BEFORE_YIELDING) sched_yield();
    }
    return -1;
}

/* Take the thread's next task before it does the current one. Returns it, or -1 if it is in a later phase. */
static inline int64_t reserve_task(Turn *turn, int64_t n_tasks) {
    turn->reserved = claim_task(turn->turns);
    return turn->reserved < turn->phase_start + n_tasks ? turn->reserved - turn->phase_start : -1;
}

#endif
