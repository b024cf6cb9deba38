/* Composing words from their pieces, and moving the pieces. Compiled once a variant.
 *
 * At the start of a period, each of its words becomes the mean of its pieces, and the rounds train it like any other row.
 * At the end, as in fastText, each piece takes the whole change of each of its words, times its lock and times share_of
 * all those changes.
 */
#include "periods.h"

#define compose_tile NAMED(compose_tile)
#define compose_words NAMED(compose_words)
#define find_changes NAMED(find_changes)
#define move_pieces_tile NAMED(move_pieces_tile)
#define move_pieces NAMED(move_pieces)

#define PIECES_AHEAD 12 /* How far ahead of its use a piece is fetched. */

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
    const int32_t first = first_word_of(course, part);
    const int32_t end = first_word_of(course, part + 1);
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
                claim_tile(span, subwords.rows + moves[at + PIECES_AHEAD].row * stride);
                __builtin_prefetch(subwords.travels + moves[at + PIECES_AHEAD].row);
            }
            const int32_t piece = moves[at].row;
            const float lock = subwords.locks ? subwords.locks[piece] : 1.0f;
            const float share = share_of(subwords.travels[piece], FURTHEST_IN_PERIOD);
            add_to_row(span, subwords.rows + piece * stride, lock * share, change);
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
