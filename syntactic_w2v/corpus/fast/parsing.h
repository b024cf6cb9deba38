/* Greedy parsing. One hidden layer chooses the move and then, for an arc, the relation. */

/* The move to learn from next: mostly the network's own, right or wrong, so that it learns to recover. */
INLINE int NAMED(taught_move)(Network *net, Hidden *hidden, const int32_t *moves, int n, int chosen, int32_t right) {
    int best_right = __builtin_ctz((uint32_t)right);
    for (int i = best_right + 1; i < n; i++)
        if (right >> i & 1 && net->scores[i] > net->scores[best_right]) best_right = i;
    teach(net, hidden, moves, n, chosen, ~right);
    if (chosen == best_right || moves[chosen] == SWAP || moves[best_right] == SWAP) return best_right;
    return random_below(random_next(&net->random), 256) < net->exploration * 256 ? chosen : best_right;
}

/* Makes the moves that need no decision, and picks the rows of the next. Returns 0 if the sentence ends instead. */
INLINE int NAMED(reach_decision)(Network *net, const Job *job, Configuration *c, Picked *picked, int learning) {
    const int32_t *places[N_PARSING_PLACES];
    if (!c->depth && c->front < c->length) {
        if (learning) arcs_lost(c, job->true_heads + c->start, SHIFT, 1);
        make_move(c, SHIFT);
    }
    if (c->depth == 1 && c->front == c->length) make_move(c, LEFT_ARC);
    if (!c->depth) return 0;
    find_places(c, places);
    pick_rows(net, places, picked, learning);
    return 1;
}

INLINE void NAMED(decide_move)(Network *net, const Job *job, Configuration *c, const Picked *picked, int learning) {
    const int32_t *true_heads = learning ? job->true_heads + c->start : 0;
    int32_t moves[N_MOVES];
    Hidden hidden;
    activate(net, picked, &hidden, learning);
    int n = legal_moves(c, moves), chosen = best_of(net, &hidden, moves, n, learning);
    if (learning) chosen = NAMED(taught_move)(net, &hidden, moves, n, chosen, best_moves(c, true_heads, moves, n));
    int32_t move = moves[chosen];
    if (move == LEFT_ARC || move == RIGHT_ARC) {
        int32_t word = stacked(c, 0), head = head_by(c, move), *item = item_of(c, word);
        const int32_t *first = net->choice_starts + item[word < head ? LEFT_CHOICES : RIGHT_CHOICES];
        const int32_t *classes = net->choices + first[0], n_classes = first[1] - first[0];
        int best = best_of(net, &hidden, classes, n_classes, learning);
        if (learning && head == true_heads[word] && job->true_labels[c->start + word] >= 0)
            teach(net, &hidden, classes, n_classes, best, job->true_labels[c->start + word]);
        item[LABEL] = FIRST_ID + classes[best];
    }
    if (learning) update_rows(net, picked, &hidden), arcs_lost(c, true_heads, move, 1);
    make_move(c, move);
}

INLINE void NAMED(parse_all)(Network *net, const Job *job, int learning) {
    Configuration in_hand[IN_HAND] = {0};
    Picked picked[IN_HAND];
    int64_t next = 0;
    for (int seat = 0, n_idle = 0; n_idle < IN_HAND; seat = seat + 1 < IN_HAND ? seat + 1 : 0) {
        Configuration *c = in_hand + seat;
        if (c->depth) NAMED(decide_move)(net, job, c, picked + seat, learning);
        while (!NAMED(reach_decision)(net, job, c, picked + seat, learning) && next < job->n_sequences) {
            begin_sentence(c, job, next++, seat);
            if (learning) begin_oracle(c, job->true_heads + c->start);
            fill_buffer(c);
        }
        n_idle = c->depth ? 0 : n_idle + 1;
    }
}

ENTRY void NAMED(parse)(Network *net, const Job *job) {
    if (job->true_labels)
        NAMED(parse_all)(net, job, 1);
    else
        NAMED(parse_all)(net, job, 0);
}
