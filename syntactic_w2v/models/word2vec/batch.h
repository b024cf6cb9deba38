/* One step of negative sampling. Compiled once a variant.
 *
 * A step takes all its dot products, then the sigmoids, then adds to the rows one by one, so a row that occurs twice
 * loses nothing. The negatives are bound by arithmetic and the pairs by loads and stores, so they share each loop.
 */

#define batch_gradients NAMED(batch_gradients)
#define update_columns NAMED(update_columns)
#define train_sides NAMED(train_sides)
#define train_batch NAMED(train_batch)

/* Row j of g is for negative j, and the last is for the pairs. */
INLINE void batch_gradients(ptrdiff_t size, const Batch *batch, const int sides, float rate, Loss *loss,
                            float g[SHARED + 1][BATCH]) {
    enum { TILE = LANES == 16 ? 4 : 2 }; /* Words whose sums fit in the registers. */
    const int first = sides & TAKERS ? 0 : SHARED, last = sides & PAIRS ? SHARED : SHARED - 1;
    vec halves[SHARED + 1][BATCH / 2];
    for (int i = 0; i < BATCH; i += TILE) {
        vec sums[SHARED + 1][TILE] = {{{0}}};
        ptrdiff_t c = 0;
        do {
            vec w[TILE];
            if (sides & TAKERS) {
                UNROLLED for (int r = 0; r < TILE; r++) w[r] = load(batch->takers[i + r] + c);
                UNROLLED for (int j = 0; j < SHARED; j++) {
                    vec t = load(batch->negatives[j] + c);
                    UNROLLED for (int r = 0; r < TILE; r++) sums[j][r] += w[r] * t;
                }
            }
            if (sides & PAIRS) UNROLLED for (int r = 0; r < TILE; r++)
                sums[SHARED][r] += load(batch->words[i + r] + c) * load(batch->contexts[i + r] + c);
        } while ((c += LANES) < size);
        UNROLLED for (int j = first; j <= last; j++) UNROLLED for (int r = 0; r < TILE; r += 2)
            halves[j][(i + r) / 2] = add_neighbours(sums[j][r], sums[j][r + 1]);
    }
    Loss sum = *loss;
    for (int i = 0; i < BATCH; i += LANES) UNROLLED for (int j = first; j <= last; j++) {
        int live = j == SHARED ? batch->n_pairs : j < batch->n_negatives ? batch->n_takers : 0;
        vec labels = splat(j == SHARED ? 1.0f : -1.0f);
        store(g[j] + i, gradients(finish_sums(halves[j] + i / 2), labels, rate, lanes_below(live - i), &sum));
    }
    *loss = sum;
    settle_loss(loss);
}

/* Update `width` vectors of every row from float c on. The negatives, and the pull on them, stay in registers. */
INLINE void update_columns(ptrdiff_t c, const int width, const Batch *batch, const Batch *next, const int sides,
                           const int locked, float g[SHARED + 1][BATCH]) {
#define FETCH(row) ACROSS(v) if (LANES * v % LINE_FLOATS == 0) __builtin_prefetch(row + c + LANES * v)
    vec t[SHARED][2], pull[SHARED][2] = {{{0}}};
    if (sides & TAKERS) UNROLLED for (int j = 0; j < SHARED; j++) {
        ACROSS(v) t[j][v] = load(batch->negatives[j] + c + LANES * v);
        FETCH(next->negatives[j]);
    }
    for (int i = 0; i < BATCH; i++) {
        float *taker = batch->takers[i] + c, *word = batch->words[i] + c, *context = batch->contexts[i] + c;
        FETCH(next->takers[i]);
        FETCH(next->words[i]);
        FETCH(next->contexts[i]);
        if (sides & TAKERS) {
            vec w[2], moved[2];
            ACROSS(v) w[v] = load(taker + LANES * v), moved[v] = w[v];
            if (locked) ACROSS(v) moved[v] = splat(0.0f);
            UNROLLED for (int j = 0; j < SHARED; j++) {
                vec factor = splat(g[j][i]);
                ACROSS(v) moved[v] += factor * t[j][v], pull[j][v] += factor * w[v];
            }
            if (locked) ACROSS(v) moved[v] = w[v] + batch->taker_locks[i] * moved[v];
            ACROSS(v) store(taker + LANES * v, moved[v]);
        }
        if (sides & PAIRS) {
            vec to_context = splat(g[SHARED][i]), to_word = to_context;
            if (locked) to_word *= batch->word_locks[i];
            ACROSS(v) {
                vec w = load(word + LANES * v), t = load(context + LANES * v);
                store(word + LANES * v, w + to_word * t);
                store(context + LANES * v, t + to_context * w);
            }
        }
    }
    if (sides & TAKERS) UNROLLED for (int j = 0; j < SHARED; j++) {
        float *negative = batch->negatives[j] + c;
        ACROSS(v) store(negative + LANES * v, load(negative + LANES * v) + pull[j][v]);
    }
#undef FETCH
}

INLINE void train_sides(ptrdiff_t size, const Batch *batch, const Batch *next, const int sides, const int locked,
                        float rate, Loss *loss) {
    _Alignas(64) float g[SHARED + 1][BATCH];
    batch_gradients(size, batch, sides, rate, loss, g);
    ptrdiff_t c = 0;
    if (LANES == 16) for (; c + LANES < size; c += 2 * LANES) update_columns(c, 2, batch, next, sides, locked, g);
    for (; c < size; c += LANES) update_columns(c, 1, batch, next, sides, locked, g);
}

/* Train `batch`, and start to fetch the rows of `next`. */
ENTRY void train_batch(const Model *model, const Batch *batch, const Batch *next, float rate, Loss *loss) {
    if (model->locks) train_sides(model->size, batch, next, PAIRS | TAKERS, 1, rate, loss);
    else if (!batch->n_pairs) train_sides(model->size, batch, next, TAKERS, 0, rate, loss);
    else if (!batch->n_takers) train_sides(model->size, batch, next, PAIRS, 0, rate, loss);
    else train_sides(model->size, batch, next, PAIRS | TAKERS, 0, rate, loss);
}
