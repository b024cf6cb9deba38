/* Lock-free training on a block of bags: CBOW, hierarchical softmax and subwords. Compiled once a variant.
 *
 * A word made of subwords, and a bag under CBOW, is composed into a row of the thread's own. The block trains on
 * those rows as if they were plain words, and their changes are then spread over what they were made of.
 */

#define train_outputs NAMED(train_outputs)
#define train_inputs NAMED(train_inputs)

/* Each word of each bag predicts its context, down the tree and against negatives. */
INLINE double train_outputs(const Model *model, Bags bags, Noise noise, float rate, uint64_t random, Work work) {
    double loss = model->nodes ? train_paths(model, bags, rate) : 0.0;
    if (!model->negative) return loss;
    int64_t n = 0;
    for (int32_t bag = 0; bag < bags.n; bag++)
        for (int32_t i = bags.offsets[bag]; i < bags.offsets[bag + 1]; i++, n++)
            work.pairs[n] = (Pair){bags.words[i], bags.contexts[bag]}, work.takers[n] = bags.words[i];
    /* Neighbouring bags have the same words, so they should not have the same negatives too. */
    for (int64_t i = 0; model->sharing < BATCH && i < n - n % TAKEN; i++)
        work.takers[i] = work.pairs[i % TAKEN * (n / TAKEN) + i / TAKEN].word;
    work.n_pairs = work.n_takers = n;
    return loss + train_work(model, work, noise, (Rates){rate, rate}, random);
}

/* Train on the bags' words, or under CBOW on a row for each bag. */
INLINE double train_inputs(const Model *model, Bags bags, int how, Noise noise, float rate, uint64_t random,
                           Room room) {
    const ptrdiff_t stride = model->stride;
    Model hidden = *model;
    Bags inputs = bags;
    int32_t counting[CBOW_BLOCK + 1];
    if (how != ONE_BY_ONE) {
        for (int32_t i = 0; i <= bags.n; i++) counting[i] = i;
        for (int32_t bag = 0; bag < bags.n; bag++) {
            int32_t n = bags.offsets[bag + 1] - bags.offsets[bag], ahead = bag + 4 < bags.n ? bag + 4 : bag;
            /* A bag's last two words are the likeliest to be new to the cache. */
            const int32_t *last = bags.words + bags.offsets[ahead + 1] - 1;
            FETCH_ROW(model->words + last[0] * stride, model);
            FETCH_ROW(model->words + last[last > bags.words + bags.offsets[0] ? -1 : 0] * stride, model);
            if (model->negative) FETCH_ROW(model->contexts + bags.contexts[bag] * stride, model);
            compose(model, bags.words + bags.offsets[bag], n, how == BY_MEAN ? 1.0f / n : 1.0f,
                    room.bag_rows + bag * stride, room.bag_rows + (bags.n + bag) * stride);
        }
        hidden.words = room.bag_rows, hidden.locks = NULL, inputs.words = inputs.offsets = counting;
    }
    double loss = train_outputs(&hidden, inputs, noise, rate, random, room.work);
    /* As in gensim, each word of a mean takes the whole change, and each word of a sum takes its share. */
    for (int32_t bag = 0; how != ONE_BY_ONE && bag < bags.n; bag++) {
        int32_t n = bags.offsets[bag + 1] - bags.offsets[bag];
        spread(model, bags.words + bags.offsets[bag], n, how == BY_MEAN ? 1.0f : 1.0f / n,
               room.bag_rows + bag * stride, room.bag_rows + (bags.n + bag) * stride);
    }
    return loss;
}

/* Train a block, and return its loss. As in fastText, each piece of a word takes the word's whole change. */
ENTRY double NAMED(train_block)(const Model *shared, Bags bags, int how, Noise noise, float rate, uint64_t random,
                                Room room) {
    const Model copy = *shared, *model = &copy;
    const ptrdiff_t stride = model->stride;
    const int64_t *starts = model->pieces.starts;
    const int32_t *pieces = model->pieces.items;
    Model composed = copy;
    int32_t n = 0;
    for (int32_t bag = 0; model->nodes && bag < bags.n; bag++)
        __builtin_prefetch(model->paths.starts + bags.contexts[bag]);
    if (pieces) {
        for (int32_t i = bags.offsets[0]; i < bags.offsets[bags.n]; i++) {
            int32_t word = bags.words[i];
            if (!room.places[word]) {
                room.distinct[n] = word, room.places[word] = ++n;
                __builtin_prefetch(pieces + starts[word]);
            }
            room.renamed[i] = room.places[word] - 1;
        }
        for (int32_t i = 0; i < n; i++) {
            const int64_t *own = starts + room.distinct[i], *coming = starts + room.distinct[i + 1 < n ? i + 1 : i];
            for (int64_t at = coming[0]; at < coming[1]; at++) FETCH_ROW(model->words + pieces[at] * stride, model);
            compose(model, pieces + own[0], own[1] - own[0], 1.0f / (own[1] - own[0]), room.word_rows + i * stride,
                    room.word_rows + (n + i) * stride);
        }
        composed.words = room.word_rows, composed.locks = NULL, bags.words = room.renamed;
    }
    double loss = train_inputs(&composed, bags, how, noise, rate, random, room);
    for (int32_t i = 0; i < n; i++) {
        const int64_t *own = starts + room.distinct[i];
        spread(model, pieces + own[0], own[1] - own[0], 1.0f, room.word_rows + i * stride,
               room.word_rows + (n + i) * stride);
        room.places[room.distinct[i]] = 0;
    }
    return loss;
}
