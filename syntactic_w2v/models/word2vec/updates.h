/* Gradient steps on the logistic loss. Compiled once a variant.
 *
 * An input row w, a target row t and a label y of +1 or -1 have the loss log(1 + exp(-y w.t)). With
 * g = rate * y * sigmoid(-y w.t), the step is w += g t and t += g w. Each function takes all its dot products
 * first, then one vector of sigmoids, then updates the rows in order, so a row that occurs twice loses nothing.
 */
#include <math.h>

#include "job.h"

#define Loss NAMED(Loss)
#define no_loss NAMED(no_loss)
#define total_loss NAMED(total_loss)
#define gradients NAMED(gradients)
#define paired_dots NAMED(paired_dots)
#define attract NAMED(attract)
#define repel_few NAMED(repel_few)
#define repel NAMED(repel)
#define descend NAMED(descend)

#define EACH_VECTOR(c, model) for (ptrdiff_t c = 0, c##_end = (model)->size; c < c##_end; c += LANES)

/* log(1 + exp(z)) is max(z, 0) + log(1 + exp(-|z|)). The second terms are multiplied, with the exponent of the
 * product kept apart, so that the hot loop takes no logarithm. */
typedef struct {
    vec excess, product;
    ivec exponent;
    int32_t terms;
    double total;
} Loss;

INLINE Loss no_loss(void) { return (Loss){.product = splat(1.0f)}; }

ENTRY double total_loss(Loss *loss) {
    double total = loss->total, product = 1.0;
    for (int lane = 0; lane < LANES; lane++) {
        total += (double)loss->excess[lane] + loss->exponent[lane] * 0.6931471805599453;
        product *= loss->product[lane];
    }
    *loss = no_loss();
    return loss->total = total + log(product);
}

/* g for each lane, and the loss of the first `live` lanes. */
INLINE vec gradients(vec dots, vec labels, float rate, int live, Loss *loss) {
    static const int32_t lanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    ivec counted = *(const ivec *)lanes < live;
    vec z = -labels * dots, size = absolute(z), e = exp_of_negative(size), denominator = 1.0f + e;
    loss->excess += choose(counted, 0.5f * (z + size), splat(0.0f)); /* In this form it keeps a NaN. */
    ivec product = (ivec)(loss->product * choose(counted, denominator, splat(1.0f)));
    loss->exponent += (product >> 23) - 127;
    loss->product = (vec)((product & 0x007FFFFF) | 0x3F800000);
    if (++loss->terms == 256) total_loss(loss); /* Into float64, before float32 loses digits. */
    return rate * labels * choose(z > 0.0f, splat(1.0f), e) / denominator;
}

/* Lane i is inputs[i].targets[i], for i below n rounded up to a multiple of four. */
INLINE vec paired_dots(const Model *model, float *const *inputs, float *const *targets, int n) {
    vec halves[LANES / 2] = {{0}};
    UNROLLED for (int i = 0; i < LANES; i += 4) {
        if (i >= n) break;
        vec sums[4] = {{0}};
        EACH_VECTOR(c, model) {
            UNROLLED for (int j = 0; j < 4; j++) sums[j] += load(inputs[i + j] + c) * load(targets[i + j] + c);
        }
        halves[i / 2] = add_neighbours(sums[0], sums[1]);
        halves[i / 2 + 1] = add_neighbours(sums[2], sums[3]);
    }
    return finish_sums(halves);
}

/* Below, arrays of rows hold BATCH readable rows, of which the first n train. `locks` scale the inputs' updates,
 * and may be NULL. */

/* Label +1 for each input with its own target. */
INLINE void attract(const Model *model, float *const *inputs, float *const *targets, const float *locks, int n,
                    float rate, Loss *loss) {
    float g[BATCH];
    for (int i = 0; i < n; i += LANES)
        store(g + i, gradients(paired_dots(model, inputs + i, targets + i, n - i), splat(1.0f), rate, n - i, loss));
    for (int i = 0; i < n; i++) {
        float *input = inputs[i], *target = targets[i];
        vec to_target = splat(g[i]), to_input = splat(locks ? g[i] * locks[i] : g[i]);
        EACH_VECTOR(c, model) {
            vec w = load(input + c), t = load(target + c);
            store(input + c, w + to_input * t);
            store(target + c, t + to_target * w);
        }
    }
}

/* Label -1 for every input with each of k targets, which stay in registers. This loop is bound by arithmetic,
 * so it is the place to fetch from memory the 3 * BATCH `upcoming` rows, and the k targets after these. */
INLINE void repel_few(const Model *model, float *const *inputs, float *const *targets, const int k,
                      const float *locks, int n, float rate, Loss *loss, float *const *upcoming) {
    enum { TILE = LANES == 16 ? 4 : 2 }; /* Inputs whose sums fit in the registers. */
    vec halves[SHARED][BATCH / 2];
    float g[SHARED][BATCH];
    for (int i = 0; i < BATCH; i += TILE) {
        vec sums[SHARED][TILE];
        UNROLLED for (int j = 0; j < k; j++) UNROLLED for (int r = 0; r < TILE; r++) sums[j][r] = splat(0.0f);
        EACH_VECTOR(c, model) {
            vec w[TILE];
            UNROLLED for (int r = 0; r < TILE; r++) w[r] = load(inputs[i + r] + c);
            UNROLLED for (int j = 0; j < k; j++) {
                vec t = load(targets[j] + c);
                UNROLLED for (int r = 0; r < TILE; r++) sums[j][r] += w[r] * t;
            }
            if (c % LINE_FLOATS == 0) UNROLLED for (int r = 0; r < TILE; r++) __builtin_prefetch(upcoming[i + r] + c);
        }
        UNROLLED for (int j = 0; j < k; j++) UNROLLED for (int r = 0; r < TILE; r += 2)
            halves[j][(i + r) / 2] = add_neighbours(sums[j][r], sums[j][r + 1]);
    }
    for (int i = 0; i < n; i += LANES) UNROLLED for (int j = 0; j < k; j++)
        store(g[j] + i, gradients(finish_sums(halves[j] + i / 2), splat(-1.0f), rate, n - i, loss));
    EACH_VECTOR(c, model) {
        vec t[SHARED], pull[SHARED];
        UNROLLED for (int j = 0; j < k; j++) {
            t[j] = load(targets[j] + c), pull[j] = splat(0.0f);
            if (c % LINE_FLOATS == 0) __builtin_prefetch(targets[k + j] + c);
        }
        float *following = inputs[0];
        for (int i = 0; i < n; i++) {
            float *input = following + c;
            following = inputs[(i + 1) & (BATCH - 1)]; /* Ahead of the store: see RUN in buckets.h. */
            vec w = load(input), moved = w;
            if (locks) moved = splat(0.0f);
            UNROLLED for (int j = 0; j < k; j++) moved += g[j][i] * t[j], pull[j] += g[j][i] * w;
            if (locks) moved = w + locks[i] * moved;
            store(input, moved);
            if (c % LINE_FLOATS == 0) {
                __builtin_prefetch(upcoming[BATCH + i] + c);
                __builtin_prefetch(upcoming[2 * BATCH + i] + c);
            }
        }
        UNROLLED for (int j = 0; j < k; j++) store(targets[j] + c, load(targets[j] + c) + pull[j]);
    }
}

/* repel_few, compiled for each k from 1 to SHARED. */
ENTRY void repel(const Model *model, float *const *inputs, float *const *targets, int k, const float *locks, int n,
                 float rate, Loss *loss, float *const *upcoming) {
#define REPEL(count)                                                                       \
    case count:                                                                            \
        if (locks) repel_few(model, inputs, targets, count, locks, n, rate, loss, upcoming); \
        else repel_few(model, inputs, targets, count, NULL, n, rate, loss, upcoming);        \
        break;
    switch (k) { REPEL(1) REPEL(2) REPEL(3) REPEL(4) REPEL(5) }
#undef REPEL
}

/* One input with each node on a context's path down the Huffman tree: +1 for branch 0, and -1 for branch 1. */
INLINE void descend(const Model *model, float *input, float lock, const uint32_t *steps, int length, float rate,
                    Loss *loss) {
    for (int start = 0; start < length; start += BATCH) {
        int n = length - start < BATCH ? length - start : BATCH;
        float *inputs[BATCH], *nodes[BATCH], labels[BATCH], g[BATCH];
        for (int i = 0; i < BATCH; i++) {
            uint32_t step = steps[start + (i < n ? i : 0)];
            inputs[i] = input;
            nodes[i] = model->nodes + (step >> 1) * model->stride;
            labels[i] = 1.0f - 2.0f * (step & 1);
        }
        for (int i = 0; i < n; i += LANES)
            store(g + i, gradients(paired_dots(model, inputs + i, nodes + i, n - i), load(labels + i), rate, n - i, loss));
        EACH_VECTOR(c, model) {
            vec w = load(input + c), moved = splat(0.0f);
            for (int i = 0; i < n; i++) {
                vec t = load(nodes[i] + c);
                moved += g[i] * t;
                store(nodes[i] + c, t + g[i] * w);
            }
            store(input + c, w + lock * moved);
        }
    }
}
