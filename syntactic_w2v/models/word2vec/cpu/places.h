/* Giving the rows of a round their places, and finding those that are contested.
 *
 * The rows of the three matrices are numbered through: the words', the contexts' and the nodes'. Each block has places
 * of its own, one for each distinct row that it meets. Places count from 1 through the round.
 */
#ifndef SW2V_PLACES_H
#define SW2V_PLACES_H
#include "rounds.h"

/* Replace the n rows that a block meets by their places, of which the first is `place`. Returns the next free one.
 *
 * Whether a row is new cannot be predicted, so there is no branch on it. One loop could do all this, but each look-up
 * would then wait for the one before. */
static int32_t give_places(const Scratch *scratch, int32_t block, int32_t place, int32_t *restrict ids, int32_t n) {
    int32_t *restrict latest = scratch->latest;
    int32_t *restrict before = scratch->spare;
    Use *restrict uses = scratch->uses;
    const int32_t first_place = place;
    const int32_t met = -1; /* Marks a row that this block has met. */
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

#endif
