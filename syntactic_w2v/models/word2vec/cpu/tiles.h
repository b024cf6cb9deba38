/* Arithmetic on tiles. A tile is as many vectors of a row as the registers hold. Compiled once a variant.
 *
 * A loop over an unpredictable number of rows costs a mispredicted branch. With a tile inside the loop, a row of 100
 * floats pays that once, and its sum never leaves the registers.
 */

#define Span NAMED(Span)
#define Tile NAMED(Tile)
#define tile_in NAMED(tile_in)
#define clear_tile NAMED(clear_tile)
#define load_tile NAMED(load_tile)
#define store_tile NAMED(store_tile)
#define scale_tile NAMED(scale_tile)
#define add_to_tile NAMED(add_to_tile)
#define add_to_row NAMED(add_to_row)

#define WIDEST_TILE 14 /* It leaves two of 16 registers for a factor and a term. */

/* The floats from `column` on, in `width` vectors. The width must be a constant. */
typedef struct {
    ptrdiff_t column;
    int width;
} Span;

typedef vec Tile[WIDEST_TILE];

/* Call function(span, ...) on each tile of rows of `size` floats. */
#define FOR_EACH_TILE(size, function, ...)                                     \
    for (ptrdiff_t column = 0; column < (size); column += WIDEST_TILE * LANES) \
        switch (((size) - column + LANES - 1) / LANES) {                       \
        case 1: function((Span){column, 1}, __VA_ARGS__); break;               \
        case 2: function((Span){column, 2}, __VA_ARGS__); break;               \
        case 3: function((Span){column, 3}, __VA_ARGS__); break;               \
        case 4: function((Span){column, 4}, __VA_ARGS__); break;               \
        case 5: function((Span){column, 5}, __VA_ARGS__); break;               \
        case 6: function((Span){column, 6}, __VA_ARGS__); break;               \
        case 7: function((Span){column, 7}, __VA_ARGS__); break;               \
        case 8: function((Span){column, 8}, __VA_ARGS__); break;               \
        case 9: function((Span){column, 9}, __VA_ARGS__); break;               \
        case 10: function((Span){column, 10}, __VA_ARGS__); break;             \
        case 11: function((Span){column, 11}, __VA_ARGS__); break;             \
        case 12: function((Span){column, 12}, __VA_ARGS__); break;             \
        case 13: function((Span){column, 13}, __VA_ARGS__); break;             \
        default: function((Span){column, WIDEST_TILE}, __VA_ARGS__);           \
        }

/* Where a row's tile begins. Unless it is hidden from GCC, that adds up each vector's address by itself, and spills. */
INLINE float *tile_in(Span span, const float *row) {
    float *start = (float *)row + span.column;
    __asm__("" : "+r"(start));
    return start;
}

INLINE void clear_tile(Span span, Tile tile) {
    UNROLLED for (int v = 0; v < span.width; v++) tile[v] = (vec){0};
}

INLINE void load_tile(Span span, Tile tile, const float *row) {
    row = tile_in(span, row);
    UNROLLED for (int v = 0; v < span.width; v++) tile[v] = load(row + v * LANES);
}

INLINE void store_tile(Span span, float *row, const Tile tile) {
    row = tile_in(span, row);
    UNROLLED for (int v = 0; v < span.width; v++) store(row + v * LANES, tile[v]);
}

INLINE void scale_tile(Span span, Tile tile, float factor) {
    UNROLLED for (int v = 0; v < span.width; v++) tile[v] *= factor;
}

/* tile += factor * row */
INLINE void add_to_tile(Span span, Tile tile, float factor, const float *row) {
    row = tile_in(span, row);
    UNROLLED for (int v = 0; v < span.width; v++) tile[v] += factor * load(row + v * LANES);
}

/* row += factor * tile */
INLINE void add_to_row(Span span, float *row, float factor, const Tile tile) {
    row = tile_in(span, row);
    UNROLLED for (int v = 0; v < span.width; v++) store(row + v * LANES, load(row + v * LANES) + factor * tile[v]);
}
