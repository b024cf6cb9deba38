/* Bringing rows into the cache before they are needed. Compiled once a variant.
 *
 * To fetch a row is to ask for it. To claim it is to ask for the right to write it too, which another core may first
 * have to give up. The processor drops requests that come in a burst, so the next block's rows are claimed one at a time
 * in the midst of this block's arithmetic.
 */

#define Coming NAMED(Coming)
#define fetch_tile NAMED(fetch_tile)
#define fetch_row NAMED(fetch_row)
#define claim_tile NAMED(claim_tile)
#define claim_row NAMED(claim_row)
#define claim_coming_tile NAMED(claim_coming_tile)
#define claim_coming_row NAMED(claim_coming_row)

/* The rows that are still to be claimed. */
typedef struct {
    float *const *next, *const *end;
} Coming;

INLINE void fetch_tile(Span span, const float *row) {
    row = tile_in(span, row);
    UNROLLED for (int at = 0; at < span.width * LANES; at += LINE_FLOATS) __builtin_prefetch(row + at);
}

INLINE void fetch_row(ptrdiff_t size, const float *row) { fetch_between(row, row + size); }

INLINE void claim_tile(Span span, const float *row) {
    row = tile_in(span, row);
    UNROLLED for (int at = 0; at < span.width * LANES; at += LINE_FLOATS) __builtin_prefetch(row + at, 1);
}

INLINE void claim_row(ptrdiff_t size, const float *row) {
    for (ptrdiff_t at = 0; at < size; at += LINE_FLOATS) __builtin_prefetch(row + at, 1);
}

INLINE void claim_coming_tile(Span span, Coming *coming) {
    if (coming->next != coming->end) claim_tile(span, *coming->next++);
}

INLINE void claim_coming_row(ptrdiff_t size, Coming *coming) {
    if (coming->next != coming->end) claim_row(size, *coming->next++);
}
