/* The one classifier: hidden = max(0, the sum of a row for each feature), and a class's score is the product of
 * its output row with that. Included by variants.h, once a variant.
 *
 * It learns in floats. It then runs in 16-bit integers, which halve the memory read and give the same answers on
 * every processor.
 */
#define Hidden NAMED(Hidden)
#define shorts NAMED(shorts)
#define pick_rows NAMED(pick_rows)
#define activate NAMED(activate)
#define best_of NAMED(best_of)
#define teach NAMED(teach)
#define update_rows NAMED(update_rows)

typedef uint16_t shorts __attribute__((vector_size(4 * LANES), aligned(2), may_alias));

/* One decision's activations, and what has been taught since they were found. */
typedef struct {
    float real[WIDTH], gradient[WIDTH];
    int16_t whole[WIDTH];
    int32_t taught;
} __attribute__((aligned(64))) Hidden;

/* Finds a decision's rows, and starts to fetch them. Other decisions are made while they come. */
INLINE void pick_rows(Network *net, const int32_t *const *places, Picked *picked, int learning) {
    const int64_t row_bytes = WIDTH * (int64_t)(learning ? sizeof(float) : sizeof(int16_t));
    const uint32_t dropped_below = (uint32_t)(net->dropout * 256);
    const Feature *feature = net->features, *end = feature + net->n_features;
    const char *rows = net->rows;
    uint64_t bits = 0;
    int n = 0;
    for (int i = 0; feature < end; i++, feature++) {
        uint32_t id = (uint32_t)places[feature->place][feature->column];
        uint32_t row = (uint32_t)feature->first_row + UNKNOWN + ((id - UNKNOWN) & -(id < (uint32_t)feature->size));
        picked->rows[n] = row;
        if (feature->size > CACHED_ROWS)
            for (int64_t at = 0; at < row_bytes; at += 64) __builtin_prefetch(rows + row * row_bytes + at);
        if (learning) bits = i % 8 ? bits >> 8 : random_next(&net->random);
        n += !learning || (bits & 255) >= dropped_below;
    }
    picked->n = n;
}

INLINE void activate(const Network *net, const Picked *picked, Hidden *hidden, int learning) {
    const int64_t n = picked->n;
    hidden->taught = 0;
    if (learning) {
        vec sums[WIDTH / LANES];
        UNROLLED for (int j = 0; j < WIDTH / LANES; j++) sums[j] = splat(0);
        for (int i = 0; i < n; i++) {
            const float *row = (const float *)net->rows + picked->rows[i] * (int64_t)WIDTH;
            UNROLLED for (int j = 0; j < WIDTH / LANES; j++) sums[j] += load(row + j * LANES);
        }
        UNROLLED for (int j = 0; j < WIDTH / LANES; j++)
            store(hidden->real + j * LANES, choose(sums[j] > 0.0f, sums[j], splat(0)));
    } else {
        shorts sums[WIDTH / LANES / 2];
        UNROLLED for (int j = 0; j < WIDTH / LANES / 2; j++) sums[j] = (shorts){0};
        _Pragma("GCC unroll 4") for (int i = 0; i < n; i++) {
            const shorts *row = (const shorts *)((const int16_t *)net->rows + picked->rows[i] * (int64_t)WIDTH);
            UNROLLED for (int j = 0; j < WIDTH / LANES / 2; j++) sums[j] += row[j];
        }
        UNROLLED for (int j = 0; j < WIDTH / LANES / 2; j++) ((shorts *)hidden->whole)[j] = sums[j] & ((sums[j] >> 15) - 1);
    }
}

/* The index of the best of n classes, and of equals the first. Learning leaves their scores in the network. */
INLINE int best_of(Network *net, const Hidden *hidden, const int32_t *classes, int n, int learning) {
    int best = 0;
    if (learning) {
        for (int i = 0; i < n; i++) {
            const float *output = (const float *)net->outputs + classes[i] * (int64_t)WIDTH;
            vec sums[4] = {splat(0), splat(0), splat(0), splat(0)};
            for (int64_t at = 0; at < WIDTH; at += 4 * LANES)
                UNROLLED for (int j = 0; j < 4; j++)
                    sums[j] += load(output + at + j * LANES) * load(hidden->real + at + j * LANES);
            vec sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
            float score = 0;
            UNROLLED for (int j = 0; j < LANES; j += 4) score += (sum[j] + sum[j + 1]) + (sum[j + 2] + sum[j + 3]);
            net->scores[i] = score;
            best = score > net->scores[best] ? i : best;
        }
        return best;
    }
    int32_t most = INT32_MIN;
    for (int i = 0; i < n; i++) {
        const int16_t *output = (const int16_t *)net->outputs + classes[i] * (int64_t)WIDTH;
        int32_t score = 0;
        for (int64_t at = 0; at < WIDTH; at++) score += output[at] * hidden->whole[at];
        best = score > most ? i : best;
        most = score > most ? score : most;
    }
    return best;
}

/* After best_of: a step down the loss, which is -log of the softmax's total for the right classes. Those are the one
 * named `right`, or, if that is negative, the choices whose bits are set in ~right. */
INLINE void teach(Network *net, Hidden *hidden, const int32_t *classes, int n, int best, int32_t right) {
    const float negligible = 0.005f; /* Most decisions are soon sure and right, and skipping them halves the time. */
    float *odds = net->scores, most = odds[best], total = 0, total_right = 0;
#define IS_RIGHT(i) (right < 0 ? ~right >> (i) & 1 : classes[i] == right)
    for (int i = 0; i < n; i += LANES) store(odds + i, exp_of_negative(absolute(most - load(odds + i))));
    for (int i = 0; i < n; i++) total += odds[i], total_right += IS_RIGHT(i) ? odds[i] : 0;
    if (!(total_right > 0) || total - total_right < 2 * negligible * total) return;
    if (!hidden->taught)
        for (int64_t at = 0; at < WIDTH; at += LANES) store(hidden->gradient + at, splat(0));
    hidden->taught = 1;
    for (int i = 0; i < n; i++) {
        float error = (IS_RIGHT(i) ? odds[i] / total_right : 0) - odds[i] / total;
        if (error < negligible / 10 && error > -negligible / 10) continue;
        float *output = (float *)net->outputs + classes[i] * (int64_t)WIDTH, step = net->output_rate * error;
        for (int64_t at = 0; at < WIDTH; at += LANES) {
            vec weights = load(output + at);
            store(hidden->gradient + at, load(hidden->gradient + at) + error * weights);
            store(output + at, weights + step * load(hidden->real + at));
        }
    }
#undef IS_RIGHT
}

/* Pass what was taught on to the features' rows, by AdaGrad with one sum for each row. */
INLINE void update_rows(Network *net, const Picked *picked, Hidden *hidden) {
    if (!hidden->taught) return;
    vec gradient[WIDTH / LANES], squares = splat(0);
    UNROLLED for (int j = 0; j < WIDTH / LANES; j++) {
        gradient[j] = choose(load(hidden->real + j * LANES) > 0.0f, load(hidden->gradient + j * LANES), splat(0));
        squares += gradient[j] * gradient[j];
    }
    float square = 0, steps[MOST_FEATURES];
    UNROLLED for (int j = 0; j < LANES; j++) square += squares[j];
    for (int i = 0; i < picked->n; i++)
        steps[i] = net->rate / __builtin_sqrtf(net->squares[picked->rows[i]] += square);
    for (int i = 0; i < picked->n; i++) {
        float *row = (float *)net->rows + picked->rows[i] * (int64_t)WIDTH;
        UNROLLED for (int j = 0; j < WIDTH / LANES; j++)
            store(row + j * LANES, load(row + j * LANES) + steps[i] * gradient[j]);
    }
}
