/* Words that are made of subwords. Compiled once a variant.
 *
 * A word's vector is the mean of some rows, its pieces. At the start of a period of rounds, each word that will occur in
 * it is composed once, and the rounds train it like any other row. At the end, as in fastText, each piece takes the whole
 * change of each of its words, scaled by its lock and by share_of all those changes.
 */

#define compose_tile NAMED(compose_tile)
#define compose_words NAMED(compose_words)
#define find_changes NAMED(find_changes)
#define move_pieces_tile NAMED(move_pieces_tile)
#define move_pieces NAMED(move_pieces)

#define PIECES_AHEAD 12 /* How far ahead of its use a piece is fetched. */

#ifndef SW2V_COMPOSING
#define SW2V_COMPOSING
/* List the distinct words of the period that begins with `first_round`. */
static void list_words(Course *course, int64_t first_round) {
    uint8_t *is_listed = course->subwords.is_listed;
    int32_t *words = course->subwords.words;
    int32_t n = 0;
    for (int64_t round = first_round; round < first_round + PERIOD && round < course->n_rounds; round++)
        for (int32_t block = 0; block < blocks_in_round(course, round); block++) {
            const Bags bags = course->blocks[block_number(course, round, block)];
            for (int32_t at = bags.offsets[0], end = bags.offsets[bags.n]; at < end; at++) {
                const int32_t word = bags.words[at];
                words[n] = word;
                n += !is_listed[word];
                is_listed[word] = 1;
            }
        }
    for (int32_t i = 0; i < n; i++) is_listed[words[i]] = 0;
    course->subwords.n_words = n;
}

/* The first of the listed words that belongs to this part, or to a later one. */
static inline int32_t first_word_of(const Course *course, int64_t part) {
    return (int32_t)(course->subwords.n_words * part / course->n_parts);
}

/* The part that moves a piece. The eight pieces whose travels share a cache line are in one part. */
ALWAYS_INLINE int32_t part_of(int32_t piece, int32_t n_parts) {
    const uint32_t scattered = (uint32_t)piece / 8 * 0x9E3779B1u;
    return (int32_t)((scattered >> 16) * n_parts >> 16);
}

/* List the pieces of the words from `first` up to `end` that belong to one of `n_parts`. Returns how many there are. */
static int64_t list_moves(const Subwords *subwords, int32_t first, int32_t end, int64_t part, int32_t n_parts,
                          Move *moves) {
    const Lists pieces = subwords->pieces;
    const int32_t *words = subwords->words;
    int64_t n = 0;
    for (int32_t i = first; i < end; i++) {
        if (i + 8 < end) {
            const int32_t *coming = pieces.items + pieces.starts[words[i + 4]];
            __builtin_prefetch(pieces.starts + words[i + 8]);
            __builtin_prefetch(coming);
            __builtin_prefetch(coming + LINE_FLOATS);
        }
        for (int64_t at = pieces.starts[words[i]], stop = pieces.starts[words[i] + 1]; at < stop; at++) {
            moves[n] = (Move){.row = pieces.items[at], .change = i};
            n += part_of(pieces.items[at], n_parts) == part;
        }
    }
    return n;
}
#endif

INLINE void compose_tile(Span span, const Course *course, const Move *moves, int64_t n_moves) {
    const Subwords subwords = course->subwords;
    const ptrdiff_t stride = course->model.stride;
    for (int64_t at = 0; at < n_moves;) {
        const int32_t i = moves[at].change;
        const int64_t first = at;
        Tile sum;
        clear_tile(span, sum);
        for (; at < n_moves && moves[at].change == i; at++) {
            if (at + PIECES_AHEAD < n_moves) fetch_tile(span, subwords.rows + moves[at + PIECES_AHEAD].row * stride);
            add_to_tile(span, sum, 1.0f, subwords.rows + moves[at].row * stride);
        }
        scale_tile(span, sum, 1.0f / (at - first));
        store_tile(span, course->model.words + subwords.words[i] * stride, sum);
        store_tile(span, subwords.changes + i * stride, sum);
    }
}

/* Compose one part of the listed words, and keep their first values. */
ENTRY void compose_words(const Course *course, const Scratch *scratch, int64_t part) {
    const int32_t first = first_word_of(course, part), end = first_word_of(course, part + 1);
    const int64_t n_moves = list_moves(&course->subwords, first, end, 0, 1, scratch->moves);
    FOR_EACH_TILE(course->model.size, compose_tile, course, scratch->moves, n_moves)
}

/* Replace the first values of one part of the listed words by their changes. */
ENTRY void find_changes(const Course *course, int64_t part) {
    const Subwords subwords = course->subwords;
    const ptrdiff_t stride = course->model.stride, size = course->model.size;
    for (int32_t i = first_word_of(course, part), end = first_word_of(course, part + 1); i < end; i++) {
        if (i + ROWS_AHEAD < end) fetch_row(size, course->model.words + subwords.words[i + ROWS_AHEAD] * stride);
        const float *word = course->model.words + subwords.words[i] * stride;
        float *change = subwords.changes + i * stride;
        subwords.lengths[i] = distance_between(size, word, change);
        for (ptrdiff_t column = 0; column < size; column += LANES)
            store(change + column, load(word + column) - load(change + column));
    }
}

INLINE void move_pieces_tile(Span span, const Course *course, const Move *moves, int64_t n_moves) {
    const Subwords subwords = course->subwords;
    const ptrdiff_t stride = course->model.stride;
    for (int64_t at = 0; at < n_moves;) {
        const int32_t i = moves[at].change;
        Tile change;
        load_tile(span, change, subwords.changes + i * stride);
        for (; at < n_moves && moves[at].change == i; at++) {
            if (at + PIECES_AHEAD < n_moves) {
                fetch_tile(span, subwords.rows + moves[at + PIECES_AHEAD].row * stride);
                __builtin_prefetch(subwords.travels + moves[at + PIECES_AHEAD].row);
            }
            const int32_t piece = moves[at].row;
            const float lock = subwords.locks ? subwords.locks[piece] : 1.0f;
            add_to_row(span, subwords.rows + piece * stride, lock * share_of(subwords.travels[piece]), change);
        }
    }
}

/* Pass the words' changes on to the pieces of one part, in the order of the list. */
ENTRY void move_pieces(const Course *course, const Scratch *scratch, int64_t part) {
    const Subwords subwords = course->subwords;
    const Move *moves = scratch->moves;
    const int64_t n_moves = list_moves(&subwords, 0, subwords.n_words, part, course->n_parts, scratch->moves);
    for (int64_t at = 0; at < n_moves; at++)
        add_travel(subwords.travels + moves[at].row, subwords.lengths[moves[at].change]);
    FOR_EACH_TILE(course->model.size, move_pieces_tile, course, moves, n_moves)
    for (int64_t at = 0; at < n_moves; at++) subwords.travels[moves[at].row] = (Travel){0};
}
