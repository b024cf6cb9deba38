/* Hierarchical softmax: each node on a context's path has label +1 for branch 0, and -1 for branch 1.
 * Compiled once a variant. */

#define update_path NAMED(update_path)
#define descend NAMED(descend)
#define train_paths NAMED(train_paths)

#define TOGETHER 4 /* Words of a bag that go down its path at once, so that each node is written once for them all. */

/* Update `width` vectors of every row from float c on. */
INLINE void update_path(ptrdiff_t c, const int width, float *const *inputs, const float *locks, const int m,
                        float *const *nodes, int n, float g[TOGETHER][BATCH]) {
    vec w[TOGETHER][4], moved[TOGETHER][4] = {{{0}}};
    UNROLLED for (int r = 0; r < m; r++) ACROSS(v) w[r][v] = load(inputs[r] + c + LANES * v);
    for (int i = 0; i < n; i++) {
        float *node = nodes[i] + c;
        vec factors[TOGETHER];
        UNROLLED for (int r = 0; r < m; r++) factors[r] = splat(g[r][i]);
        ACROSS(v) {
            vec t = load(node + LANES * v), pulled = t;
            UNROLLED for (int r = 0; r < m; r++) moved[r][v] += factors[r] * t, pulled += factors[r] * w[r][v];
            store(node + LANES * v, pulled);
        }
    }
    UNROLLED for (int r = 0; r < m; r++) ACROSS(v)
        store(inputs[r] + c + LANES * v, load(inputs[r] + c + LANES * v) + locks[r] * moved[r][v]);
}

/* Train m words against n <= BATCH steps of a path. */
INLINE void descend(const Model *model, const int32_t *words, const int m, const int32_t *steps, int n, float rate,
                    Loss *loss) {
    float *inputs[TOGETHER], *nodes[BATCH], locks[TOGETHER];
    _Alignas(64) float labels[BATCH], g[TOGETHER][BATCH];
    UNROLLED for (int r = 0; r < m; r++)
        inputs[r] = model->words + words[r] * model->stride, locks[r] = model->locks ? model->locks[words[r]] : 1.0f;
    int32_t padded[BATCH];
    UNROLLED for (int i = 0; i < BATCH; i++) padded[i] = steps[i < n ? i : n - 1];
    for (int i = 0; i < BATCH; i++) {
        int32_t step = padded[i], in_crown = (step >> 1) - model->crown.first;
        float *matrix = in_crown < 0 ? model->nodes : model->crown.rows;
        nodes[i] = matrix + (in_crown < 0 ? step >> 1 : in_crown) * model->stride;
        labels[i] = (float)(1 - 2 * (step & 1));
    }
    vec halves[TOGETHER][BATCH / 2];
    for (int i = 0; i < BATCH; i += 4) {
        vec sums[TOGETHER][4] = {{{0}}};
        if (i < n) EACH_VECTOR(c, model) {
            vec t[4];
            UNROLLED for (int j = 0; j < 4; j++) t[j] = load(nodes[i + j] + c);
            UNROLLED for (int r = 0; r < m; r++) UNROLLED for (int j = 0; j < 4; j++)
                sums[r][j] += load(inputs[r] + c) * t[j];
        }
        UNROLLED for (int r = 0; r < m; r++) UNROLLED for (int j = 0; j < 4; j += 2)
            halves[r][(i + j) / 2] = add_neighbours(sums[r][j], sums[r][j + 1]);
    }
    for (int i = 0; i < n; i += LANES) UNROLLED for (int r = 0; r < m; r++)
        store(g[r] + i, gradients(finish_sums(halves[r] + i / 2), load(labels + i), rate, lanes_below(n - i), loss));
    settle_loss(loss);
    const int widest = m == 1 ? 4 : LANES == 16 || m == 2 ? 2 : 1;
    ptrdiff_t c = 0;
    for (; c + (widest - 1) * LANES < model->size; c += widest * LANES)
        update_path(c, widest, inputs, locks, m, nodes, n, g);
    if (widest == 4 && c + 2 * LANES < model->size) update_path(c, 3, inputs, locks, m, nodes, n, g);
    else for (; c < model->size; c += LANES) update_path(c, 1, inputs, locks, m, nodes, n, g);
}

/* Train every word of the bags down its context's path, and return the loss. */
ENTRY double train_paths(const Model *shared, Bags bags, float rate) {
    const Model copy = *shared, *model = &copy;
    const int64_t *starts = model->paths.starts;
    const int32_t *steps = model->paths.items;
    const ptrdiff_t stride = model->stride;
    const Crown crown = model->crown;
    Model top = {.words = model->nodes, .stride = stride, .size = model->size};
    for (int32_t i = 0, node = crown.first; crown.rows && i < CROWN; i++, node++)
        compose(&top, &node, 1, 1.0f, crown.rows + i * stride, crown.rows + (CROWN + i) * stride);
    Loss loss = no_loss();
    for (int32_t bag = 0; bag < bags.n; bag++) {
        __builtin_prefetch(steps + starts[bags.contexts[bag]]);
        __builtin_prefetch(steps + starts[bags.contexts[bag] + 1] - 1);
    }
    for (int32_t bag = 0; bag < bags.n; bag++) {
        if (bag + 2 < bags.n) {
            const int64_t *coming = starts + bags.contexts[bag + 2];
            for (int64_t at = coming[0] + 5; at < coming[1]; at++) /* The first levels are in the cache. */
                FETCH_ROW(model->nodes + (steps[at] >> 1) * stride, model);
            FETCH_ROW(model->words + bags.words[bags.offsets[bag + 3] - 1] * stride, model);
        }
        const int64_t *path = starts + bags.contexts[bag];
        for (int32_t first = bags.offsets[bag], end = bags.offsets[bag + 1]; first < end; first += TOGETHER)
            for (int64_t at = path[0]; at < path[1]; at += BATCH) {
                int n = path[1] - at < BATCH ? (int)(path[1] - at) : BATCH;
                switch (end - first) {
                case 1: descend(model, bags.words + first, 1, steps + at, n, rate, &loss); break;
                case 2: descend(model, bags.words + first, 2, steps + at, n, rate, &loss); break;
                case 3: descend(model, bags.words + first, 3, steps + at, n, rate, &loss); break;
                default: descend(model, bags.words + first, TOGETHER, steps + at, n, rate, &loss);
                }
            }
    }
    for (int32_t i = 0; crown.rows && i < CROWN; i++) FETCH_ROW(model->nodes + (crown.first + i) * stride, model);
    for (int32_t i = 0, node = crown.first; crown.rows && i < CROWN; i++, node++)
        spread(&top, &node, 1, crown.share, crown.rows + i * stride, crown.rows + (CROWN + i) * stride);
    return total_loss(&loss);
}
