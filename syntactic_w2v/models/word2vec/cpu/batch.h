/* One step of negative sampling. Compiled once a variant.
 *
 * A step takes all its dot products, then the sigmoids, then adds to the rows one by one, so a row that occurs twice
 * loses nothing. The negatives are bound by arithmetic and the pairs by loads and stores, so they share their loops.
 */

#define batch_gradients NAMED(batch_gradients)
#define update_columns NAMED(update_columns)
#define train_sides NAMED(train_sides)
#define train_batch NAMED(train_batch)

#define WIDEST_UPDATE 4

/* Row j of g is for negative j, and the last is for the pairs. */
INLINE void batch_gradients(ptrdiff_t size, const Batch *batch, const int sides, const int n, float rate,
                            Loss *loss, float g[SHARED + 1][BATCH]) {
    enum { TILE = LANES == 16 ? 4 : 2 }; /* Words whose sums fit in the registers. */
    const int first = sides & TAKERS ? 0 : SHARED, last = sides & PAIRS ? SHARED : SHARED - 1;
    vec halves[SHARED + 1][BATCH / 2];
    UNROLLED for (int j = first; j <= last; j++) UNROLLED for (int i = n / 2; i < BATCH / 2; i++) halves[j][i] = (vec){0};
    for (int i = 0; i < n; i += TILE) {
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
    vec pull = {0};
    for (int i = 0; i < n; i += LANES) UNROLLED for (int j = first; j <= last; j++) {
        int live = j == SHARED ? batch->n_pairs : j < batch->n_negatives ? batch->n_takers : 0;
        vec labels = splat(j == SHARED ? 1.0f : -1.0f);
        vec found = gradients(finish_sums(halves[j] + i / 2), labels, rate, lanes_below(live - i), &sum);
        store(g[j] + i, found), pull += absolute(found);
    }
    *loss = sum;
    settle_loss(loss);
    const float limit = rate > LARGEST_PULL ? rate : LARGEST_PULL;
    if (sum_lanes(pull) > limit) { /* At the usual rates, not even all rows together are pulled so far. */
        for (int j = 0; j <= SHARED; j++)
            if (j < first || j > last) memset(g[j], 0, sizeof g[j]);
            else memset(g[j] + n, 0, (BATCH - n) * sizeof(float));
        damp(batch, limit, g);
    }
}

/* Update `width` vectors of every row from float c on. The negatives, and the pull on them, stay in registers.
 *
 * Every change is found from the rows as they were before the step. A word that saw its context after the step's other
 * pairs had pulled it, but before its negatives pushed it back, would grow by a share of itself in every step. */
INLINE void update_columns(ptrdiff_t c, const int width, const Batch *batch, const Batch *next, const int sides,
                           const int n, const int locked, float g[SHARED + 1][BATCH]) {
#define FETCH(row) ACROSS(v) if (n == BATCH && LANES * v % LINE_FLOATS == 0) __builtin_prefetch(row + c + LANES * v)
    vec on_contexts[BATCH][WIDEST_UPDATE], on_negatives[SHARED][WIDEST_UPDATE], t[SHARED][WIDEST_UPDATE] = {{{0}}};
    for (int i = 0; i < n; i++) {
        FETCH(next->takers[i]);
        if (sides & TAKERS) {
            vec w[WIDEST_UPDATE];
            ACROSS(v) w[v] = load(batch->takers[i] + c + LANES * v);
            UNROLLED for (int j = 0; j < SHARED; j++) ACROSS(v) t[j][v] += g[j][i] * w[v];
        }
        if (sides & PAIRS) {
            const float *word = batch->words[i] + c, factor = g[SHARED][i];
            ACROSS(v) on_contexts[i][v] = factor * load(word + LANES * v);
        }
    }
    if (sides & TAKERS) UNROLLED for (int j = 0; j < SHARED; j++) {
        const float *negative = batch->negatives[j] + c;
        ACROSS(v) on_negatives[j][v] = t[j][v], t[j][v] = load(negative + LANES * v);
        FETCH(next->negatives[j]);
    }
    for (int i = 0; i < n; i++) {
        float *taker = batch->takers[i] + c, *word = batch->words[i] + c, *context = batch->contexts[i] + c;
        FETCH(next->words[i]);
        FETCH(next->contexts[i]);
        if (sides & TAKERS) {
            vec w[WIDEST_UPDATE];
            ACROSS(v) w[v] = load(taker + LANES * v);
            UNROLLED for (int j = 0; j < SHARED; j++) {
                vec factor = splat(locked ? g[j][i] * batch->taker_locks[i] : g[j][i]);
                ACROSS(v) w[v] += factor * t[j][v];
            }
            ACROSS(v) store(taker + LANES * v, w[v]);
        }
        if (sides & PAIRS) {
            vec factor = splat(locked ? g[SHARED][i] * batch->word_locks[i] : g[SHARED][i]);
            ACROSS(v) store(word + LANES * v, load(word + LANES * v) + factor * load(context + LANES * v));
        }
    }
    if (sides & PAIRS) UNROLLED for (int i = 0; i < BATCH; i++) {
        float *context = batch->contexts[i] + c;
        ACROSS(v) store(context + LANES * v, load(context + LANES * v) + on_contexts[i][v]);
    }
    if (sides & TAKERS) UNROLLED for (int j = 0; j < SHARED; j++) {
        float *negative = batch->negatives[j] + c;
        ACROSS(v) store(negative + LANES * v, load(negative + LANES * v) + on_negatives[j][v]);
    }
#undef FETCH
}

/* Train the first n places of these sides. */
INLINE void train_sides(ptrdiff_t size, const Batch *batch, const Batch *next, const int sides, const int n,
                        const int locked, float rate, Loss *loss) {
    _Alignas(64) float g[SHARED + 1][BATCH];
    batch_gradients(size, batch, sides, n, rate, loss, g);
    ptrdiff_t c = 0;
    if (LANES == 16) for (; c + 3 * LANES < size; c += 4 * LANES) update_columns(c, 4, batch, next, sides, n, locked, g);
    if (LANES == 16 && c + 2 * LANES < size) update_columns(c, 3, batch, next, sides, n, locked, g), c = size;
    for (; c + LANES < size; c += 2 * LANES) update_columns(c, 2, batch, next, sides, n, locked, g);
    if (c < size) update_columns(c, 1, batch, next, sides, n, locked, g);
}

/* Train `batch`, and start to fetch the rows of `next`. */
ENTRY void train_batch(const Model *model, const Batch *batch, const Batch *next, float rate, Loss *loss) {
    if (model->locks) train_sides(model->size, batch, next, PAIRS | TAKERS, BATCH, 1, rate, loss);
    else if (model->sharing == FEW_TAKERS || !batch->n_takers) {
        if (batch->n_pairs) train_sides(model->size, batch, next, PAIRS, BATCH, 0, rate, loss);
        if (batch->n_takers) train_sides(model->size, batch, next, TAKERS, FEW_TAKERS, 0, rate, loss);
    } else if (!batch->n_pairs) train_sides(model->size, batch, next, TAKERS, BATCH, 0, rate, loss);
    else train_sides(model->size, batch, next, PAIRS | TAKERS, BATCH, 0, rate, loss);
}
