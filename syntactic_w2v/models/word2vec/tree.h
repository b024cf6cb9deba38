/* Hierarchical softmax: each node on a context's path has label +1 for branch 0, and -1 for branch 1.
 * Compiled once a variant. */

#define descend NAMED(descend)
#define train_paths NAMED(train_paths)

#define TOGETHER 4 /* Words of a bag that go down its path at once, so that each node is written once for them all. */

/* Train m words against n <= BATCH steps of a path. */
INLINE void descend(const Model *model, const int32_t *words, const int m, const int32_t *steps, int n, float rate,
                    Loss *loss) {
    float *inputs[TOGETHER], *nodes[BATCH];
    _Alignas(64) float labels[BATCH], g[TOGETHER][BATCH];
    UNROLLED for (int r = 0; r < m; r++) inputs[r] = model->words + words[r] * model->stride;
    for (int i = 0; i < BATCH; i++) {
        int32_t step = steps[i < n ? i : n - 1];
        nodes[i] = model->nodes + (step >> 1) * model->stride;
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
    EACH_VECTOR(c, model) {
        vec w[TOGETHER], moved[TOGETHER] = {{0}};
        UNROLLED for (int r = 0; r < m; r++) w[r] = load(inputs[r] + c);
        for (int i = 0; i < n; i++) {
            vec t = load(nodes[i] + c), pulled = t;
            UNROLLED for (int r = 0; r < m; r++) moved[r] += g[r][i] * t, pulled += g[r][i] * w[r];
            store(nodes[i] + c, pulled);
        }
        UNROLLED for (int r = 0; r < m; r++)
            store(inputs[r] + c, load(inputs[r] + c) + (model->locks ? model->locks[words[r]] : 1.0f) * moved[r]);
    }
}

/* Train every word of the bags down its context's path, and return the loss. */
ENTRY double train_paths(const Model *shared, Bags bags, float rate) {
    const Model copy = *shared, *model = &copy;
    const int64_t *starts = model->paths.starts;
    const int32_t *steps = model->paths.items;
    Loss loss = no_loss();
    for (int32_t bag = 0; bag < bags.n; bag++) __builtin_prefetch(steps + starts[bags.contexts[bag]]);
    for (int32_t bag = 0; bag < bags.n; bag++) {
        if (bag + 1 < bags.n) {
            const int64_t *coming = starts + bags.contexts[bag + 1];
            for (int64_t at = coming[0] + 6; at < coming[1]; at++)
                FETCH_ROW(model->nodes + (steps[at] >> 1) * model->stride, model);
            FETCH_ROW(model->words + bags.words[bags.offsets[bag + 2] - 1] * model->stride, model);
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
    return total_loss(&loss);
}
