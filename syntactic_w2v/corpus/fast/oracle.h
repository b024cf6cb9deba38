/* Which moves lose the fewest true arcs, even after mistakes.
 *
 * This is the static-dynamic oracle of de Lhoneux, Stymne and Nivre (2017): a swap is the one right move whenever S0
 * and B0 are out of projective order, and the other moves cost the true arcs that they put out of reach.
 */
#ifndef SW2V_FAST_ORACLE_H
#define SW2V_FAST_ORACLE_H
#include "transitions.h"

/* Ranks the words by an in-order walk of the true tree. It borrows c->words, so call it before fill_buffer. */
STEP void begin_oracle(Configuration *c, const int32_t *true_heads) {
    Node *nodes = c->nodes;
    for (int32_t word = 0; word <= c->length; word++) nodes[word].last_dependent = -1;
    for (int32_t word = 0; word < c->length; word++) {
        Node *head = nodes + true_heads[word];
        nodes[word].awaited = 1, nodes[word].previous_sibling = head->last_dependent;
        head->n_awaited++, head->last_dependent = word;
    }
    int32_t *waiting = c->words, n = 0, rank = 0; /* A word stands for its subtree, and ~word for itself. */
    waiting[n++] = c->length;
    while (n) {
        int32_t word = waiting[--n];
        if (word < 0) {
            nodes[~word].rank = rank++;
            continue;
        }
        int32_t dependent = nodes[word].last_dependent;
        for (; dependent > word; dependent = nodes[dependent].previous_sibling) waiting[n++] = dependent;
        waiting[n++] = ~word;
        for (; dependent >= 0; dependent = nodes[dependent].previous_sibling) waiting[n++] = dependent;
    }
    for (int32_t word = c->length - 1, least = c->length; word >= 0; word--) {
        nodes[word].least_later_rank = least;
        least = nodes[word].rank < least ? nodes[word].rank : least;
    }
}

/* Whether B0 would come back from the stack, so that shifting it loses nothing. */
STEP int will_be_swapped(const Configuration *c) {
    int32_t word = buffered(c, 0), rank = c->nodes[word].rank;
    if (c->nodes[word].least_later_rank > rank) return 0;
    for (int32_t at = c->front + 1; at < c->length; at++)
        if (c->words[at] > word && c->nodes[c->words[at]].rank < rank) return 1;
    return 0;
}

/* The true arcs that a move would put out of reach. With `making`, they are struck off. */
STEP int32_t arcs_lost(Configuration *c, const int32_t *true_heads, int32_t move, int making) {
    Node *nodes = c->nodes;
    int32_t lost = 0;
#define LOSE(word) (making ? (nodes[word].awaited = 0, nodes[true_heads[word]].n_awaited--) : 0)
    if (move == SHIFT && !will_be_swapped(c)) {
        int32_t next = buffered(c, 0);
        for (int32_t k = 0; k < c->depth; k++) {
            int32_t word = stacked(c, k);
            if (nodes[word].awaited && true_heads[word] == next) lost++, LOSE(word);
            if (k && nodes[next].awaited && true_heads[next] == word) lost++, LOSE(next);
        }
    } else if (move == LEFT_ARC || move == RIGHT_ARC) {
        int32_t top = stacked(c, 0);
        lost = nodes[top].n_awaited + (nodes[top].awaited && true_heads[top] != head_by(c, move));
        if (nodes[top].awaited) LOSE(top);
        for (int32_t word = nodes[top].last_dependent; making && word >= 0; word = nodes[word].previous_sibling)
            nodes[word].awaited = 0;
    }
#undef LOSE
    return lost;
}

/* A bit for each of the n legal moves, set if none is better. */
STEP int32_t best_moves(Configuration *c, const int32_t *true_heads, const int32_t *moves, int n) {
    if (moves[n - 1] == SWAP) {
        if (c->nodes[stacked(c, 0)].rank > c->nodes[buffered(c, 0)].rank) return 1 << (n - 1);
        n--;
    }
    int32_t best = 0, least = INT32_MAX;
    for (int i = 0; i < n; i++) {
        int32_t lost = arcs_lost(c, true_heads, moves[i], 0);
        if (lost < least) best = 0, least = lost;
        best |= (lost == least) << i;
    }
    return best;
}

#endif
