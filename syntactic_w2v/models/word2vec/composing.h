/* Rows of a thread's own that stand for sums of the model's rows. Compiled once a variant. */

#define compose NAMED(compose)
#define spread NAMED(spread)

/* Put the scaled sum of n of the model's rows in `row`, and again in `original`. */
INLINE void compose(const Model *model, const int32_t *ids, int64_t n, float scale, float *row, float *original) {
    EACH_VECTOR(c, model) {
        vec sum = splat(0.0f);
        for (int64_t i = 0; i < n; i++) sum += load(model->words + ids[i] * model->stride + c);
        store(row + c, sum * scale);
        store(original + c, sum * scale);
    }
}

/* Add to each of those rows the scaled change since `compose`. */
INLINE void spread(const Model *model, const int32_t *ids, int64_t n, float scale, const float *row,
                   const float *original) {
    EACH_VECTOR(c, model) {
        vec change = scale * (load(row + c) - load(original + c));
        for (int64_t i = 0; i < n; i++) {
            float *to = model->words + ids[i] * model->stride + c;
            store(to, load(to) + (model->locks ? model->locks[ids[i]] : 1.0f) * change);
        }
    }
}
