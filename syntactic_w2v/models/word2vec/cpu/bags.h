/* A step, in which some bags predict their outputs. Compiled once a variant.
 *
 * Input i is the mean or the sum, h[i], of the rows of a bag's words, or the row of a single word. The outputs t[j] are
 * rows that all the inputs share: negatives, or the nodes on a path. An input may also have a context of its own, which
 * is one more output for it alone. With g[i][j] from logistic.h, and everything as it was at the step's start,
 *
 *     each word of input i  +=  the sum over j of g[i][j] t[j]
 *     t[j]                  +=  the sum over i of g[i][j] h[i]
 *
 * As in gensim, each word of a mean takes the whole change, and each word of a sum takes its share.
 * predicting.h and tree.h find the g.
 */

#define Step NAMED(Step)
#define word_share NAMED(word_share)
#define combine_tile NAMED(combine_tile)
#define combine_inputs NAMED(combine_inputs)
#define move_tile NAMED(move_tile)
#define move_rows NAMED(move_rows)

typedef struct {
    float *const *rows; /* By place. */
    ptrdiff_t stride, size;
    int32_t combining;

    const int32_t *words;    /* Of the block. */
    const Example *examples; /* One for each input. */
    int32_t n_inputs;
    float *inputs;           /* h */
    const int32_t *contexts; /* The inputs' own, or NULL. */
    const int32_t *outputs;  /* The places of t. */
    int32_t n_outputs;

    float *own_g; /* Of each input with its own context. */
    float *g;     /* g[i][j] is at i * input_spacing + j * output_spacing. */
    ptrdiff_t input_spacing, output_spacing;

    Coming coming; /* The next block's rows. Each tile claims its own part of the same ones. */
} Step;

/* The share of its input's change that each word of an example takes. */
INLINE float word_share(const Step *step, Example example) {
    return step->combining == BY_SUM ? 1.0f / words_in(example) : 1.0f;
}

INLINE void combine_tile(Span span, const Step *step, Coming *coming) {
    *coming = step->coming;
    for (int32_t i = 0; i < step->n_inputs; i++) {
        const Example example = step->examples[i];
        Tile sum;
        if (i % 2 == 0) claim_coming_tile(span, coming);
        load_tile(span, sum, step->rows[step->words[example.first]]);
        if (step->combining != ONE_BY_ONE) {
            for (int32_t at = example.first + 1; at < example.end; at++)
                add_to_tile(span, sum, 1.0f, step->rows[step->words[at]]);
            if (step->combining == BY_MEAN) scale_tile(span, sum, 1.0f / words_in(example));
        }
        store_tile(span, step->inputs + i * step->stride, sum);
    }
}

/* Find h. */
ENTRY void combine_inputs(Step *given) {
    const Step step = *given; /* A local, which stores to the rows cannot alias. */
    Coming coming = step.coming;
    FOR_EACH_TILE(step.size, combine_tile, &step, &coming)
    given->coming = coming;
}

INLINE void move_tile(Span span, const Step *step, Coming *coming) {
    float *const *rows = step->rows;
    Tile tile;
    *coming = step->coming;

    /* The words go first, while the outputs are as they were. */
    for (int32_t i = 0; i < step->n_inputs; i++) {
        const Example example = step->examples[i];
        const float *g = step->g + i * step->input_spacing;
        claim_coming_tile(span, coming);
        clear_tile(span, tile);
        if (step->contexts) add_to_tile(span, tile, step->own_g[i], rows[step->contexts[i]]);
        for (int32_t j = 0; j < step->n_outputs; j++)
            add_to_tile(span, tile, g[j * step->output_spacing], rows[step->outputs[j]]);
        if (step->combining == BY_SUM) scale_tile(span, tile, word_share(step, example));
        for (int32_t at = example.first; at < example.end; at++)
            add_to_row(span, rows[step->words[at]], 1.0f, tile);
    }

    for (int32_t j = 0; j < step->n_outputs; j++) {
        const float *g = step->g + j * step->output_spacing;
        float *output = rows[step->outputs[j]];
        if (j % 2 == 0) claim_coming_tile(span, coming);
        load_tile(span, tile, output);
        for (int32_t i = 0; i < step->n_inputs; i++)
            add_to_tile(span, tile, g[i * step->input_spacing], step->inputs + i * step->stride);
        store_tile(span, output, tile);
    }

    for (int32_t i = 0; step->contexts && i < step->n_inputs; i++) {
        load_tile(span, tile, step->inputs + i * step->stride);
        add_to_row(span, rows[step->contexts[i]], step->own_g[i], tile);
    }
}

/* Change the words, the outputs and the bags' own contexts by g. */
ENTRY void move_rows(Step *given) {
    const Step step = *given;
    Coming coming = step.coming;
    FOR_EACH_TILE(step.size, move_tile, &step, &coming)
    given->coming = coming;
}
