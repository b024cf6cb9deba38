/* The copies of contested rows. Compiled once a variant.
 *
 * A row r whose copies have become c[k] moves by its lock, times share_of their changes, times the sum of c[k] - r.
 */

#define copy_tiles NAMED(copy_tiles)
#define make_copies NAMED(make_copies)
#define distance_between NAMED(distance_between)
#define merge_tile NAMED(merge_tile)
#define merge_copies NAMED(merge_copies)

#define ROWS_AHEAD 6 /* How far ahead of its use a row is fetched. */

INLINE void copy_tiles(Span span, const Copy *copies, int32_t n) {
    for (int32_t i = 0; i < n; i++) {
        if (i + ROWS_AHEAD < n) fetch_tile(span, copies[i + ROWS_AHEAD].from);
        Tile tile;
        load_tile(span, tile, copies[i].from);
        store_tile(span, copies[i].to, tile);
    }
}

ENTRY void make_copies(ptrdiff_t size, const Copy *copies, int32_t n) { FOR_EACH_TILE(size, copy_tiles, copies, n) }

INLINE float distance_between(ptrdiff_t size, const float *one, const float *other) {
    vec sums[LINE_FLOATS / LANES] = {{0}};
    for (ptrdiff_t line = 0; line < size; line += LINE_FLOATS)
        UNROLLED for (int v = 0; v < LINE_FLOATS / LANES; v++) {
            const vec difference = load(one + line + v * LANES) - load(other + line + v * LANES);
            sums[v] += difference * difference;
        }
    vec squares = sums[0];
    UNROLLED for (int v = 1; v < LINE_FLOATS / LANES; v++) squares += sums[v];
    return sqrtf(lane_total(squares));
}

INLINE void merge_tile(Span span, const Contested *contested, const float *copies, ptrdiff_t stride, float factor) {
    const float *row = tile_in(span, contested->row);
    Tile change;
    clear_tile(span, change);
    for (int32_t k = 0; k < contested->n_copies; k++) {
        const float *copy = tile_in(span, copies + k * stride);
        UNROLLED for (int v = 0; v < span.width; v++) change[v] += load(copy + v * LANES) - load(row + v * LANES);
    }
    add_to_row(span, contested->row, factor, change);
}

/* Merge the rows of one part. The parts have about equally many copies. */
ENTRY void merge_copies(const Course *course, const RoundPlan *plan, int64_t part) {
    const ptrdiff_t stride = course->model.stride, size = course->model.size;
    const int64_t first_copy = plan->n_copies * part / course->n_parts;
    const int64_t end_copy = plan->n_copies * (part + 1) / course->n_parts;
    const Contested *each = plan->contested;
    const Contested *end = plan->contested + plan->n_contested;
    while (each < end && each->first_copy < first_copy) each++;
    for (; each < end && each->first_copy < end_copy; each++) {
        const float *copies = course->copies + each->first_copy * stride;
        if (end - each > ROWS_AHEAD / 2) claim_row(size, each[ROWS_AHEAD / 2].row);
        Travel travel = {0};
        for (int32_t k = 0; k < each->n_copies; k++) {
            if (each->first_copy + k + ROWS_AHEAD < end_copy) claim_row(size, copies + (k + ROWS_AHEAD) * stride);
            add_travel(&travel, distance_between(size, copies + k * stride, each->row));
        }
        const float factor = each->lock * share_of(travel, FURTHEST_IN_ROUND);
        FOR_EACH_TILE(size, merge_tile, each, copies, stride, factor)
    }
}
