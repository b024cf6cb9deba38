/* What the kernels of the fast parser are given. _network.pyx checks every index here before they run. */
#ifndef SW2V_FAST_JOB_H
#define SW2V_FAST_JOB_H
#include <stdint.h>

#include "native/random.h"

/* A hidden layer this wide is summed in registers. Twice the width finds 0.2% more heads. */
enum { WIDTH = 64, MOST_FEATURES = 96, MOST_COLUMNS = 64 };

/* An item is a row of attributes. Each is ABSENT where there is no item, UNKNOWN, or an id from FIRST_ID. */
enum { ABSENT, UNKNOWN, FIRST_ID };

/* The columns that mean something to a kernel. Others are only read, by features. */
enum { LABEL, CHOICES, N_LABELLING_COLUMNS };
enum { LEFT_CHOICES = 1, RIGHT_CHOICES, N_LEFT, N_RIGHT, N_PARSING_COLUMNS };

/* In labelling, place REACH + k is the item k after the one in hand. */
enum { REACH = 4, N_WINDOW_PLACES = 2 * REACH + 1 };

/* In parsing, S is the stack and B the buffer. L and R are the outermost dependents on each side, and L2 and R2 the
 * next. STATE is no word: its columns are the distances from S0 to B0, from S1 to S0, and from B0 to the end. */
enum {
    S0, S1, S2, S3, B0, B1, B2, B3, B4,
    S0_L, S0_L2, S0_R, S0_R2, S0_RR, S1_L, S1_L2, S1_R, S1_R2, B0_L, B0_L2,
    BEFORE_S0, AFTER_S0, AFTER_S1, BEFORE_B0, BEFORE_S0_L, STATE, N_PARSING_PLACES
};

/* The parser's first classes. Relations follow. */
enum { SHIFT, LEFT_ARC, RIGHT_ARC, SWAP, N_MOVES };

/* The attribute in `column` of the item at `place` picks one of `size` rows. A larger id counts as UNKNOWN. */
typedef struct {
    int32_t place, column, first_row, size;
} Feature;

typedef struct {
    int32_t n_features;
    const Feature *features;
    const int32_t *choice_starts, *choices; /* Lists of classes, end to end. A decision is among one list. */
    void *rows, *outputs;                   /* float while learning, and int16_t afterwards. */

    /* For learning alone. */
    float *squares; /* Each row's sum of squared gradients. */
    float *scores;  /* Room for the longest list of choices. */
    float rate, output_rate, dropout, exploration;
    uint64_t random;
} Network;

/* The rows of one decision. So many sequences are in hand at once, each with its rows on their way from memory. */
enum { IN_HAND = 3, CACHED_ROWS = 256 /* A feature with no more is in the cache already. */ };
typedef struct {
    uint32_t rows[MOST_FEATURES];
    int32_t n;
} Picked;

/* A word of the sentence that is being parsed. -1 is no word. */
typedef struct {
    int32_t left, left2, right, right2;

    /* For the oracle. */
    int32_t rank, least_later_rank; /* In the order that makes the true tree projective. */
    int32_t n_awaited;              /* Its true dependents that it can still get. */
    int32_t awaited;                /* Whether it can still get its true head. */
    int32_t last_dependent, previous_sibling;
} Node;

/* Sequences of items: sequence i is the rows from starts[i] to stops[i]. */
typedef struct {
    int32_t *items;
    int32_t n_columns;
    const int64_t *starts, *stops;
    int64_t n_sequences;
    const int32_t *true_labels; /* NULL unless learning. A negative one teaches nothing. */

    /* For parsing alone. Heads count from 0 in their sentence, and a root's is the sentence's length. */
    const int32_t *true_heads;
    int32_t *heads;
    int64_t room;   /* The length of the longest sentence, plus 2. */
    Node *nodes;    /* IN_HAND times the room. */
    int32_t *words; /* Twice as many. */
} Job;

static const int32_t NO_ITEM[MOST_COLUMNS] = {ABSENT};

#endif
