/* GloVe's AdaGrad steps. Compiled once a variant.
 *
 * An entry with word row w, context row c, biases a and b, count x and weight f has the error
 * e = w.c + a + b - log x and the loss f e^2 / 2. As in the authors' program, each parameter moves by -g / sqrt(G),
 * and then G, which starts at 1, grows by g^2. For w, g is rate f e c; for c, rate f e w; for a bias, f e.
 */
#include <math.h>

#include "../../native/schedule.h"
#include "entries.h"

#define inverse_root NAMED(inverse_root)
#define lane_sum NAMED(lane_sum)
#define adagrad NAMED(adagrad)
#define adagrad_bias NAMED(adagrad_bias)

/* 1 / sqrt(x) to 0.09%, which is ample for a learning rate: an estimate from the exponent, then one of Newton's
 * steps, with the two constants fitted together. The processors' own estimates differ between makers, and an
 * exact root and division would take most of a step's time. */
INLINE vec inverse_root(vec x) {
    vec y = (vec)(0x5F0B3C00 - ((ivec)x >> 1));
    return y * (1.891f - x * y * y);
}

INLINE float lane_sum(vec x) {
#if LANES == 16
    x = add_quads(x, x);
#endif
#if LANES >= 8
    x = add_quads(x, x);
#endif
    x = add_neighbours(x, x);
    return x[0] + x[1];
}

INLINE void adagrad(float *values, float *squares, vec value, vec gradient) {
    vec sum = load(squares);
    store(values, value - gradient * inverse_root(sum));
    store(squares, sum + gradient * gradient);
}

INLINE void adagrad_bias(float *bias, float gradient) {
    bias[0] -= gradient / sqrtf(bias[1]);
    bias[1] += gradient * gradient;
}

/* Take a step for each entry in turn, and return the summed loss. */
ENTRY double NAMED(train_entries)(const Factors *shared, const Entry *entries, int64_t n) {
    enum { AHEAD = 4 };
    const Factors model = *shared; /* A local, which stores to the rows cannot alias. */
    const ptrdiff_t squares = model.padded_size, bias = 2 * squares, stride = bias + LINE_FLOATS;
    double loss = 0.0;
    for (int64_t i = 0; i < n && !stopped(model.stop); i++) {
        const Entry entry = entries[i], later = entries[i + AHEAD < n ? i + AHEAD : i];
        float *word = model.words + entry.word * stride, *context = model.contexts + entry.context * stride;
        const float *later_word = model.words + later.word * stride;
        const float *later_context = model.contexts + later.context * stride;

        vec products = splat(0.0f);
        for (ptrdiff_t c = 0; c < model.size; c += LANES) {
            products += load(word + c) * load(context + c);
            if (c % LINE_FLOATS == 0) __builtin_prefetch(later_word + c), __builtin_prefetch(later_context + c);
        }
        float error = lane_sum(products) + (word[bias] + context[bias] - entry.log_count);
        float weighted = entry.weight * error;
        loss += 0.5 * weighted * error;

        vec scale = splat(model.rate * weighted);
        for (ptrdiff_t c = 0; c < model.size; c += LANES) {
            vec w = load(word + c), t = load(context + c);
            adagrad(word + c, word + squares + c, w, scale * t);
            adagrad(context + c, context + squares + c, t, scale * w);
            if (c % LINE_FLOATS == 0)
                __builtin_prefetch(later_word + squares + c), __builtin_prefetch(later_context + squares + c);
        }
        adagrad_bias(word + bias, weighted);
        adagrad_bias(context + bias, weighted);
        __builtin_prefetch(later_word + bias), __builtin_prefetch(later_context + bias);
    }
    return loss;
}
