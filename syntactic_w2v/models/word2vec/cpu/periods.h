/* The words of a period, and their pieces.
 *
 * With subwords, a word's vector is the mean of some rows, its pieces. A word has about 25, so reading and moving them
 * costs more than training the word. That is therefore done only once for each word in a period of several rounds.
 */
#ifndef SW2V_PERIODS_H
#define SW2V_PERIODS_H
#include "rounds.h"

#define WORDS_AHEAD 4 /* How far ahead of its use a word's list of pieces is fetched. */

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

/* List those pieces of the words from `first` up to `end` that are in this part. Returns how many there are. */
static int64_t list_moves(const Subwords *subwords, int32_t first, int32_t end, int64_t part, int32_t n_parts,
                          Move *moves) {
    const Lists pieces = subwords->pieces;
    const int32_t *words = subwords->words;
    int64_t n = 0;
    for (int32_t i = first; i < end; i++) {
        if (i + 2 * WORDS_AHEAD < end) {
            const int32_t *coming = pieces.items + pieces.starts[words[i + WORDS_AHEAD]];
            __builtin_prefetch(pieces.starts + words[i + 2 * WORDS_AHEAD]);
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
