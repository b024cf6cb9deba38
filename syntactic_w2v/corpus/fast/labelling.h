/* A label for each item of a sequence, from left to right, by the items around it and the labels so far. */

#define Cursor NAMED(Cursor)
typedef struct {
    int64_t start, at, stop;
    Picked picked;
} Cursor;

/* Labels the items that have one choice, and picks the rows of the next. Returns 0 if the sequence ends instead. */
INLINE int NAMED(reach_choice)(Network *net, const Job *job, Cursor *c, int learning) {
    const int32_t *places[N_WINDOW_PLACES];
    for (; c->at < c->stop; c->at++) {
        int32_t *item = job->items + c->at * job->n_columns;
        const int32_t *first = net->choice_starts + item[CHOICES];
        if (first[1] - first[0] > 1) {
            UNROLLED for (int k = -REACH; k <= REACH; k++)
                places[REACH + k] = c->at + k >= c->start && c->at + k < c->stop ? item + k * job->n_columns : NO_ITEM;
            pick_rows(net, places, &c->picked, learning);
            return 1;
        }
        item[LABEL] = FIRST_ID + net->choices[first[0]];
    }
    return 0;
}

INLINE void NAMED(decide_label)(Network *net, const Job *job, Cursor *c, int learning) {
    int32_t *item = job->items + c->at * job->n_columns;
    const int32_t *first = net->choice_starts + item[CHOICES], *classes = net->choices + first[0];
    Hidden hidden;
    activate(net, &c->picked, &hidden, learning);
    int n = first[1] - first[0], best = best_of(net, &hidden, classes, n, learning);
    if (learning && job->true_labels[c->at] >= 0) {
        teach(net, &hidden, classes, n, best, job->true_labels[c->at]);
        update_rows(net, &c->picked, &hidden);
    }
    item[LABEL] = FIRST_ID + classes[best], c->at++;
}

INLINE void NAMED(label_all)(Network *net, const Job *job, int learning) {
    Cursor in_hand[IN_HAND] = {0};
    int64_t next = 0;
    for (int seat = 0, n_idle = 0; n_idle < IN_HAND; seat = seat + 1 < IN_HAND ? seat + 1 : 0) {
        Cursor *c = in_hand + seat;
        if (c->at < c->stop) NAMED(decide_label)(net, job, c, learning);
        while (!NAMED(reach_choice)(net, job, c, learning) && next < job->n_sequences)
            c->start = c->at = job->starts[next], c->stop = job->stops[next], next++;
        n_idle = c->at < c->stop ? 0 : n_idle + 1;
    }
}

ENTRY void NAMED(label)(Network *net, const Job *job) {
    if (job->true_labels)
        NAMED(label_all)(net, job, 1);
    else
        NAMED(label_all)(net, job, 0);
}
