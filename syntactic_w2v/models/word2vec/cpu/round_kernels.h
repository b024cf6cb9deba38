/* The phases of the rounds that rounds.h describes. Compiled once a variant, with each part after those that it uses. */
#include "planning.h"

#include "logistic.h"

#include "tiles.h"

#include "dots.h"

#include "bags.h"

#include "predicting.h"

#include "tree.h"

#include "merging.h"

#include "composing.h"

#define train_block NAMED(train_block)
#define start_period NAMED(start_period)
#define end_period NAMED(end_period)

/* Train one block of a round. */
ENTRY void train_block(const Course *course, const Scratch *scratch, const RoundPlan *plan, int64_t round, int64_t task) {
    const BlockPlan *block = plan->blocks + task;
    const int64_t number = block_number(course, round, task);
    const float rate = (float)rate_at(course->rates, round, course->n_rounds);
    const Model *model = &course->model;
    Step step = {
        .rows = plan->rows,
        .stride = model->stride,
        .size = model->size,
        .combining = course->combining,
        .words = block->words,
        .inputs = scratch->inputs,
        .coming = make_copies(model->size, block),
    };
    double loss = 0.0;
    if (model->nodes) loss += train_paths(model, course->blocks[number], block, scratch, rate, &step);
    if (model->negative) loss += train_examples(model, block, scratch, rate, &step);
    course->losses[number] = loss;
}

INLINE void start_period(Course *course, const Scratch *scratch, Turn *turn, int64_t round) {
    int64_t part;
    while (next_task(turn, 1) >= 0) list_words(course, round);
    while ((part = next_task(turn, course->n_parts)) >= 0) compose_words(course, scratch, part);
}

INLINE void end_period(Course *course, const Scratch *scratch, Turn *turn) {
    int64_t part;
    while ((part = next_task(turn, course->n_parts)) >= 0) find_changes(course, part);
    while ((part = next_task(turn, course->n_parts)) >= 0) move_pieces(course, scratch, part);
}

/* Do tasks until none is left. Any number of threads may call this, each with its own `scratch`. */
ENTRY void NAMED(run_course)(Course *course, const Scratch *scratch) {
    const int has_subwords = course->subwords.rows != NULL;
    Turn turn = first_turn(&course->turns, course->model.stop);
    for (int64_t round = 0; round < course->n_rounds && !stopped(course->model.stop); round++) {
        const int64_t rounds_left = course->n_rounds - round;
        const RoundPlan *plan = course->plans + round % course->n_plans;
        int64_t task;

        if (plan == course->plans) {
            const int64_t n_due = rounds_left < course->n_plans ? rounds_left : course->n_plans;
            while ((task = next_task(&turn, n_due)) >= 0) plan_round(course, scratch, round + task, course->plans + task);
        }
        if (has_subwords && round % PERIOD == 0) start_period(course, scratch, &turn, round);

        while ((task = next_task(&turn, blocks_in_round(course, round))) >= 0)
            train_block(course, scratch, plan, round, task);
        while ((task = next_task(&turn, course->n_parts)) >= 0) merge_copies(course, plan, task);

        if (has_subwords && (round % PERIOD == PERIOD - 1 || rounds_left == 1)) end_period(course, scratch, &turn);
    }
}
