/* A block of bags: CBOW, hierarchical softmax and subwords. Compiled once a variant.
 *
 * A block never writes to the model. It trains its own copy of each row that it meets, and lists the changes for
 * rounds.h. A word made of subwords is composed into one such row, and so is a bag under CBOW.
 */

#define train_outputs NAMED(train_outputs)
#define train_inputs NAMED(train_inputs)
#define copy_rows NAMED(copy_rows)
#define list_changes NAMED(list_changes)

/* Each word of each bag predicts its context, down the tree and against negatives. */
INLINE double train_outputs(const Model *own, Bags bags, Lists paths, float rate, uint64_t random, Work work) {
    double loss = paths.items ? train_paths(own, bags, paths, rate) : 0.0;
    if (!own->negative) return loss;
    int64_t n = 0;
    for (int32_t bag = 0; bag < bags.n; bag++)
        for (int32_t i = bags.offsets[bag]; i < bags.offsets[bag + 1]; i++, n++)
            work.pairs[n] = (Pair){bags.words[i], bags.contexts[bag]}, work.takers[n] = bags.words[i];
    /* Neighbouring bags have the same words, so they should not have the same negatives too. */
    for (int64_t i = 0; own->sharing < BATCH && i < n - n % TAKEN; i++)
        work.takers[i] = work.pairs[i % TAKEN * (n / TAKEN) + i / TAKEN].word;
    work.n_pairs = work.n_takers = n;
    return loss + train_work(own, work, (Noise){0}, (Rates){rate, rate}, random);
}

/* Train on the bags' words, or under CBOW on a row for each bag. */
INLINE double train_inputs(const Model *own, Bags bags, Lists paths, int how, float rate, uint64_t random,
                           const Room *room) {
    if (how == ONE_BY_ONE) return train_outputs(own, bags, paths, rate, random, room->work);
    const ptrdiff_t stride = own->stride;
    Model hidden = *own;
    int32_t counting[BLOCK + 1];
    for (int32_t i = 0; i <= bags.n; i++) counting[i] = i;
    hidden.words = room->bag_rows;
    for (int32_t bag = 0; bag < bags.n; bag++) {
        int32_t n = bags.offsets[bag + 1] - bags.offsets[bag];
        compose(own, bags.words + bags.offsets[bag], n, how == BY_MEAN ? 1.0f / n : 1.0f,
                hidden.words + bag * stride, hidden.words + (BLOCK + bag) * stride);
    }
    double loss = train_outputs(&hidden, (Bags){counting, counting, bags.contexts, bags.n}, paths, rate, random, room->work);
    /* As in gensim, each word of a mean takes the whole change, and each word of a sum takes its share. */
    for (int32_t bag = 0; bag < bags.n; bag++) {
        int32_t n = bags.offsets[bag + 1] - bags.offsets[bag];
        spread(own, bags.words + bags.offsets[bag], n, how == BY_MEAN ? 1.0f : 1.0f / n,
               hidden.words + bag * stride, hidden.words + (BLOCK + bag) * stride);
    }
    return loss;
}

/* Make the block's copies from number `first` up to `end`. The first `n_composed` are words with subwords. */
INLINE void copy_rows(const Model *model, const Room *room, int32_t n_composed, int32_t first, int32_t end, float *copies) {
    const ptrdiff_t stride = model->stride;
    const int32_t *pieces = model->pieces.items, *keys = room->keys;
    for (; first < n_composed; first++) {
        const int64_t *own = model->pieces.starts + keys[first];
        const int64_t *coming = model->pieces.starts + keys[first + 1 < n_composed ? first + 1 : first];
        for (int64_t at = coming[0]; at < coming[1]; at++) FETCH_ROW(model->words + pieces[at] * stride, model, 0);
        compose(model, pieces + own[0], own[1] - own[0], 1.0f / (own[1] - own[0]), copies + first * stride,
                room->composed + first * stride);
    }
    for (int32_t i = first; i < end; i++) {
        const float *row = row_at(model, keys[i]), *coming = row_at(model, keys[i + ROWS_AHEAD < end ? i + ROWS_AHEAD : i]);
        float *to = copies + i * stride;
        EACH_VECTOR(c, model) __builtin_prefetch(coming + c), store(to + c, load(row + c));
    }
}

/* Turn the n copies into their changes, and list the moves. As in fastText, each piece takes its word's whole change. */
INLINE void list_changes(const Model *model, const Room *room, int32_t n_composed, int32_t n, Changes *changes) {
    const ptrdiff_t stride = model->stride;
    int64_t n_moves = 0;
    for (int32_t i = 0; i < n; i++) {
        const int32_t key = room->keys[i];
        const float *before = i < n_composed ? room->composed + i * stride : row_at(model, key);
        float *row = changes->rows + i * stride;
        vec squares = {0};
        EACH_VECTOR(c, model) {
            vec change = load(row + c) - load(before + c);
            store(row + c, change), squares += change * change;
        }
        const float length = sqrtf(sum_lanes(squares));
        if (i >= n_composed) room->moves[n_moves++] = (Move){key, i, length};
        else for (int64_t at = model->pieces.starts[key]; at < model->pieces.starts[key + 1]; at++)
            room->moves[n_moves++] = (Move){model->pieces.items[at], i, length};
        room->places[key] = 0;
    }
    sort_moves(room->moves, n_moves, changes);
}

/* Train at most BLOCK bags, and return their loss. */
ENTRY double NAMED(train_block)(const Model *shared, Bags bags, int how, Noise noise, float rate, uint64_t random,
                                const Room *room, Changes *changes) {
    const Model copy = *shared, *model = &copy;
    Model own = copy;
    own.words = own.contexts = own.nodes = changes->rows, own.locks = NULL;
    int32_t offsets[BLOCK + 1] = {0}, contexts[BLOCK], n = 0, n_copied = 0;
    int64_t path_starts[BLOCK + 1] = {0};
    for (int32_t bag = 0; bag <= bags.n; bag++) offsets[bag] = bags.offsets[bag] - bags.offsets[0];
    /* The rows that stream through the cache push the small tables out of it, so each look-up is announced. */
    for (int32_t i = 0; i < offsets[bags.n]; i++) __builtin_prefetch(room->places + bags.words[bags.offsets[0] + i], 1);
    for (int32_t bag = 0; model->negative && bag < bags.n; bag++)
        __builtin_prefetch(room->places + model->first_context + bags.contexts[bag], 1);
    for (int32_t i = 0; model->negative && i < 80; i++) __builtin_prefetch(noise.slots + random_below(random_at(random, i), noise.n), 0);
    for (int32_t i = 0; i < offsets[bags.n]; i++) room->words[i] = place_of(room, bags.words[bags.offsets[0] + i], &n);
    const int32_t n_composed = model->pieces.items ? n : 0;
    for (int32_t bag = 0; model->negative && bag < bags.n; bag++)
        contexts[bag] = place_of(room, model->first_context + bags.contexts[bag], &n);
    for (int32_t bag = 0; model->nodes && bag < bags.n; bag++) __builtin_prefetch(model->paths.starts + bags.contexts[bag]);
    for (int32_t bag = 0; model->nodes && bag < bags.n; bag++)
        __builtin_prefetch(model->paths.items + model->paths.starts[bags.contexts[bag]]);
    int32_t *steps = room->steps, n_steps = 0;
    for (int32_t bag = 0; model->nodes && bag < bags.n; path_starts[++bag] = n_steps)
        for (int64_t at = model->paths.starts[bags.contexts[bag]]; at < model->paths.starts[bags.contexts[bag] + 1]; at++)
            __builtin_prefetch(room->places + model->first_node + ((steps[n_steps++] = model->paths.items[at]) >> 1), 1);
    for (int32_t i = 0; i < n_steps; i++) steps[i] = 2 * place_of(room, model->first_node + (steps[i] >> 1), &n) + (steps[i] & 1);

    double loss = 0;
    for (int32_t first = 0; first < bags.n;) {
        Bags some = {room->words, offsets + first, contexts + first, bags.n - first};
        if (how != ONE_BY_ONE) some.n = cbow_run(some, rate);
        const int64_t n_takers = how == ONE_BY_ONE ? offsets[bags.n] : some.n;
        const int64_t n_negatives = (n_takers + own.sharing - 1) / own.sharing * own.negative;
        int32_t *negatives = room->work.negatives;
        for (int64_t i = 0; i < n_negatives; i++) {
            negatives[i] = model->first_context + alias_draw(noise.slots, noise.n, random_next(&random));
            __builtin_prefetch(room->places + negatives[i], 1);
        }
        for (int64_t i = 0; i < n_negatives; i++) negatives[i] = place_of(room, negatives[i], &n);
        copy_rows(model, room, n_composed, n_copied, n, changes->rows);
        const Lists paths = {path_starts + first, model->nodes ? room->steps : NULL};
        loss += train_inputs(&own, some, paths, how, rate, random_next(&random), room);
        first += some.n, n_copied = n;
    }
    list_changes(model, room, n_composed, n, changes);
    return loss;
}

/* Add one part's moves to the model, block after block. `travels` is all zeros before and after. */
ENTRY void NAMED(apply_moves)(const Model *shared, const Changes *blocks, int32_t n_blocks, int32_t part, Travel *travels) {
    const Model copy = *shared, *model = &copy;
#define EACH_MOVE                                                         \
    for (const Changes *block = blocks; block < blocks + n_blocks; block++) \
        for (const Move *move = block->moves + block->starts[part], *end = block->moves + block->starts[part + 1]; move < end; move++)
    EACH_MOVE {
        Travel *travel = travels + move->row;
        travel->total += move->length, travel->longest = move->length > travel->longest ? move->length : travel->longest;
    }
    EACH_MOVE {
        const Move *coming = move + ROWS_AHEAD < end ? move + ROWS_AHEAD : move;
        const float *next_row = row_at(model, coming->row), *next_change = block->rows + coming->change * model->stride;
        const Travel travel = travels[move->row];
        const float limit = travel.longest > FURTHEST ? travel.longest : FURTHEST;
        const float lock = model->locks && move->row < model->first_context ? model->locks[move->row] : 1.0f;
        const float share = lock * limit / (travel.total > limit ? travel.total : limit);
        const float *change = block->rows + move->change * model->stride;
        float *row = row_at(model, move->row);
        EACH_VECTOR(c, model) {
            __builtin_prefetch(next_row + c, 1), __builtin_prefetch(next_change + c);
            store(row + c, load(row + c) + share * load(change + c));
        }
    }
    EACH_MOVE travels[move->row] = (Travel){0};
#undef EACH_MOVE
}
