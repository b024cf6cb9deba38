/* A step of takers against the negatives that they share. Compiled once a variant.
 *
 * With g[j][i] from the dot product of negative n[j] and taker t[i], times the taker's weight, and with all rows as
 * they were at the start of the step:
 *
 *     n[j] += sum over i of g[j][i] * t[i]
 *     t[i] += sum over j of g[j][i] * n[j] * lock
 *
 * These and the dot products are three small matrix products, which are bound by arithmetic. Each keeps a tile of sums
 * or of negatives in the registers: SHARED times 2 vectors if there are 16 registers, and times 4 if there are 32.
 */

#define taker_dots NAMED(taker_dots)
#define sum_takers NAMED(sum_takers)
#define move_takers NAMED(move_takers)
#define move_negatives NAMED(move_negatives)
#define move_columns NAMED(move_columns)
#define move_takers_and_negatives NAMED(move_takers_and_negatives)
#define repel NAMED(repel)

#define TILE (REGISTERS / 8)
#define TAKERS_MOVED (4 / TILE) /* That makes four independent sums, which hide the latency of their additions. */

/* Each negative's dot products with the takers, as the halves that finish_sums takes. */
INLINE void taker_dots(ptrdiff_t size, const Repulsion *step, vec halves[SHARED][STEP / 2]) {
    for (int first = 0; first < STEP; first += TILE) {
        vec sums[SHARED][TILE] = {{{0}}};
        ptrdiff_t column = 0;
        do {
            vec takers[TILE];
            UNROLLED for (int i = 0; i < TILE; i++) takers[i] = load_once(step->takers.rows[first + i] + column);
            UNROLLED for (int j = 0; j < SHARED; j++) {
                const vec negative = load_once(step->negatives.rows[j] + column);
                UNROLLED for (int i = 0; i < TILE; i++) sums[j][i] += takers[i] * negative;
            }
            column += LANES;
        } while (column < size);
        UNROLLED for (int j = 0; j < SHARED; j++)
            UNROLLED for (int i = 0; i < TILE; i += 2)
                halves[j][(first + i) / 2] = add_neighbours(sums[j][i], sums[j][i + 1]);
    }
}

/* The next three work on `width` vectors of every row, from float `column` on. */

/* Find the negatives' changes, before the takers move. */
INLINE void sum_takers(ptrdiff_t column, const int width, const Side *takers, const Side *next, const float *g,
                       vec changes[SHARED][TILE]) {
    vec sums[SHARED][TILE] = {{{0}}};
    _Pragma("GCC unroll 2") for (int i = 0; i < STEP; i++) {
        vec taker[TILE];
        UNROLLED for (int v = 0; v < width; v++) taker[v] = load_once(takers->rows[i] + column + v * LANES);
        fetch_vectors(next->rows[i] + column, width);
        UNROLLED for (int j = 0; j < SHARED; j++)
            UNROLLED for (int v = 0; v < width; v++) sums[j][v] += g[j * STEP + i] * taker[v];
    }
    UNROLLED for (int j = 0; j < SHARED; j++)
        UNROLLED for (int v = 0; v < width; v++) changes[j][v] = sums[j][v];
    __asm__("" : : "r"(changes) : "memory"); /* They wait in memory, since move_takers needs the registers. */
}

INLINE void move_takers(ptrdiff_t column, const int width, const Side *takers, const Side *negatives, const float *g) {
    vec tile[SHARED][TILE];
    UNROLLED for (int j = 0; j < SHARED; j++)
        UNROLLED for (int v = 0; v < width; v++) tile[j][v] = load_once(negatives->rows[j] + column + v * LANES);
    _Pragma("GCC unroll 1") for (int first = 0; first < STEP; first += TAKERS_MOVED) {
        float *rows[TAKERS_MOVED];
        vec changes[TAKERS_MOVED][TILE] = {{{0}}};
        UNROLLED for (int i = 0; i < TAKERS_MOVED; i++) rows[i] = takers->rows[first + i] + column;
        UNROLLED for (int j = 0; j < SHARED; j++)
            UNROLLED for (int i = 0; i < TAKERS_MOVED; i++)
                UNROLLED for (int v = 0; v < width; v++) changes[i][v] += g[j * STEP + first + i] * tile[j][v];
        UNROLLED for (int i = 0; i < TAKERS_MOVED; i++)
            UNROLLED for (int v = 0; v < width; v++) store(rows[i] + v * LANES, load(rows[i] + v * LANES) + changes[i][v]);
    }
}

INLINE void move_negatives(ptrdiff_t column, const int width, const Side *negatives, const Side *next,
                           vec changes[SHARED][TILE]) {
    float *rows[SHARED];
    UNROLLED for (int j = 0; j < SHARED; j++) {
        rows[j] = negatives->rows[j] + column;
        fetch_vectors(next->rows[j] + column, width);
    }
    UNROLLED for (int j = 0; j < SHARED; j++)
        UNROLLED for (int v = 0; v < width; v++) store(rows[j] + v * LANES, load(rows[j] + v * LANES) + changes[j][v]);
}

INLINE void move_columns(ptrdiff_t column, const int width, const Repulsion *step, const Repulsion *next,
                         const float *taker_g, const float *negative_g) {
    _Alignas(64) vec changes[SHARED][TILE];
    sum_takers(column, width, &step->takers, &next->takers, negative_g, changes);
    move_takers(column, width, &step->takers, &step->negatives, taker_g);
    move_negatives(column, width, &step->negatives, &next->negatives, changes);
}

ENTRY void move_takers_and_negatives(ptrdiff_t size, const Repulsion *step, const Repulsion *next, const float *taker_g,
                                     const float *negative_g) {
    ptrdiff_t column = 0;
    for (; column + (TILE - 1) * LANES < size; column += TILE * LANES)
        move_columns(column, TILE, step, next, taker_g, negative_g);
    const ptrdiff_t vectors_left = (size - column + LANES - 1) / LANES;
    if (vectors_left == 1) move_columns(column, 1, step, next, taker_g, negative_g);
#if TILE == 4
    if (vectors_left == 2) move_columns(column, 2, step, next, taker_g, negative_g);
    if (vectors_left == 3) move_columns(column, 3, step, next, taker_g, negative_g);
#endif
}

/* Train `step`, and start to fetch the rows of `next`. */
ENTRY void repel(const Model *model, const Repulsion *step, const Repulsion *next, float rate, Loss *loss) {
    _Alignas(64) float g[SHARED * STEP], locked_g[SHARED * STEP];
    vec halves[SHARED][STEP / 2];
    taker_dots(model->size, step, halves);

    vec pulls = {0};
    for (int i = 0; i < STEP; i += LANES) {
        const vec weights = load(step->weights + i);
        Loss once = no_loss();
        UNROLLED for (int j = 0; j < SHARED; j++) {
            const ivec live = filled(&step->takers, i) & -(step->negatives.ids[j] >= 0);
            const vec found = weights * gradients(finish_sums(halves[j] + i / 2), splat(-1.0f), rate, live, &once);
            store(g + j * STEP + i, found);
            pulls -= found;
        }
        add_repeated_loss(loss, &once, weights);
    }
    settle_loss(loss);

    if (could_overshoot(pulls, rate)) damp_repulsion(step, rate, g);
    move_takers_and_negatives(model->size, step, next, with_locks(model, &step->takers, SHARED, g, locked_g), g);
}

#undef TILE
