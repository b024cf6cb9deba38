/* The two kinds of step in which a cell trains skip-gram with negative sampling.
 *
 * A step takes all its dot products, turns them into the g of logistic.h, limits those as damping.h says, and then adds
 * to the rows one after another, so that a row that occurs twice loses nothing. Places that a step does not fill point
 * at the thread's spare row of zeros, and have a g of zero.
 */
#ifndef SW2V_STEPS_H
#define SW2V_STEPS_H
#include "job.h"

#define STEP 16  /* The pairs or the takers in a step. */
#define TAKEN 4  /* They come in runs of this many neighbours in a cell's list. */
#define SHARED 5 /* The negatives that the takers of a step share. */

/* The rows of one matrix in a step. */
typedef struct {
    float *rows[STEP];
    int32_t ids[STEP]; /* -1 in an empty place. */
} Side;

/* Each word is drawn towards its context. */
typedef struct {
    Side words, contexts;
} Attraction;

/* Each taker is pushed away from each negative, as many times as its weight says. */
typedef struct {
    Side takers, negatives;
    float weights[STEP];
} Repulsion;

#endif
