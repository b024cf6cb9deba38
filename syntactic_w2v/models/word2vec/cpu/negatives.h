/* The negatives of the rounds, drawn so that each context comes at even intervals.
 *
 * Several examples share a negative, so a context that is drawn too often or too seldom by chance is pushed that many
 * times too far. These draws leave less to chance. They go in sweeps over a shuffled alias table, each of which begins
 * at a random slot and visits every slot once. The number that chooses between a slot's two outcomes starts at random,
 * and moves on by the golden ratio in each sweep. Each single draw still has exactly the table's distribution.
 */
#ifndef SW2V_NEGATIVES_H
#define SW2V_NEGATIVES_H
#include "job.h"

typedef struct {
    Noise noise;
    uint64_t seed, sweep;
    uint32_t slot, left; /* The next slot, and how many the sweep has still to visit. */
} Sweeps;

/* Ready for draw number `draw` under this seed. */
static inline Sweeps sweeps_from(Noise noise, uint64_t seed, uint64_t draw) {
    const uint64_t sweep = draw / noise.n;
    const uint32_t done = draw % noise.n;
    const uint64_t start = random_below(random_stream(seed, sweep), noise.n);
    return (Sweeps){.noise = noise, .seed = seed, .sweep = sweep, .slot = (start + done) % noise.n, .left = noise.n - done};
}

ALWAYS_INLINE int32_t next_negative(Sweeps *sweeps) {
    if (!sweeps->left) *sweeps = sweeps_from(sweeps->noise, sweeps->seed, (sweeps->sweep + 1) * sweeps->noise.n);
    const uint64_t chooser = random_at(sweeps->seed, sweeps->slot) + sweeps->sweep * RANDOM_STEP;
    const int32_t context = alias_draw(sweeps->noise.slots + sweeps->slot, 1, chooser >> 32);
    sweeps->slot = sweeps->slot + 1 < sweeps->noise.n ? sweeps->slot + 1 : 0;
    sweeps->left--;
    return context;
}

#endif
