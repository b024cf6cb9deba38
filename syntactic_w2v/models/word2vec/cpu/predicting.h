/* Negative sampling in a block. Compiled once a variant.
 *
 * The inputs of a step (see bags.h) each have label +1 with their own context, and -1 with the negatives that they share.
 * Their g form a table. It has a line for the own contexts and one for each negative, and a column for each input that a
 * full step has.
 */

#define sampling_dots NAMED(sampling_dots)
#define sampling_gradients NAMED(sampling_gradients)
#define limit_pulls NAMED(limit_pulls)
#define train_examples NAMED(train_examples)

/* Fill the table with dot products. Columns that have no input get any value. */
INLINE void sampling_dots(Step *step) {
    for (int32_t first = 0; first < step->n_inputs; first += 4) {
        const float *inputs[4], *contexts[4];
        UNROLLED for (int i = 0; i < 4; i++) {
            inputs[i] = step->inputs + (first + i) * step->stride;
            contexts[i] = step->rows[step->contexts[first + i < step->n_inputs ? first + i : first]];
        }
        fetch_coming_row(step->size, &step->coming);
        dots_of_four_pairs(step->size, inputs, contexts, step->own_g + first);
        dots_with_four(step->size, inputs, step->rows, step->outputs, step->n_outputs, step->g + first,
                       step->output_spacing);
    }
}

/* Turn the dot products into g, with zeros where there is no input. Returns the sum of |g|. */
INLINE float sampling_gradients(const Step *step, float rate, Loss *loss) {
    static const int32_t counting[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const int32_t n_columns = (int32_t)step->output_spacing; /* A power of two. */
    const int32_t n_entries = (1 + step->n_outputs) * n_columns;
    Loss sum = *loss;
    vec pulls = {0};
    for (int32_t first = 0; first < n_entries; first += LANES) {
        const ivec entries = first + *(const ivec *)counting;
        const ivec live = (entries < n_entries) & ((entries & (n_columns - 1)) < step->n_inputs);
        const vec labels = choose(entries < n_columns, splat(1.0f), splat(-1.0f));
        const vec g = gradients(load(step->own_g + first), labels, rate, live, &sum);
        store(step->own_g + first, g);
        pulls += absolute(g);
        if (first % (64 * LANES) == 0) settle_loss(&sum);
    }
    *loss = sum;
    return lane_total(pulls);
}

/* A row that occurs many times in a step would take all its gradients at once, and overshoot. A row's pull is the sum
 * of the |g| that move it. Where that is above the limit, they are scaled down to it: each g by the hardest pull on its
 * output or on a word of its input. Those that attract and those that repel are scaled alike, so the optimum stays. */
ENTRY void limit_pulls(const Step *step, float limit, float *restrict pulls) {
    const Example *examples = step->examples;
    const ptrdiff_t spacing = step->output_spacing;
    float on_inputs[PAIRS_IN_STEP];
    float hardest = 0.0f;

    for (int32_t i = 0; i < step->n_inputs; i++) {
        on_inputs[i] = fabsf(step->own_g[i]);
        pulls[step->contexts[i]] += on_inputs[i];
    }
    for (int32_t j = 0; j < step->n_outputs; j++) {
        float on_output = 0.0f;
        for (int32_t i = 0; i < step->n_inputs; i++) {
            const float pull = fabsf(step->g[j * spacing + i]);
            on_inputs[i] += pull;
            on_output += pull;
        }
        pulls[step->outputs[j]] += on_output;
        hardest = larger(hardest, pulls[step->outputs[j]]);
    }
    for (int32_t i = 0; i < step->n_inputs; i++) {
        const float pull = on_inputs[i] * (step->combining == BY_MEAN ? 0.25f : word_share(step, examples[i]));
        for (int32_t at = examples[i].first; at < examples[i].end; at++) {
            pulls[step->words[at]] += pull;
            hardest = larger(hardest, pulls[step->words[at]]);
        }
        hardest = larger(hardest, pulls[step->contexts[i]]);
    }

    for (int32_t i = 0; hardest > limit && i < step->n_inputs; i++) {
        float on_words = limit;
        for (int32_t at = examples[i].first; at < examples[i].end; at++)
            on_words = larger(on_words, pulls[step->words[at]]);
        step->own_g[i] *= limit / larger(on_words, pulls[step->contexts[i]]);
        for (int32_t j = 0; j < step->n_outputs; j++)
            step->g[j * spacing + i] *= limit / larger(on_words, pulls[step->outputs[j]]);
    }

    for (int32_t i = 0; i < step->n_inputs; i++) {
        for (int32_t at = examples[i].first; at < examples[i].end; at++) pulls[step->words[at]] = 0.0f;
        pulls[step->contexts[i]] = 0.0f;
    }
    for (int32_t j = 0; j < step->n_outputs; j++) pulls[step->outputs[j]] = 0.0f;
}

/* Train a block's examples against their contexts and negatives, and return the loss. */
ENTRY double train_examples(const Model *model, const BlockPlan *block, const Scratch *scratch, float rate, Step *step) {
    const int32_t n_steps = steps_for(block->n_examples, step->combining);
    const float limit = larger(rate, LARGEST_PULL); /* So a lone decision is never scaled down. */
    Loss loss = no_loss();
    step->input_spacing = 1;
    step->output_spacing = step->combining == ONE_BY_ONE ? PAIRS_IN_STEP : BAGS_IN_STEP;
    step->own_g = scratch->g;
    step->g = scratch->g + step->output_spacing;
    step->n_outputs = model->negative;
    for (int32_t number = 0, first = 0; number < n_steps && !stopped(model->stop); number++) {
        const int32_t n = examples_in_step(block->n_examples, n_steps, number);
        step->examples = block->examples + first;
        step->n_inputs = n;
        step->contexts = block->targets + first + number * model->negative;
        step->outputs = step->contexts + n;
        first += n;

        combine_inputs(step);
        sampling_dots(step);
        fetch_coming_row(step->size, &step->coming);
        const float all_pulls = sampling_gradients(step, rate, &loss);
        /* A bag may hold one word in all its places. Mostly, not even that would reach the limit. */
        int32_t most_repeats = 1;
        for (int32_t i = 0; step->combining == BY_MEAN && i < n; i++)
            most_repeats = words_in(step->examples[i]) > most_repeats ? words_in(step->examples[i]) : most_repeats;
        if (all_pulls * larger(1.0f, 0.25f * most_repeats) > limit) limit_pulls(step, limit, scratch->pulls);
        move_rows(step);
    }
    return total_loss(&loss);
}
