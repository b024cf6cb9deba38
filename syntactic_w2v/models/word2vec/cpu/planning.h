/* Planning a round: putting each block's examples in order, drawing its negatives, and listing the rows that it meets.
 *
 * A plan does not depend on the vectors, so several rounds are planned at once.
 */
#ifndef SW2V_PLANNING_H
#define SW2V_PLANNING_H
#include "places.h"

#define IDS_IN_EXAMPLE (sizeof(Example) / sizeof(int32_t))

/* The most ids that a block's plan takes, and what the kernels may read beyond them. */
static inline int64_t most_ids(int64_t n_words, int64_t n_nodes, int64_t n_examples, int64_t n_negatives) {
    const int64_t for_tree = 2 * n_nodes + BLOCK_BAGS + 1;
    const int64_t for_sampling = n_examples * (IDS_IN_EXAMPLE + 1) + n_negatives;
    return n_words + for_tree + for_sampling + LINE_FLOATS;
}

ALWAYS_INLINE int32_t *take_ids(int32_t **free_ids, int64_t n) {
    int32_t *ids = *free_ids;
    *free_ids += n;
    return ids;
}

/* Blocks come from distant parts of the text. This starts to fetch the bags of the two after the given one. */
ALWAYS_INLINE void fetch_bags(const Course *course, int64_t number) {
    if (number + course->n_rounds < course->n_blocks) {
        const Bags next = course->blocks[number + course->n_rounds];
        fetch_between(next.words + next.offsets[0], next.words + next.offsets[next.n]);
        fetch_between(next.contexts, next.contexts + next.n);
    }
    if (number + 2 * course->n_rounds < course->n_blocks) {
        const Bags later = course->blocks[number + 2 * course->n_rounds];
        fetch_between(later.offsets, later.offsets + later.n + 1);
    }
}

/* Where each bag's path begins among those of the block, and where the last ends. */
ALWAYS_INLINE void measure_paths(Lists paths, Bags bags, int32_t *path_starts) {
    path_starts[0] = 0;
    for (int32_t bag = 0; bag < bags.n; bag++) {
        const int64_t *path = paths.starts + bags.contexts[bag];
        __builtin_prefetch(paths.items + path[0]);
        __builtin_prefetch(paths.items + path[1] - 1);
        path_starts[bag + 1] = path_starts[bag] + (int32_t)(path[1] - path[0]);
    }
}

/* List the rows of the nodes on the paths, and the branch taken at each. */
ALWAYS_INLINE void list_paths(const Model *model, Bags bags, const int32_t *path_starts, int32_t *nodes,
                              int32_t *branches) {
    for (int32_t bag = 0; bag < bags.n; bag++) {
        const int32_t *path = model->paths.items + model->paths.starts[bags.contexts[bag]];
        memcpy(nodes + path_starts[bag], path, (path_starts[bag + 1] - path_starts[bag]) * sizeof(int32_t));
    }
    for (int32_t i = 0, n = path_starts[bags.n]; i < n; i++) {
        branches[i] = nodes[i] & 1;
        nodes[i] = model->first_node + (nodes[i] >> 1);
    }
}

/* List the pairs for skip-gram, and their contexts. Neighbours have the same words, so they should not have the same
 * negatives too. Step s of n_steps therefore takes the pairs s, s + n_steps and so on. */
ALWAYS_INLINE void order_pairs(Bags bags, int32_t n_steps, int32_t *in_text, Example *examples, int32_t *contexts) {
    int32_t n = 0;
    for (int32_t bag = 0; bag < bags.n; bag++)
        for (int32_t at = bags.offsets[bag]; at < bags.offsets[bag + 1]; at++) in_text[n++] = bags.contexts[bag];
    for (int32_t step = 0; step < n_steps; step++)
        for (int32_t pair = step; pair < n; pair += n_steps) {
            *examples++ = (Example){pair, pair + 1};
            *contexts++ = in_text[pair];
        }
}

/* List the bags for CBOW, and their contexts, spread out in the same way. */
ALWAYS_INLINE void order_bags(Bags bags, int32_t n_steps, Example *examples, int32_t *contexts) {
    for (int32_t step = 0; step < n_steps; step++)
        for (int32_t bag = step; bag < bags.n; bag += n_steps) {
            *examples++ = (Example){bags.offsets[bag] - bags.offsets[0], bags.offsets[bag + 1] - bags.offsets[0]};
            *contexts++ = bags.contexts[bag];
        }
}

/* List each step's rows of the contexts' matrix: those of its examples, and then negatives. The draws go on evenly from
 * block to block (see alias_at). That matters because each push that a context gets by chance is multiplied by the
 * examples that share it. */
ALWAYS_INLINE void list_targets(const Course *course, const Scratch *scratch, int32_t n_examples, uint64_t first_draw,
                                int32_t *restrict targets) {
    const Noise noise = course->noise;
    const int32_t first_context = course->model.first_context;
    const int32_t n_steps = steps_for(n_examples, course->combining);
    const uint64_t a_block_later = (uint64_t)n_steps * course->model.negative * RANDOM_STEP;
    const int32_t *contexts = scratch->contexts;
    uint64_t draw = random_at(course->seed, 0) + first_draw * RANDOM_STEP;
    for (int32_t step = 0; step < n_steps; step++) {
        for (int32_t i = examples_in_step(n_examples, n_steps, step); i > 0; i--) {
            const int32_t row = first_context + *contexts++;
            __builtin_prefetch(scratch->latest + row);
            *targets++ = row;
        }
        for (int32_t i = 0; i < course->model.negative; i++) {
            const int32_t row = first_context + alias_at(noise.slots, noise.n, draw);
            __builtin_prefetch(scratch->latest + row);
            __builtin_prefetch(noise.slots + slot_at(noise.n, draw + a_block_later));
            *targets++ = row;
            draw += RANDOM_STEP;
        }
    }
}

/* Plan the course's block `number`, which is block `in_round` of its round. Its `first_place` is already set. */
ALWAYS_INLINE void plan_block(const Course *course, const Scratch *scratch, int64_t number, int32_t in_round,
                              int32_t **free_ids, BlockPlan *plan) {
    const Model *model = &course->model;
    const Bags bags = course->blocks[number];
    const int32_t n_words = bags.offsets[bags.n] - bags.offsets[0];
    const int32_t n_examples = !model->negative ? 0 : course->combining == ONE_BY_ONE ? n_words : bags.n;
    const int32_t n_steps = steps_for(n_examples, course->combining);

    int32_t *path_starts = take_ids(free_ids, bags.n + 1);
    if (model->nodes) measure_paths(model->paths, bags, path_starts);
    const int32_t n_nodes = model->nodes ? path_starts[bags.n] : 0;
    int32_t *branches = take_ids(free_ids, n_nodes);
    Example *examples = (Example *)take_ids(free_ids, n_examples * IDS_IN_EXAMPLE);

    /* These three lists are next to each other, and hold rows until those are given places. */
    int32_t *words = take_ids(free_ids, n_words);
    int32_t *nodes = take_ids(free_ids, n_nodes);
    int32_t *targets = take_ids(free_ids, n_examples + n_steps * model->negative);
    memcpy(words, bags.words + bags.offsets[0], n_words * sizeof(int32_t));
    if (model->nodes) list_paths(model, bags, path_starts, nodes, branches);
    if (model->negative) {
        if (course->combining == ONE_BY_ONE)
            order_pairs(bags, n_steps, scratch->spare, examples, scratch->contexts);
        else
            order_bags(bags, n_steps, examples, scratch->contexts);
        list_targets(course, scratch, n_examples, course->first_draws[number], targets);
    }
    plan->end_place = give_places(scratch, in_round, plan->first_place, words, (int32_t)(*free_ids - words));

    plan->ids = path_starts;
    plan->ids_end = *free_ids;
    plan->words = words;
    plan->path_starts = path_starts;
    plan->nodes = nodes;
    plan->branches = branches;
    plan->examples = examples;
    plan->n_examples = n_examples;
    plan->targets = targets;
}

static void plan_round(const Course *course, const Scratch *scratch, int64_t round, RoundPlan *plan) {
    const Model model = course->model; /* A local, which stores to the plan cannot alias. */
    const int32_t n_blocks = blocks_in_round(course, round);
    int32_t *free_ids = plan->ids;
    int32_t place = 1;
    for (int32_t i = 0; i < n_blocks; i++) {
        BlockPlan *block = plan->blocks + i;
        fetch_bags(course, block_number(course, round, i));
        *block = (BlockPlan){.first_place = place, .copies = plan->copies + place};
        plan_block(course, scratch, block_number(course, round, i), i, &free_ids, block);
        place = block->end_place;
    }
    find_contested(scratch, &model, place, plan);
    assign_copies(scratch, course, plan);
}

#endif
