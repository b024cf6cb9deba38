/* Dot products of rows, four at a time. Compiled once a variant. */

#define Quad NAMED(Quad)
#define store_four_totals NAMED(store_four_totals)
#define dots_in_registers NAMED(dots_in_registers)
#define dots_with_four NAMED(dots_with_four)
#define dots_of_four_pairs NAMED(dots_of_four_pairs)

/* Rows that meet four others at once. Each takes five registers, and one more holds one of the four. */
#define MOST_DOTTED (REGISTERS == 32 ? 5 : 3)

typedef float Quad __attribute__((vector_size(16), aligned(4), may_alias));

/* to[i] is the total of the lanes of sums[i]. */
INLINE void store_four_totals(float *to, const vec sums[4]) {
    const union {
        vec whole;
        Quad quads[LANES / 4];
    } partial = {add_neighbours(add_neighbours(sums[0], sums[1]), add_neighbours(sums[2], sums[3]))};
    Quad totals = partial.quads[0];
    UNROLLED for (int i = 1; i < LANES / 4; i++) totals += partial.quads[i];
    *(Quad *)to = totals;
}

INLINE void dots_in_registers(ptrdiff_t size, const float *const four[4], float *const *rows, const int32_t *places,
                              const int n, float *dots, ptrdiff_t spacing) {
    const float *others[MOST_DOTTED];
    vec sums[MOST_DOTTED][4] = {{{0}}};
    UNROLLED for (int j = 0; j < n; j++) others[j] = rows[places[j]];
    ptrdiff_t column = 0;
    do {
        vec theirs[MOST_DOTTED];
        UNROLLED for (int j = 0; j < n; j++) theirs[j] = load_once(others[j] + column);
        UNROLLED for (int i = 0; i < 4; i++) {
            const vec ours = load_once(four[i] + column);
            UNROLLED for (int j = 0; j < n; j++) sums[j][i] += ours * theirs[j];
        }
        column += LANES;
    } while (column < size);
    UNROLLED for (int j = 0; j < n; j++) store_four_totals(dots + j * spacing, sums[j]);
}

/* dots[j * spacing + i] is the dot product of four[i] and rows[places[j]], for each j below n. */
INLINE void dots_with_four(ptrdiff_t size, const float *const four[4], float *const *rows, const int32_t *places,
                           int n, float *dots, ptrdiff_t spacing) {
    while (n > 0) {
        int taken;
        if (n >= MOST_DOTTED && n != MOST_DOTTED + 1) { /* A row that is left alone is slow. */
            taken = MOST_DOTTED;
            dots_in_registers(size, four, rows, places, MOST_DOTTED, dots, spacing);
        } else if (n >= 2) {
            taken = 2;
            dots_in_registers(size, four, rows, places, 2, dots, spacing);
        } else {
            taken = 1;
            dots_in_registers(size, four, rows, places, 1, dots, spacing);
        }
        n -= taken;
        places += taken;
        dots += taken * spacing;
    }
}

/* dots[i] is the dot product of four[i] and partners[i]. */
INLINE void dots_of_four_pairs(ptrdiff_t size, const float *const four[4], const float *const partners[4],
                               float *dots) {
    vec sums[4] = {{0}};
    for (ptrdiff_t column = 0; column < size; column += LANES)
        UNROLLED for (int i = 0; i < 4; i++) sums[i] += load(four[i] + column) * load(partners[i] + column);
    store_four_totals(dots, sums);
}
