/* What the word2vec kernels are given. */
#ifndef SW2V_JOB_H
#define SW2V_JOB_H
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "native/random.h"
#include "native/schedule.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

#define BATCH 16 /* Words that train together and share their negatives. */
#define SHARED 5 /* Negatives that are held in registers at once. */

/* What keeps training stable: see logistic.h and damping.h. */
#define FAR_WRONG 6.0f
#define LARGEST_PULL 0.4f
#define LARGEST_SPREAD 1.0 /* The rate, times the places that one word fills in a block of bags. */

/* CBOW has a fifth of skip-gram's examples, and loses a point on analogies if 16 of them share their negatives. */
#define CBOW_SHARING 4

/* Bags that train before their changes are spread. CBOW takes few, since neighbouring bags share their words. */
#define CBOW_BLOCK 64
#define SKIP_GRAM_BLOCK 128

typedef struct {
    int32_t word, context;
} Pair;

/* List i is items[starts[i]] up to items[starts[i + 1]]. */
typedef struct {
    const int64_t *starts;
    const int32_t *items;
} Lists;

/* Every path crosses the top of the tree, so threads that shared those nodes would spend their time passing them
 * between cores. Each trains its own copy for a block, and adds its share of the change. */
#define CROWN 32
typedef struct {
    float *rows;   /* The copies, then their first values; NULL where the nodes are trained in place. */
    int32_t first; /* The nodes from this one on are copied. */
    float share;
} Crown;

typedef struct {
    float *words, *contexts, *nodes; /* Padded matrices; `nodes` are those of the Huffman tree. */
    const float *locks;              /* A factor on the updates of each row of `words`, or NULL. */
    ptrdiff_t stride, size;          /* Floats in a row, with and without its padding. */
    int32_t negative, sharing; /* Negatives for each taker, and takers that share them. */
    Lists paths;  /* Each context's steps down the tree: 2 * node + the branch taken. */
    Lists pieces; /* With subwords, the rows whose mean is each word. */
    const int32_t *stop;
    float *spare;      /* The thread's own row of zeros, which fills the empty places of a batch. */
    Crown crown;
} Model;

/* A distribution over contexts. */
typedef struct {
    const AliasSlot *slots;
    uint32_t n;
} Noise;

/* A learning rate that falls in a straight line. */
typedef struct {
    double first, last;
} Rates;

static inline double rate_at(Rates rates, int64_t done, int64_t all) {
    return rates.first + (rates.last - rates.first) * done / all;
}

/* Pairs, whose two rows attract each other, and takers: words that are repelled by negatives. */
typedef struct {
    Pair *pairs;
    int32_t *takers;
    int64_t n_pairs, n_takers;
} Work;

/* The rows of one step, which has pairs, takers or both. */
enum { PAIRS = 1, TAKERS = 2 };
typedef struct {
    float *words[BATCH], *contexts[BATCH], *takers[BATCH], *negatives[SHARED];
    float word_locks[BATCH], taker_locks[BATCH];
    int n_pairs, n_takers, n_negatives;
} Batch;

/* Bag i is words[offsets[i]] up to words[offsets[i + 1]], which all have contexts[i]. */
typedef struct {
    const int32_t *words, *offsets, *contexts;
    int32_t n;
} Bags;

/* How many of `bags` make the next CBOW block. A word takes the changes of all its bags in a block at once, so the block
 * ends once a word has come so often that they could overshoot. Words are counted by hash, which errs on the safe side. */
static inline int32_t cbow_block(Bags bags, double rate) {
    int32_t counts[512] = {0}, most = 0, n = 0;
    for (; n < bags.n && most * rate <= LARGEST_SPREAD; n++)
        for (int32_t i = bags.offsets[n]; i < bags.offsets[n + 1]; i++) {
            int32_t count = ++counts[(uint32_t)bags.words[i] * 0x9E3779B1u >> 23];
            most = count > most ? count : most;
        }
    return n;
}

/* How a bag's words predict its context. */
enum { ONE_BY_ONE, BY_MEAN, BY_SUM };

/* A thread's memory for a block of bags. */
typedef struct {
    float *word_rows, *bag_rows; /* For each distinct word, and each bag: composed rows, then their first values. */
    int32_t *places;             /* Each word's place among the distinct ones, from 1. All 0 between blocks. */
    int32_t *distinct, *renamed;
    Work work;
} Room;

#endif
