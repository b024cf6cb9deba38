/* What the word2vec kernels are given. */
#ifndef SW2V_JOB_H
#define SW2V_JOB_H
#include <stddef.h>
#include <stdint.h>

#include "../native/random.h"
#include "../native/schedule.h"

#define BATCH 16 /* Words that train together and share their negatives. */
#define SHARED 5 /* Negatives that are held in registers at once. */

typedef struct {
    int32_t word, context;
} Pair;

typedef struct {
    float *words, *contexts, *nodes; /* Padded matrices; `nodes` are those of the Huffman tree. */
    const float *locks;              /* A factor on each word's updates, or NULL. */
    ptrdiff_t stride, size;          /* Floats in a row, with and without its padding. */
    int32_t negative;
    const int32_t *stop;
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

/* Context c's path is steps[starts[c]] to steps[starts[c + 1]]; a step is 2 * node + the branch taken. */
typedef struct {
    const int64_t *starts;
    const uint32_t *steps;
} Tree;

/* Example i predicts contexts[i] from words[offsets[i]] to words[offsets[i + 1]], or from words[i] without offsets. */
typedef struct {
    const int32_t *words, *offsets, *contexts;
    ptrdiff_t n;
    int mean;
} Examples;

#endif
