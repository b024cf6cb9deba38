/* Rounds of blocks, for the objectives whose examples share rows: CBOW, hierarchical softmax and subwords.
 *
 * In a round, a few blocks of bags from far apart train at once, each as if it were alone. The rows that they will meet
 * are listed beforehand, in a plan. A row that only one block meets is trained where it is. Any other is contested: each
 * block trains a copy of it, and the copies are merged when all blocks have finished. So no bit depends on which thread
 * does what.
 *
 * This file has the types that the parts share. round_kernels.h is the place to start reading.
 */
#ifndef SW2V_ROUNDS_H
#define SW2V_ROUNDS_H
#include "job.h"
#include "turns.h"

#define BLOCK_BAGS 64

/* Examples that train in one step, and share their negatives. CBOW has a fifth of skip-gram's examples, and fits worse
 * if 16 of them share. */
#define PAIRS_IN_STEP 16
#define BAGS_IN_STEP 8
#define WORDS_DOWN_PATH 4 /* Words of a bag that go down its path in one step, under skip-gram. */

#define PERIOD 8 /* Rounds for which words stay composed from their subwords. */

/* See share_of. A walk of random steps gets about three times as far in a period as in a round. */
#define FURTHEST_IN_ROUND 1.0f
#define FURTHEST_IN_PERIOD 3.0f

/* How a bag's words predict its context. */
enum { ONE_BY_ONE, BY_MEAN, BY_SUM };

/* Bag i is words[offsets[i]] up to words[offsets[i + 1]], which all have contexts[i]. */
typedef struct {
    const int32_t *words, *offsets, *contexts;
    int32_t n;
} Bags;

typedef struct {
    const float *from;
    float *to;
} Copy;

/* The words of a block from `first` up to `end`, which together predict a context. */
typedef struct {
    int32_t first, end;
} Example;

ALWAYS_INLINE int32_t words_in(Example example) { return example.end - example.first; }

/* What one block does. It names each row by a place, which is an index into its round's `rows`. */
typedef struct {
    int32_t first_place, end_place;
    Copy *copies; /* To be made before it trains. */
    int32_t n_copies;
    const int32_t *ids, *ids_end; /* The memory that the fields below point into. */
    const int32_t *words;         /* Those of all its bags. */

    /* For hierarchical softmax. Bag i's path is nodes[path_starts[i]] up to nodes[path_starts[i + 1]]. */
    const int32_t *path_starts, *nodes, *branches;

    /* For negative sampling, in the order of training. An example is a bag under CBOW, and one word otherwise. */
    const Example *examples;
    int32_t n_examples;
    const int32_t *targets; /* For each step, its examples' contexts and then its negatives. */
} BlockPlan;

/* A row of the model, and its copies, which are next to each other. */
typedef struct {
    float *row;
    float lock;
    int32_t first_copy, n_copies;
} Contested;

typedef struct {
    BlockPlan blocks[MAX_BLOCKS];
    float **rows; /* Where each place is trained: in the model, or in a copy. */
    Contested *contested;
    int32_t n_contested, n_copies;
    int32_t *ids; /* Shared out among the blocks, as are the `copies`. */
    Copy *copies;
} RoundPlan;

ALWAYS_INLINE void fetch_between(const void *start, const void *end) {
    for (const char *at = start; at < (const char *)end; at += LINE_FLOATS * sizeof(float)) __builtin_prefetch(at);
}

ALWAYS_INLINE float larger(float a, float b) { return a > b ? a : b; }

/* The lengths of the changes that a row is to take at once. */
typedef struct {
    float total, longest;
} Travel;

ALWAYS_INLINE void add_travel(Travel *travel, float length) {
    travel->total += length;
    travel->longest = larger(length, travel->longest);
}

/* The share of its changes that a row takes. Each corrects the row as if there were no other, so together they could
 * overshoot. If their lengths add up to more than `furthest`, and than the longest, they are scaled down to that. */
ALWAYS_INLINE float share_of(Travel travel, float furthest) {
    const float limit = larger(travel.longest, furthest);
    return limit / larger(travel.total, limit);
}

/* The rows that words are composed from, and the words of the current period. See periods.h. */
typedef struct {
    float *rows;
    const float *locks;
    Lists pieces;
    Travel *travels; /* One for each of `rows`. All zeros between periods, and so is `is_listed`. */
    uint8_t *is_listed;
    int32_t *words, n_words;
    float *changes; /* A row for each of `words`: its first value, and at the period's end its change. */
    float *lengths; /* Of those changes. */
} Subwords;

/* All the rounds over some blocks. Round r has the blocks r, r + n_rounds, r + 2 n_rounds and so on. */
typedef struct {
    Model model; /* With subwords, its `words` are the composed ones. */
    Subwords subwords;
    Noise noise;
    int32_t combining;
    const Bags *blocks;
    const int64_t *first_draws; /* For each block, how many negatives are drawn before its own. */
    double *losses;
    int64_t n_blocks, n_rounds;
    Rates rates;
    uint64_t seed;
    RoundPlan *plans; /* For the next few rounds. */
    int32_t n_plans;
    int32_t n_parts; /* One for each thread. Merging and composing are split into so many tasks. */
    float *copies; /* A row for each copy of the current round. */
    Turns turns;
} Course;

static inline int32_t blocks_in_round(const Course *course, int64_t round) {
    return (int32_t)((course->n_blocks - round + course->n_rounds - 1) / course->n_rounds);
}

static inline int64_t block_number(const Course *course, int64_t round, int64_t block) {
    return round + block * course->n_rounds;
}

static inline int32_t full_step(int32_t combining) { return combining == ONE_BY_ONE ? PAIRS_IN_STEP : BAGS_IN_STEP; }

static inline int32_t steps_for(int32_t n_examples, int32_t combining) {
    return (n_examples + full_step(combining) - 1) / full_step(combining);
}

/* The examples are spread evenly over the steps. */
ALWAYS_INLINE int32_t examples_in_step(int32_t n_examples, int32_t n_steps, int32_t step) {
    return n_examples / n_steps + (step < n_examples % n_steps);
}

/* A place while its round is planned: its row, its block, and the place of that row in an earlier block, or 0. */
typedef struct {
    int32_t row, block, earlier;
} Use;

/* A row of the subwords is to take change number `change`. */
typedef struct {
    int32_t row, change;
} Move;

/* A thread's own memory. */
typedef struct {
    int32_t *latest; /* For each row, its latest place in the round that is being planned. All zeros in between. */
    Use *uses;       /* For each place of that round. */
    int32_t *spare;  /* As long as the ids of a plan. */
    int32_t *contexts; /* Of a block's examples, in the order of training. */
    float *inputs, *g; /* Of a step. */
    float *pulls;      /* For each place, how hard a step pulls it. All zeros between steps. */
    Move *moves;
} Scratch;

#endif
