/* A step of pairs. Compiled once a variant.
 *
 * With g[i] from the dot product of word w[i] and context c[i] at the start of the step, for each i in turn:
 *
 *     (w[i], c[i]) = (w[i] + lock * g[i] * c[i], c[i] + g[i] * w[i])
 *
 * This is bound by loads and stores, not by arithmetic.
 */

#define pair_dots NAMED(pair_dots)
#define move_pair_vectors NAMED(move_pair_vectors)
#define move_pairs NAMED(move_pairs)
#define attract NAMED(attract)

#define PAIRS_DOTTED 4 /* Their eight addresses fill the integer registers. */

/* The dot products, as the halves that finish_sums takes. */
INLINE void pair_dots(ptrdiff_t size, const Attraction *step, vec halves[STEP / 2]) {
    for (int first = 0; first < STEP; first += PAIRS_DOTTED) {
        float *const *words = step->words.rows + first;
        float *const *contexts = step->contexts.rows + first;
        vec sums[PAIRS_DOTTED] = {{0}};
        ptrdiff_t column = 0;
        do {
            UNROLLED for (int i = 0; i < PAIRS_DOTTED; i++) sums[i] += load(words[i] + column) * load(contexts[i] + column);
            column += LANES;
        } while (column < size);
        UNROLLED for (int i = 0; i < PAIRS_DOTTED; i += 2) halves[(first + i) / 2] = add_neighbours(sums[i], sums[i + 1]);
    }
}

/* Move the first `width` vectors of a word and a context, which lie in one cache line each. */
INLINE void move_pair_vectors(const int width, float *word, float *context, float word_g, float context_g) {
    vec words[LINE_VECTORS], contexts[LINE_VECTORS];
    UNROLLED for (int v = 0; v < width; v++) {
        words[v] = load_once(word + v * LANES);
        contexts[v] = load_once(context + v * LANES);
    }
    UNROLLED for (int v = 0; v < width; v++) store(word + v * LANES, words[v] + word_g * contexts[v]);
    UNROLLED for (int v = 0; v < width; v++) store(context + v * LANES, contexts[v] + context_g * words[v]);
}

/* Each line that is written also starts to fetch a line of the next step. */
ENTRY void move_pairs(ptrdiff_t size, const Attraction *step, const Attraction *next, const float *word_g,
                      const float *context_g) {
    for (int i = 0; i < STEP; i++) {
        float *word = step->words.rows[i];
        float *context = step->contexts.rows[i];
        const float *next_word = next->words.rows[i];
        const float *next_context = next->contexts.rows[i];
        const float on_word = word_g[i];
        const float on_context = context_g[i];
        ptrdiff_t column = 0;
        for (; column + LINE_FLOATS - LANES < size; column += LINE_FLOATS) {
            __builtin_prefetch(next_word + column, 1);
            __builtin_prefetch(next_context + column, 1);
            move_pair_vectors(LINE_VECTORS, word + column, context + column, on_word, on_context);
        }
        for (; column < size; column += LANES) {
            __builtin_prefetch(next_word + column, 1);
            __builtin_prefetch(next_context + column, 1);
            move_pair_vectors(1, word + column, context + column, on_word, on_context);
        }
    }
}

/* Train `step`, and start to fetch the rows of `next`. */
ENTRY void attract(const Model *model, const Attraction *step, const Attraction *next, float rate, Loss *loss) {
    _Alignas(64) float g[STEP], locked_g[STEP];
    vec halves[STEP / 2];
    pair_dots(model->size, step, halves);

    Loss sum = *loss;
    vec pulls = {0};
    UNROLLED for (int i = 0; i < STEP; i += LANES) {
        const vec found = gradients(finish_sums(halves + i / 2), splat(1.0f), rate, filled(&step->words, i), &sum);
        store(g + i, found);
        pulls += found;
    }
    *loss = sum;
    settle_loss(loss);

    if (could_overshoot(pulls, rate)) damp_attraction(step, rate, g);
    move_pairs(model->size, step, next, with_locks(model, &step->words, 1, g, locked_g), g);
}
