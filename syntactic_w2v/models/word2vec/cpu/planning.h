/* Planning a round: drawing its negatives, giving each block's rows their places, and finding the contested rows.
 *
 * A plan does not depend on the vectors, so several rounds are planned at once. Here the rows of the three matrices are
 * numbered through: the words', the contexts' and the nodes'. Places count from 1. Each block has places of its own, in
 * the order in which it first needs them, so that it can fetch its rows ahead.
 */
#ifndef SW2V_PLANNING_H
#define SW2V_PLANNING_H
#include "negatives.h"
#include "rounds.h"

#define IDS_IN_EXAMPLE (sizeof(Example) / sizeof(int32_t))

/* Replace the n rows that a block meets by their places, of which the first is `place`. Returns the next free one.
 *
 * Whether a row is new cannot be predicted, so there is no branch on it. One loop could do all this, but each look-up
 * would then wait for the one before. */
static int32_t give_places(const Scratch *scratch, int32_t block, int32_t place, int32_t *restrict ids, int32_t n) {
    int32_t *restrict latest = scratch->latest, *restrict before = scratch->before;
    Use *restrict uses = scratch->uses;
    const int32_t met = -1, first_place = place;
    for (int32_t i = 0; i < n; i++) {
        before[i] = latest[ids[i]];
        latest[ids[i]] = met;
    }
    for (int32_t i = 0; i < n; i++) {
        uses[place].row = ids[i];
        uses[place].earlier = before[i];
        place += before[i] != met;
    }
    for (int32_t each = first_place; each < place; each++) {
        uses[each].block = block;
        latest[uses[each].row] = each;
    }
    for (int32_t i = 0; i < n; i++) ids[i] = latest[ids[i]];
    return place;
}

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

/* Start to fetch a block's bags, which come from a distant part of the text. */
ALWAYS_INLINE void fetch_bags(Bags bags) {
    for (int32_t at = bags.offsets[0]; at < bags.offsets[bags.n]; at += LINE_FLOATS) __builtin_prefetch(bags.words + at);
    for (int32_t bag = 0; bag < bags.n; bag += LINE_FLOATS) {
        __builtin_prefetch(bags.contexts + bag);
        __builtin_prefetch(bags.offsets + bag);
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
ALWAYS_INLINE void list_paths(const Model *model, Bags bags, const int32_t *path_starts, int32_t *nodes, int32_t *branches) {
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

/* List each step's rows of the contexts' matrix: the given contexts, and negatives that are drawn here. */
ALWAYS_INLINE void list_targets(const Course *course, const int32_t *contexts, int32_t n_examples, uint64_t first_draw,
                                int32_t *restrict targets) {
    const int32_t first_context = course->model.first_context;
    const int32_t n_steps = steps_for(n_examples, course->combining);
    Sweeps sweeps = sweeps_from(course->noise, course->seed, first_draw);
    for (int32_t step = 0; step < n_steps; step++) {
        for (int32_t i = examples_in_step(n_examples, n_steps, step); i > 0; i--) *targets++ = first_context + *contexts++;
        for (int32_t i = 0; i < course->model.negative; i++) *targets++ = first_context + next_negative(&sweeps);
    }
}

/* Plan a block, whose `first_place` is set, in the memory at `free_ids`. */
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
            order_pairs(bags, n_steps, scratch->before, examples, scratch->pair_contexts);
        else
            order_bags(bags, n_steps, examples, scratch->pair_contexts);
        list_targets(course, scratch->pair_contexts, n_examples, course->first_draws[number], targets);
    }
    plan->end_place = give_places(scratch, in_round, plan->first_place, words, (int32_t)(*free_ids - words));

    plan->words = words;
    plan->path_starts = path_starts;
    plan->nodes = nodes;
    plan->branches = branches;
    plan->examples = examples;
    plan->n_examples = n_examples;
    plan->targets = targets;
}

ALWAYS_INLINE float *row_at(const Model *model, int32_t row) {
    const int32_t matrix = (row >= model->first_context) + (row >= model->first_node);
    float *const matrices[] = {model->words, model->contexts, model->nodes};
    const int32_t firsts[] = {0, model->first_context, model->first_node};
    return matrices[matrix] + (row - firsts[matrix]) * model->stride;
}

/* Point every place at the model, and list the contested rows, each with its last place as its `first_copy`.
 * A locked row counts as contested, so that only merging need know of locks. */
ALWAYS_INLINE void find_contested(const Scratch *scratch, const Model *model, int32_t end_place, RoundPlan *plan) {
    int32_t n = 0;
    for (int32_t place = end_place - 1; place > 0; place--) {
        const Use use = scratch->uses[place];
        const float lock = model->locks && use.row < model->first_context ? model->locks[use.row] : 1.0f;
        const int is_last = scratch->latest[use.row] == place;
        scratch->latest[use.row] = 0;
        plan->rows[place] = row_at(model, use.row);
        plan->contested[n] = (Contested){.row = plan->rows[place], .lock = lock, .first_copy = place};
        n += is_last & ((use.earlier != 0) | (lock != 1.0f));
    }
    plan->n_contested = n;
}

/* Point the places of the contested rows at copies instead. */
ALWAYS_INLINE void assign_copies(const Scratch *scratch, const Course *course, RoundPlan *plan) {
    int32_t n = 0;
    for (Contested *each = plan->contested; each < plan->contested + plan->n_contested; each++) {
        const int32_t last_place = each->first_copy;
        each->first_copy = n;
        for (int32_t place = last_place; place; place = scratch->uses[place].earlier) {
            BlockPlan *block = plan->blocks + scratch->uses[place].block;
            float *copy = course->copies + n++ * course->model.stride;
            block->copies[block->n_copies++] = (Copy){.from = each->row, .to = copy};
            plan->rows[place] = copy;
        }
        each->n_copies = n - each->first_copy;
    }
    plan->n_copies = n;
}

ALWAYS_INLINE void list_in_place(const Course *course, int32_t n_blocks, RoundPlan *plan) {
    const uintptr_t copies = (uintptr_t)course->copies;
    const uintptr_t copies_length = plan->n_copies * course->model.stride * sizeof(float);
    float **listed = plan->in_place;
    for (BlockPlan *block = plan->blocks; block < plan->blocks + n_blocks; block++) {
        block->in_place.next = listed;
        for (int32_t place = block->first_place; place < block->end_place; place++) {
            *listed = plan->rows[place];
            listed += (uintptr_t)*listed - copies >= copies_length;
        }
        block->in_place.end = listed;
    }
}

__attribute__((noinline)) static void plan_round(const Course *course, const Scratch *scratch, int64_t round,
                                                 RoundPlan *plan) {
    const Model model = course->model; /* A local, which stores to the plan cannot alias. */
    const int32_t n_blocks = blocks_in_round(course, round);
    int32_t *free_ids = plan->ids;
    int32_t place = 1;
    for (int32_t i = 0; i < n_blocks; i++) {
        BlockPlan *block = plan->blocks + i;
        if (i + 1 < n_blocks) fetch_bags(course->blocks[block_number(course, round, i + 1)]);
        *block = (BlockPlan){.first_place = place, .copies = plan->copies + place};
        plan_block(course, scratch, block_number(course, round, i), i, &free_ids, block);
        place = block->end_place;
    }
    find_contested(scratch, &model, place, plan);
    assign_copies(scratch, course, plan);
    list_in_place(course, n_blocks, plan);
}

#endif
