/* Negative sampling in a block. Compiled once a variant.
 *
 * The inputs of a step (see bags.h) each have label +1 with their own context, and -1 with the negatives that they share.
 * Their g form a table. It has a line for the own contexts and one for each negative, and a column for each input that a
 * full step has.
 *
 * A step is damped by the rule of damping.h. A row's pull is the sum of the |g| that move it. Each g is multiplied by
 * min(1, limit / pull), for the hardest pull on its output or on a word of its input.
 */

#define sampling_dots NAMED(sampling_dots)
#define pull_on_word NAMED(pull_on_word)
#define sampling_gradients NAMED(sampling_gradients)
#define add_pulls NAMED(add_pulls)
#define scale_down NAMED(scale_down)
#define clear_pulls NAMED(clear_pulls)
#define damp_step NAMED(damp_step)
#define train_examples NAMED(train_examples)

/* A word is only a part of a mean, so it can move further than a lone word before its inputs overshoot. */
#define PULL_IN_MEAN 0.25f

/* Fill the table with dot products. Columns that have no input get any value. */
INLINE void sampling_dots(Step *step) {
    for (int32_t first = 0; first < step->n_inputs; first += 4) {
        const float *inputs[4], *contexts[4];
        UNROLLED for (int i = 0; i < 4; i++) {
            inputs[i] = step->inputs + (first + i) * step->stride;
            contexts[i] = step->rows[step->contexts[first + i < step->n_inputs ? first + i : first]];
        }
        claim_coming_row(step->size, &step->coming);
        dots_of_four_pairs(step->size, inputs, contexts, step->own_g + first);
        dots_with_four(step->size, inputs, step->rows, step->outputs, step->n_outputs, step->g + first,
                       step->output_spacing);
    }
}

/* The share of the pull on an input that counts for each of its words. */
INLINE float pull_on_word(const Step *step, Example example) {
    return step->combining == BY_MEAN ? PULL_IN_MEAN : word_share(step, example);
}

/* Turn the dot products into g, with zeros where there is no input. Returns a bound on any row's pull. */
INLINE float sampling_gradients(const Step *step, float rate, Loss *loss) {
    const int32_t n_columns = (int32_t)step->output_spacing; /* A power of two. */
    const int32_t n_entries = (1 + step->n_outputs) * n_columns;

    /* How much 16 entries in a row count in the bound. One word might fill all the places of its bag. */
    float weights[2 * BAGS_IN_STEP];
    for (int32_t i = 0; i < 2 * BAGS_IN_STEP; i++) weights[i] = 1.0f;
    for (int32_t i = 0; step->combining == BY_MEAN && i < step->n_inputs; i++) {
        weights[i] = larger(1.0f, PULL_IN_MEAN * words_in(step->examples[i]));
        weights[BAGS_IN_STEP + i] = weights[i];
    }

    Loss sum = *loss;
    vec pulls = {0};
    for (int32_t first = 0; first < n_entries; first += LANES) {
        const ivec entries = first + lane_numbers();
        const ivec live = (entries < n_entries) & ((entries & (n_columns - 1)) < step->n_inputs);
        const vec labels = choose(entries < n_columns, splat(1.0f), splat(-1.0f));
        const vec g = gradients(load(step->own_g + first), labels, rate, live, &sum);
        store(step->own_g + first, g);
        pulls += absolute(g) * load(weights + first % (2 * BAGS_IN_STEP));
        if (first % (64 * LANES) == 0) settle_loss(&sum);
    }
    *loss = sum;
    return lane_total(pulls);
}

/* Add up the pull on each place, and return the hardest. */
INLINE float add_pulls(const Step *step, float *restrict pulls) {
    float on_inputs[PAIRS_IN_STEP];
    float hardest = 0.0f;
    for (int32_t i = 0; i < step->n_inputs; i++) {
        on_inputs[i] = fabsf(step->own_g[i]);
        pulls[step->contexts[i]] += on_inputs[i];
        hardest = larger(hardest, pulls[step->contexts[i]]);
    }
    for (int32_t j = 0; j < step->n_outputs; j++) {
        float on_output = 0.0f;
        for (int32_t i = 0; i < step->n_inputs; i++) {
            const float pull = fabsf(step->g[j * step->output_spacing + i]);
            on_inputs[i] += pull;
            on_output += pull;
        }
        pulls[step->outputs[j]] += on_output;
        hardest = larger(hardest, pulls[step->outputs[j]]);
    }
    for (int32_t i = 0; i < step->n_inputs; i++) {
        const Example example = step->examples[i];
        const float pull = on_inputs[i] * pull_on_word(step, example);
        for (int32_t at = example.first; at < example.end; at++) {
            pulls[step->words[at]] += pull;
            hardest = larger(hardest, pulls[step->words[at]]);
        }
    }
    return hardest;
}

INLINE void scale_down(const Step *step, const float *pulls, float limit) {
    for (int32_t i = 0; i < step->n_inputs; i++) {
        const Example example = step->examples[i];
        float on_words = limit;
        for (int32_t at = example.first; at < example.end; at++) on_words = larger(on_words, pulls[step->words[at]]);
        step->own_g[i] *= limit / larger(on_words, pulls[step->contexts[i]]);
        for (int32_t j = 0; j < step->n_outputs; j++)
            step->g[j * step->output_spacing + i] *= limit / larger(on_words, pulls[step->outputs[j]]);
    }
}

INLINE void clear_pulls(const Step *step, float *pulls) {
    for (int32_t i = 0; i < step->n_inputs; i++) {
        const Example example = step->examples[i];
        for (int32_t at = example.first; at < example.end; at++) pulls[step->words[at]] = 0.0f;
        pulls[step->contexts[i]] = 0.0f;
    }
    for (int32_t j = 0; j < step->n_outputs; j++) pulls[step->outputs[j]] = 0.0f;
}

ENTRY void damp_step(const Step *step, float limit, float *restrict pulls) {
    if (add_pulls(step, pulls) > limit) scale_down(step, pulls, limit);
    clear_pulls(step, pulls);
}

/* Train a block's examples against their contexts and negatives, and return the loss. */
ENTRY double train_examples(const Model *model, const BlockPlan *block, const Scratch *scratch, float rate,
                            Step *step) {
    const int32_t n_steps = steps_for(block->n_examples, step->combining);
    const float limit = pull_limit(rate);
    Loss loss = no_loss();
    step->input_spacing = 1;
    step->output_spacing = full_step(step->combining);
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
        claim_coming_row(step->size, &step->coming);
        const float most_pull = sampling_gradients(step, rate, &loss);
        if (most_pull > limit) damp_step(step, limit, scratch->pulls);
        move_rows(step);
    }
    return total_loss(&loss);
}
