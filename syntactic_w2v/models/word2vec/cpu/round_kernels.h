/* The phases of the rounds that rounds.h describes. Compiled once a variant, with each part after those that it uses. */
#include "planning.h"

#include "logistic.h"

#include "tiles.h"

#include "fetching.h"

#include "dots.h"

#include "bags.h"

#include "predicting.h"

#include "tree.h"

#include "merging.h"

#include "composing.h"

#define train_block NAMED(train_block)
#define train_round NAMED(train_round)
#define plan_rounds NAMED(plan_rounds)
#define start_period NAMED(start_period)
#define end_period NAMED(end_period)

/* Train a round's block `which`, and meanwhile bring the plan and the rows of block `next` into the cache. */
ENTRY void train_block(const Course *course, const Scratch *scratch, int64_t round, int64_t which, int64_t next) {
    static const BlockPlan no_block = {0};
    const Model *model = &course->model;
    const RoundPlan *plan = course->plans + round % course->n_plans;
    const BlockPlan *block = plan->blocks + which;
    const BlockPlan *coming = next < 0 ? &no_block : plan->blocks + next;
    const int64_t number = block_number(course, round, which);
    const float rate = (float)rate_at(course->rates, round, course->n_rounds);
    Step step = {
        .rows = plan->rows,
        .stride = model->stride,
        .size = model->size,
        .combining = course->combining,
        .words = block->words,
        .inputs = scratch->inputs,
        .coming = {plan->rows + coming->first_place, plan->rows + coming->end_place},
    };

    fetch_between(step.coming.next, step.coming.end);
    make_copies(model->size, block->copies, block->n_copies);
    fetch_between(coming->ids, coming->ids_end);
    double loss = 0.0;
    if (model->nodes) loss += train_paths(model, course->blocks[number], block, scratch, rate, &step);
    if (model->negative) loss += train_examples(model, block, scratch, rate, &step);
    course->losses[number] = loss;
    if (coming->n_copies) fetch_between(coming->copies, coming->copies + coming->n_copies);
}

INLINE void train_round(Course *course, const Scratch *scratch, Turn *turn, int64_t round) {
    const int32_t n_blocks = blocks_in_round(course, round);
    const RoundPlan *plan = course->plans + round % course->n_plans;
    int64_t task;
    while ((task = next_task(turn, n_blocks)) >= 0)
        train_block(course, scratch, round, task, reserve_task(turn, n_blocks, course->n_parts));
    while ((task = next_task(turn, course->n_parts)) >= 0) merge_copies(course, plan, task);
}

INLINE void plan_rounds(Course *course, const Scratch *scratch, Turn *turn, int64_t first_round) {
    const int64_t n_left = course->n_rounds - first_round;
    const int64_t n_due = n_left < course->n_plans ? n_left : course->n_plans;
    int64_t task;
    while ((task = next_task(turn, n_due)) >= 0) plan_round(course, scratch, first_round + task, course->plans + task);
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
        const int ends_period = round % PERIOD == PERIOD - 1 || round == course->n_rounds - 1;
        if (round % course->n_plans == 0) plan_rounds(course, scratch, &turn, round);
        if (has_subwords && round % PERIOD == 0) start_period(course, scratch, &turn, round);
        train_round(course, scratch, &turn, round);
        if (has_subwords && ends_period) end_period(course, scratch, &turn);
    }
}
