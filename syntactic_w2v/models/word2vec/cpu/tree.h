/* Hierarchical softmax: each node on a context's path has label +1 for branch 0, and -1 for branch 1.
 * Compiled once a variant. */

#define update_path NAMED(update_path)
#define descend NAMED(descend)
#define train_paths NAMED(train_paths)

#define TOGETHER 4 /* Words of a bag that go down its path at once, so that each node is written once for them all. */

/* Update `width` vectors of every row from float c on. */
INLINE void update_path(ptrdiff_t c, const int width, float *const *inputs, const int m,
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
        store(inputs[r] + c + LANES * v, load(inputs[r] + c + LANES * v) + moved[r][v]);
}

/* Train m words against n <= BATCH steps of a path. */
INLINE void descend(const Model *model, const int32_t *words, const int m, const int32_t *steps, int n, float rate,
                    Loss *loss) {
    float *inputs[TOGETHER], *nodes[BATCH];
    _Alignas(64) float labels[BATCH], g[TOGETHER][BATCH];
    UNROLLED for (int r = 0; r < m; r++) inputs[r] = model->words + words[r] * model->stride;
    int32_t padded[BATCH];
    UNROLLED for (int i = 0; i < BATCH; i++) padded[i] = steps[i < n ? i : n - 1];
    for (int i = 0; i < BATCH; i++)
        nodes[i] = model->nodes + (padded[i] >> 1) * model->stride, labels[i] = (float)(1 - 2 * (padded[i] & 1));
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
        update_path(c, widest, inputs, m, nodes, n, g);
    if (widest == 4 && c + 2 * LANES < model->size) update_path(c, 3, inputs, m, nodes, n, g);
    else for (; c < model->size; c += LANES) update_path(c, 1, inputs, m, nodes, n, g);
}

/* Train every word of each bag down the bag's path, and return the loss. */
ENTRY double train_paths(const Model *shared, Bags bags, Lists paths, float rate) {
    const Model copy = *shared, *model = &copy;
    const int32_t *steps = paths.items;
    Loss loss = no_loss();
    for (int32_t bag = 0; bag < bags.n; bag++) {
        const int64_t *path = paths.starts + bag;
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
    return total_loss(&loss);
}
