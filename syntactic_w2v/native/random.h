/* SplitMix64, and constant-time draws from a discrete distribution by Walker's alias method. */
#ifndef SW2V_RANDOM_H
#define SW2V_RANDOM_H
#include <stdint.h>

#define RANDOM_STEP 0x9E3779B97F4A7C15u

/* The index-th number of the sequence that starts at `key`. Any loop can have any of them, and threads share no state. */
static inline uint64_t random_at(uint64_t key, uint64_t index) {
    uint64_t z = key + (index + 1) * RANDOM_STEP;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9u;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBu;
    return z ^ (z >> 31);
}

static inline uint64_t random_next(uint64_t *state) { return random_at((*state += RANDOM_STEP) - RANDOM_STEP, 0); }

/* The state of the index-th independent stream under a seed. */
static inline uint64_t random_stream(uint64_t seed, uint64_t index) {
    uint64_t state = random_next(&seed) ^ index;
    return random_next(&state);
}

/* A number below n, from the high half of `bits`. */
static inline uint32_t random_below(uint64_t bits, uint32_t n) { return (uint32_t)(((bits >> 32) * n) >> 32); }

/* A slot gives outcome[0] with chance threshold / 2^32, and outcome[1] otherwise. */
typedef struct {
    uint32_t threshold;
    int32_t outcome[2];
} AliasSlot;

static inline int32_t alias_draw(const AliasSlot *slots, uint32_t n, uint64_t bits) {
    const AliasSlot *slot = slots + random_below(bits, n);
    return slot->outcome[(uint32_t)bits >= slot->threshold];
}

/* The slots can also be laid end to end round a circle of 2^64 places. Places that are RANDOM_STEP apart, which is the
 * circle over the golden ratio, cover it evenly. From a random start each is a fair draw, and together they give every
 * outcome nearly its expected count, which independent draws do not. */
static inline uint32_t slot_at(uint32_t n, uint64_t place) { return (uint32_t)(((unsigned __int128)place * n) >> 64); }

static inline int32_t alias_at(const AliasSlot *slots, uint32_t n, uint64_t place) {
    const AliasSlot *slot = slots + slot_at(n, place);
    const uint32_t within = (uint32_t)((place * n) >> 32);
    return slot->outcome[within >= slot->threshold];
}

#endif
