/* The logistic loss and its gradient, on a vector of dot products. Compiled once a variant.
 *
 * An input row w, a target row t and a label y of +1 or -1 have the loss log(1 + exp(-y w.t)). With
 * g = rate * y * sigmoid(-y w.t), the step is w += g t and t += g w.
 *
 * Steps are in proportion to the rows' lengths, so at a high rate long rows that are often wrong would grow without
 * bound. Beyond -y w.t = FAR_WRONG, g therefore falls as 1 / |w.t|, where word2vec drops it to nothing.
 */
#include <math.h>

#define Loss NAMED(Loss)
#define no_loss NAMED(no_loss)
#define total_loss NAMED(total_loss)
#define settle_loss NAMED(settle_loss)
#define add_repeated_loss NAMED(add_repeated_loss)
#define lane_numbers NAMED(lane_numbers)
#define lanes_below NAMED(lanes_below)
#define gradients NAMED(gradients)

/* log(1 + exp(z)) is max(z, 0) + log(1 + exp(-|z|)). The second terms are multiplied, with the exponent of the
 * product kept apart, so that the hot loop takes no logarithm. */
typedef struct {
    vec twice_excess, product;
    ivec exponent;
    int32_t batches;
    double total;
} Loss;

INLINE Loss no_loss(void) { return (Loss){.product = splat(1.0f)}; }

ENTRY double total_loss(Loss *loss) {
    double total = loss->total, product = 1.0;
    for (int lane = 0; lane < LANES; lane++) {
        total += 0.5 * loss->twice_excess[lane] + loss->exponent[lane] * 0.6931471805599453;
        product *= loss->product[lane];
    }
    *loss = no_loss();
    return loss->total = total + log(product);
}

/* Due after at most 100 calls of `gradients`, before the product overflows. */
INLINE void settle_loss(Loss *loss) {
    ivec product = (ivec)loss->product;
    loss->exponent += (product >> 23) - 127;
    loss->product = (vec)((product & 0x007FFFFF) | 0x3F800000);
    if (++loss->batches == 64) total_loss(loss); /* Into float64, before float32 loses digits. */
}

/* Add each lane of `once`, which is the loss of a few calls of `gradients`, 1 or 4 times. That counts as four
 * times as many calls. */
INLINE void add_repeated_loss(Loss *loss, const Loss *once, vec times) {
    const vec squared = once->product * once->product;
    loss->product *= choose(times > 1.0f, squared * squared, once->product);
    loss->twice_excess += times * once->twice_excess;
}

INLINE ivec lane_numbers(void) {
    static const int32_t lanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return *(const ivec *)lanes;
}

INLINE ivec lanes_below(int n) { return lane_numbers() < n; }

/* g in the `live` lanes, whose loss is added, and 0 in the others. */
INLINE vec gradients(vec dots, vec labels, float rate, ivec live, Loss *loss) {
    vec z = (vec)((ivec)(-labels * dots) & live), size = absolute(z);
    vec e = (vec)((ivec)exp_of_negative(size) & live), denominator = 1.0f + e;
    loss->twice_excess += z + size; /* In this form it keeps a NaN. */
    loss->product *= denominator;
    return rate * labels * choose(z > 0.0f, splat(1.0f), e) / choose(z > FAR_WRONG, z * (1 / FAR_WRONG), denominator);
}
