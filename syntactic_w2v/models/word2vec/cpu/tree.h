/* Hierarchical softmax in a block. Compiled once a variant.
 *
 * The outputs of a step (see bags.h) are the nodes on the path to a bag's context. A node's label is +1 if the path takes
 * its branch 0, and -1 if it takes branch 1. The g form a table with a line for each input and a column for each node.
 */

#define path_dots NAMED(path_dots)
#define path_gradients NAMED(path_gradients)
#define train_paths NAMED(train_paths)

/* Fill the table with dot products. Columns beyond the path get any value. */
INLINE void path_dots(Step *step) {
    static const int32_t counting[WORDS_DOWN_PATH] = {0, 1, 2, 3};
    float *inputs[WORDS_DOWN_PATH];
    for (int i = 0; i < WORDS_DOWN_PATH; i++) inputs[i] = step->inputs + i * step->stride;
    for (int32_t first = 0; first < step->n_outputs; first += 4) {
        const float *nodes[4];
        UNROLLED for (int j = 0; j < 4; j++)
            nodes[j] = step->rows[step->outputs[first + j < step->n_outputs ? first + j : first]];
        claim_coming_row(step->size, &step->coming);
        dots_with_four(step->size, nodes, inputs, counting, step->n_inputs, step->g + first, step->input_spacing);
    }
}

/* Turn the dot products into g. */
INLINE void path_gradients(const Step *step, const int32_t *branches, float rate, Loss *loss) {
    for (int32_t first = 0; first < step->n_outputs; first += LANES) {
        const vec labels = choose(*(const ivec *)(branches + first) == 0, splat(1.0f), splat(-1.0f));
        const ivec live = lanes_below(step->n_outputs - first);
        for (int32_t i = 0; i < step->n_inputs; i++) {
            float *g = step->g + i * step->input_spacing + first;
            store(g, gradients(load(g), labels, rate, live, loss));
        }
        settle_loss(loss);
    }
}

/* Train each of a block's bags down its path, and return the loss. */
ENTRY double train_paths(const Model *model, Bags bags, const BlockPlan *block, const Scratch *scratch, float rate,
                         Step *step) {
    Example examples[WORDS_DOWN_PATH];
    Loss loss = no_loss();
    step->examples = examples;
    step->contexts = NULL;
    step->g = scratch->g;
    step->output_spacing = 1;
    for (int32_t bag = 0; bag < bags.n && !stopped(model->stop); bag++) {
        const int32_t path_start = block->path_starts[bag];
        step->outputs = block->nodes + path_start;
        step->n_outputs = block->path_starts[bag + 1] - path_start;
        step->input_spacing = (step->n_outputs + LANES - 1) / LANES * LANES;
        const int32_t end = bags.offsets[bag + 1] - bags.offsets[0];
        for (int32_t first = bags.offsets[bag] - bags.offsets[0]; first < end;) {
            if (step->combining == ONE_BY_ONE) {
                step->n_inputs = end - first < WORDS_DOWN_PATH ? end - first : WORDS_DOWN_PATH;
                for (int32_t i = 0; i < WORDS_DOWN_PATH; i++) examples[i] = (Example){first + i, first + i + 1};
                first += step->n_inputs;
            } else {
                step->n_inputs = 1;
                examples[0] = (Example){first, end};
                first = end;
            }
            combine_inputs(step);
            path_dots(step);
            path_gradients(step, block->branches + path_start, rate, &loss);
            move_rows(step);
        }
    }
    return total_loss(&loss);
}
