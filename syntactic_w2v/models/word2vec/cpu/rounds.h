/* Rounds of blocks, for the objectives whose examples share rows.
 *
 * In a round, a few blocks of bags from far apart train against the same frozen model, each by itself. Then each part
 * of the rows takes their changes, in the order of the blocks. No bit depends on which thread does what, or on how many
 * parts there are.
 *
 * The blocks each correct a frequent row as if they were alone, and together they would overshoot. So if the lengths of
 * a row's changes add up to more than FURTHEST, and than the longest of them, they are scaled down to that.
 */
#ifndef SW2V_ROUNDS_H
#define SW2V_ROUNDS_H
#include "job.h"

#define BLOCK 64 /* Bags. */
#define FURTHEST 1.0f
#define LARGEST_SPREAD 1.0 /* The rate, times the places that one word fills in the bags that CBOW trains at once. */
#define ROWS_AHEAD 10

/* CBOW has a fifth of skip-gram's examples, and loses a point on analogies if 16 of them share their negatives. */
#define CBOW_SHARING FEW_TAKERS

/* How a bag's words predict its context. */
enum { ONE_BY_ONE, BY_MEAN, BY_SUM };

/* Bag i is words[offsets[i]] up to words[offsets[i + 1]], which all have contexts[i]. */
typedef struct {
    const int32_t *words, *offsets, *contexts;
    int32_t n;
} Bags;

/* How many of `bags` CBOW trains at once. A word takes the changes of all its bags together, so they end once a word
 * has come so often that those could overshoot. Words are counted modulo 512, which errs on the safe side. */
static inline int32_t cbow_run(Bags bags, double rate) {
    int32_t counts[512] = {0}, most = 0, n = 0;
    for (; n < bags.n && most * rate <= LARGEST_SPREAD; n++)
        for (int32_t i = bags.offsets[n]; i < bags.offsets[n + 1]; i++) {
            int32_t count = ++counts[bags.words[i] & 511];
            most = count > most ? count : most;
        }
    return n;
}

/* The rows of the three matrices are numbered through: the words', the contexts' and the nodes'. */
ALWAYS_INLINE float *row_at(const Model *model, int32_t row) {
    const int32_t matrix = (row >= model->first_context) + (row >= model->first_node);
    float *const matrices[] = {model->words, model->contexts, model->nodes};
    const int32_t firsts[] = {0, model->first_context, model->first_node};
    return matrices[matrix] + (row - firsts[matrix]) * model->stride;
}

/* A row of the model is to take a block's row number `change`. */
typedef struct {
    int32_t row, change;
    float length;
} Move;

typedef struct {
    float total, longest;
} Travel;

/* What a block leaves for the round. Part p has moves[starts[p]] up to moves[starts[p + 1]]. */
typedef struct {
    float *rows;
    Move *moves;
    int64_t starts[MAX_BLOCKS + 2];
    int32_t n_parts;
} Changes;

/* The eight rows whose travels share a cache line are in one part. */
ALWAYS_INLINE int32_t part_of(int32_t row, int32_t n_parts) {
    return (int32_t)((((uint32_t)row / 8 * 0x9E3779B1u) >> 16) * n_parts >> 16);
}

static inline void sort_moves(const Move *moves, int64_t n, Changes *changes) {
    const int32_t n_parts = changes->n_parts;
    int64_t *starts = memset(changes->starts, 0, (n_parts + 2) * sizeof(int64_t));
    for (int64_t i = 0; i < n; i++) starts[part_of(moves[i].row, n_parts) + 2]++;
    for (int32_t part = 2; part <= n_parts; part++) starts[part] += starts[part - 1];
    for (int64_t i = 0; i < n; i++) changes->moves[starts[part_of(moves[i].row, n_parts) + 1]++] = moves[i];
}

/* A thread's memory for a block. */
typedef struct {
    int32_t *places, *keys;    /* The number of each row's copy, from 1, and all 0 between blocks; and each copy's row. */
    int32_t *words, *steps;    /* The bags' words and their paths, in the numbers of the copies. */
    float *composed, *bag_rows; /* The first values of words with subwords; CBOW's rows, and then their first values. */
    Move *moves;
    Work work;
} Room;

/* The number of this row's copy. If it is new to the block, it becomes copy `n`. */
ALWAYS_INLINE int32_t place_of(const Room *room, int32_t key, int32_t *n) {
    const int32_t place = room->places[key], is_new = !place;
    room->keys[*n] = key, *n += is_new;
    return (room->places[key] = place | (*n & -is_new)) - 1;
}

/* Each round's tasks are its blocks and then its parts. All zeros at first. */
typedef struct {
    int64_t claimed, unused[15], finished;
} Turns;

/* Take the next task, and wait for all of the phase before it. Returns -1 when none is left, or when `stop` is set. */
static inline int64_t turn_claim(Turns *turns, int64_t n_rounds, int32_t n_blocks, int32_t n_parts, const int32_t *stop) {
    const int64_t task = __atomic_fetch_add(&turns->claimed, 1, __ATOMIC_RELAXED), at = task % (n_blocks + n_parts);
    if (task >= n_rounds * (n_blocks + n_parts)) return -1;
    const int64_t phase = task - at + (at < n_blocks ? 0 : n_blocks);
    for (int spins = 0; !stopped(stop); spins++) {
        if (__atomic_load_n(&turns->finished, __ATOMIC_ACQUIRE) >= phase) return task;
        if (spins > 2000) spins = 2000, sched_yield();
    }
    return -1;
}

static inline void turn_finish(Turns *turns) { __atomic_fetch_add(&turns->finished, 1, __ATOMIC_RELEASE); }

#endif
