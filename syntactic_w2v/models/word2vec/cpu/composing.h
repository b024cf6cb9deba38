/* Rows of a thread's own that stand for sums of the model's rows. Compiled once a variant.
 *
 * The number of rows is unpredictable, so each loop over them costs a mispredicted branch. A loop therefore takes
 * as many vectors of every row as the registers hold.
 */

#define compose_columns NAMED(compose_columns)
#define spread_columns NAMED(spread_columns)
#define compose NAMED(compose)
#define spread NAMED(spread)

#define WIDEST 8
#define IN_WIDTH(width, function, ...) \
    case width: function(c, width, __VA_ARGS__); break;
#define IN_WIDTHS(...)                                                                                      \
    for (ptrdiff_t c = 0; c < model->size; c += WIDEST * LANES) switch ((model->size - c + LANES - 1) / LANES) { \
        default:                                                                                            \
            IN_WIDTH(8, __VA_ARGS__) IN_WIDTH(7, __VA_ARGS__) IN_WIDTH(6, __VA_ARGS__) IN_WIDTH(5, __VA_ARGS__) \
            IN_WIDTH(4, __VA_ARGS__) IN_WIDTH(3, __VA_ARGS__) IN_WIDTH(2, __VA_ARGS__) IN_WIDTH(1, __VA_ARGS__) \
        }

INLINE void compose_columns(ptrdiff_t c, const int width, const Model *model, const int32_t *ids, int64_t n,
                            float scale, float *row, float *original) {
    vec sum[WIDEST] = {{0}};
    for (int64_t i = 0; i < n; i++) {
        const float *from = model->words + ids[i] * model->stride + c;
        ACROSS(v) sum[v] += load(from + LANES * v);
    }
    ACROSS(v) store(row + c + LANES * v, sum[v] * scale), store(original + c + LANES * v, sum[v] * scale);
}

INLINE void spread_columns(ptrdiff_t c, const int width, const Model *model, const int32_t *ids, int64_t n,
                           float scale, const float *row, const float *original) {
    vec change[WIDEST];
    ACROSS(v) change[v] = scale * (load(row + c + LANES * v) - load(original + c + LANES * v));
    for (int64_t i = 0; i < n; i++) {
        float *to = model->words + ids[i] * model->stride + c;
        ACROSS(v) store(to + LANES * v, load(to + LANES * v) + change[v]);
    }
}

/* Put the scaled sum of n of the model's rows in `row`, and again in `original`. */
ENTRY void compose(const Model *model, const int32_t *ids, int64_t n, float scale, float *row, float *original) {
    IN_WIDTHS(compose_columns, model, ids, n, scale, row, original)
}

/* Add to each of those rows the scaled change since `compose`. */
ENTRY void spread(const Model *restrict model, const int32_t *ids, int64_t n, float scale, const float *row,
                  const float *original) {
    IN_WIDTHS(spread_columns, model, ids, n, scale, row, original)
}
