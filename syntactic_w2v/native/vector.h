/* A vector of LANES floats, in the vector extensions of GCC and Clang. Included by variants.h, once a variant. */

#define vec NAMED(vec)
#define ivec NAMED(ivec)
#define load NAMED(load)
#define load_once NAMED(load_once)
#define store NAMED(store)
#define splat NAMED(splat)
#define choose NAMED(choose)
#define absolute NAMED(absolute)
#define exp_of_negative NAMED(exp_of_negative)
#define add_neighbours NAMED(add_neighbours)
#define add_quads NAMED(add_quads)
#define finish_sums NAMED(finish_sums)
#define lane_total NAMED(lane_total)

typedef float vec __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef int32_t ivec __attribute__((vector_size(4 * LANES), aligned(4), may_alias));

INLINE vec load(const float *from) { return *(const vec *)from; }
INLINE void store(float *to, vec value) { *(vec *)to = value; }
INLINE vec splat(float value) { return value - (vec){0}; }
INLINE vec choose(ivec mask, vec yes, vec no) { return (vec)((mask & (ivec)yes) | (~mask & (ivec)no)); }
INLINE vec absolute(vec x) { return (vec)((ivec)x & 0x7FFFFFFF); }

/* A vector that several products use. On x86-64, GCC would read it from memory again for each of them. */
INLINE vec load_once(const float *from) {
    vec value = load(from);
#if defined(__x86_64__) && !defined(__clang__)
    __asm__("" : "+v"(value));
#endif
    return value;
}

/* exp(-x) for x >= 0, to a relative error of 4e-6. It stops at exp(-30), well short of slow denormals. */
INLINE vec exp_of_negative(vec x) {
    const float rounder = 12582912.0f; /* Adding 1.5 * 2^23 leaves the nearest integer in the low bits. */
    vec power = choose(x < 30.0f, x, splat(30.0f)) * -1.44269504f;
    vec whole = power + rounder;
    vec f = power - (whole - rounder);
    vec series = 1.0f + f * (0.69314718f + f * (0.24022651f + f * (0.05550411f + f * (0.00961813f + f * 0.00133336f))));
    return (vec)((ivec)series + (((ivec)whole - (ivec)splat(rounder)) * (1 << 23)));
}

#ifndef SHUFFLE
#if defined(__clang__) || __GNUC__ >= 12
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (ivec){__VA_ARGS__})
#endif
#endif

/* Within each group of four lanes: a0 + a1, a2 + a3, b0 + b1, b2 + b3. */
INLINE vec add_neighbours(vec a, vec b) {
#if LANES == 4
    return SHUFFLE(a, b, 0, 2, 4, 6) + SHUFFLE(a, b, 1, 3, 5, 7);
#elif LANES == 8
    return SHUFFLE(a, b, 0, 2, 8, 10, 4, 6, 12, 14) + SHUFFLE(a, b, 1, 3, 9, 11, 5, 7, 13, 15);
#else
    return SHUFFLE(a, b, 0, 2, 16, 18, 4, 6, 20, 22, 8, 10, 24, 26, 12, 14, 28, 30) +
           SHUFFLE(a, b, 1, 3, 17, 19, 5, 7, 21, 23, 9, 11, 25, 27, 13, 15, 29, 31);
#endif
}

#if LANES > 4
/* The sums of neighbouring groups of four lanes: those of a, then those of b. */
INLINE vec add_quads(vec a, vec b) {
#if LANES == 8
    return SHUFFLE(a, b, 0, 1, 2, 3, 8, 9, 10, 11) + SHUFFLE(a, b, 4, 5, 6, 7, 12, 13, 14, 15);
#else
    return SHUFFLE(a, b, 0, 1, 2, 3, 8, 9, 10, 11, 16, 17, 18, 19, 24, 25, 26, 27) +
           SHUFFLE(a, b, 4, 5, 6, 7, 12, 13, 14, 15, 20, 21, 22, 23, 28, 29, 30, 31);
#endif
}
#endif

/* Lane i is the sum of all lanes of vector i of LANES, given halves[j] = add_neighbours(vector 2j, vector 2j + 1).
 * Summing many vectors at once takes three instructions for each. */
INLINE vec finish_sums(const vec *halves) {
    vec quads[LANES / 4];
    UNROLLED for (int i = 0; i < LANES / 4; i++) quads[i] = add_neighbours(halves[2 * i], halves[2 * i + 1]);
#if LANES == 4
    return quads[0];
#elif LANES == 8
    return add_quads(quads[0], quads[1]);
#else
    return add_quads(add_quads(quads[0], quads[1]), add_quads(quads[2], quads[3]));
#endif
}

INLINE float lane_total(vec lanes) {
    const vec halves[LANES / 2] = {add_neighbours(lanes, lanes)};
    return finish_sums(halves)[0];
}
