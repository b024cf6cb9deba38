/* A step of pairs. Compiled once a variant.
 *
 * With g[i] from the dot product of word w[i] and context c[i] at the start of the step:
 *
 *     w[i] += g[i] * c[i] * lock
 *     c[i] += g[i] * w[i]
 *
 * The pairs move a run of TAKEN at a time, from the rows as they were before the run. Those of a run often have one
 * context. Moved one by one, each word would take a part of the words before it along with that context, which draws
 * together the words that stand near each other, and makes the vectors more topical.
 *
 * This is bound by loads and stores, not by arithmetic.
 */

#define pair_dots NAMED(pair_dots)
#define move_run NAMED(move_run)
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

/* Move one vector of each row of a run. */
INLINE void move_run(ptrdiff_t column, float *const words[TAKEN], float *const contexts[TAKEN],
                     const vec on_words[TAKEN], const vec on_contexts[TAKEN]) {
    vec old_words[TAKEN];
    UNROLLED for (int i = 0; i < TAKEN; i++) old_words[i] = load_once(words[i] + column);
    UNROLLED for (int i = 0; i < TAKEN; i++)
        store(words[i] + column, load(words[i] + column) + on_words[i] * load(contexts[i] + column));
    UNROLLED for (int i = 0; i < TAKEN; i++)
        store(contexts[i] + column, load(contexts[i] + column) + on_contexts[i] * old_words[i]);
}

/* Each line that is written also starts to fetch a line of the next step. */
ENTRY void move_pairs(ptrdiff_t size, const Attraction *step, const Attraction *next, const float *word_g,
                      const float *context_g) {
    for (int first = 0; first < STEP; first += TAKEN) {
        float *words[TAKEN], *contexts[TAKEN];
        vec on_words[TAKEN], on_contexts[TAKEN];
        UNROLLED for (int i = 0; i < TAKEN; i++) {
            words[i] = step->words.rows[first + i];
            contexts[i] = step->contexts.rows[first + i];
            on_words[i] = splat(word_g[first + i]);
            on_contexts[i] = splat(context_g[first + i]);
        }
        for (ptrdiff_t line = 0; line < size; line += LINE_FLOATS) {
            UNROLLED for (int i = 0; i < TAKEN; i++) {
                fetch_vectors(next->words.rows[first + i] + line, 1);
                fetch_vectors(next->contexts.rows[first + i] + line, 1);
            }
            UNROLLED for (int v = 0; v < LINE_VECTORS; v++)
                if (line + v * LANES < size) move_run(line + v * LANES, words, contexts, on_words, on_contexts);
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
