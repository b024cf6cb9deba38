/* The arc-hybrid transitions (Kuhlmann, Gómez-Rodríguez and Satta 2011) with a swap, which lets arcs cross.
 *
 * SHIFT moves B0 to the stack. LEFT_ARC pops S0 and gives it the head B0, and RIGHT_ARC the head S1. SWAP puts S0 back,
 * behind B0. The root is the last item of the buffer, and takes one dependent, so any legal moves make a tree.
 */
#ifndef SW2V_FAST_TRANSITIONS_H
#define SW2V_FAST_TRANSITIONS_H
#include "job.h"

/* Always inlined, so that each variant compiles it with its own instructions. */
#define STEP static inline __attribute__((always_inline))

/* The stack is words[0 .. depth) and the buffer is words[front .. length], which ends with the root, `length`. */
typedef struct {
    int32_t *items, *words, *heads;
    Node *nodes;
    int64_t start, n_columns, swaps_left;
    int32_t length, depth, front;
    int32_t distances[MOST_COLUMNS];
} Configuration;

STEP int32_t *item_of(const Configuration *c, int32_t word) { return c->items + word * c->n_columns; }
STEP int32_t stacked(const Configuration *c, int k) { return k < c->depth ? c->words[c->depth - 1 - k] : -1; }
STEP int32_t buffered(const Configuration *c, int k) {
    return c->front + k < c->length ? c->words[c->front + k] : -1;
}

STEP void begin_sentence(Configuration *c, const Job *job, int64_t sequence, int seat) {
    int64_t start = c->start = job->starts[sequence];
    c->n_columns = job->n_columns, c->items = job->items + start * c->n_columns, c->heads = job->heads + start;
    c->words = job->words + 2 * seat * job->room;
    c->nodes = job->nodes + seat * job->room + 1; /* Node -1 has no dependents, which spares tests for it. */
    c->length = (int32_t)(job->stops[sequence] - start), c->depth = c->front = 0;
    c->swaps_left = 4 * (int64_t)c->length; /* So that time is linear, whatever the weights. */
    for (int32_t word = -1; word <= c->length; word++) c->nodes[word] = (Node){-1, -1, -1, -1};
    for (int32_t word = 0; word < c->length; word++) {
        int32_t *item = item_of(c, word);
        item[LABEL] = UNKNOWN, item[N_LEFT] = item[N_RIGHT] = FIRST_ID;
    }
}

STEP void fill_buffer(Configuration *c) {
    for (int32_t word = 0; word <= c->length; word++) c->words[word] = word;
}

/* Lists the legal moves and returns their number, which is 0 at the end. */
STEP int legal_moves(const Configuration *c, int32_t *moves) {
    int n = 0, more = c->front < c->length;
    moves[n] = SHIFT, n += more;
    moves[n] = LEFT_ARC, n += more ? c->depth > 0 : c->depth == 1;
    moves[n] = RIGHT_ARC, n += c->depth > 1;
    moves[n] = SWAP, n += more && c->depth > 0 && c->swaps_left > 0 && stacked(c, 0) < buffered(c, 0);
    return n;
}

STEP int32_t distance_id(int32_t from, int32_t to) {
    int32_t gap = to - from;
    if (from < 0 || to < 0) return ABSENT;
    return gap < 1 ? UNKNOWN : gap < 8 ? 1 + gap : 38 - __builtin_clz((uint32_t)gap) - 1;
}

STEP void find_places(Configuration *c, const int32_t **places) {
    int32_t s0 = stacked(c, 0), s1 = stacked(c, 1), b0 = buffered(c, 0);
    const Node *top = c->nodes + s0, *second = c->nodes + s1, *next = c->nodes + b0;
    const int32_t words[STATE] = {
        [S0] = s0, [S1] = s1, [S2] = stacked(c, 2), [S3] = stacked(c, 3),
        [B0] = b0, [B1] = buffered(c, 1), [B2] = buffered(c, 2), [B3] = buffered(c, 3), [B4] = buffered(c, 4),
        [S0_L] = top->left, [S0_L2] = top->left2, [S0_R] = top->right, [S0_R2] = top->right2,
        [S0_RR] = c->nodes[top->right].right,
        [S1_L] = second->left, [S1_L2] = second->left2, [S1_R] = second->right, [S1_R2] = second->right2,
        [B0_L] = next->left, [B0_L2] = next->left2,
        [BEFORE_S0] = s0 - 1, [AFTER_S0] = s0 < 0 ? -1 : s0 + 1, [AFTER_S1] = s1 < 0 ? -1 : s1 + 1,
        [BEFORE_B0] = (next->left < 0 ? b0 : next->left) - 1, [BEFORE_S0_L] = (top->left < 0 ? s0 : top->left) - 1,
    };
    _Pragma("GCC unroll 32") for (int place = 0; place < STATE; place++)
        places[place] = (uint32_t)words[place] < (uint32_t)c->length ? item_of(c, words[place]) : NO_ITEM;
    c->distances[0] = distance_id(s0, b0), c->distances[1] = distance_id(s1, s0);
    c->distances[2] = distance_id(b0, c->length);
    places[STATE] = c->distances;
}

/* The head that an arc would give S0. */
STEP int32_t head_by(const Configuration *c, int32_t move) {
    return move == LEFT_ARC ? c->words[c->front] : stacked(c, 1);
}

STEP void make_move(Configuration *c, int32_t move) {
    if (move == SHIFT) {
        c->words[c->depth++] = c->words[c->front++];
        return;
    }
    int32_t word = stacked(c, 0);
    if (move == SWAP) {
        c->depth--, c->front--, c->swaps_left--;
        c->words[c->front] = c->words[c->front + 1], c->words[c->front + 1] = word;
        return;
    }
    int32_t head = c->heads[word] = head_by(c, move);
    Node *node = c->nodes + head;
    c->depth--;
    if (head == c->length) return;
    if (word < head)
        node->left2 = node->left, node->left = word, item_of(c, head)[N_LEFT]++;
    else
        node->right2 = node->right, node->right = word, item_of(c, head)[N_RIGHT]++;
}

#endif
