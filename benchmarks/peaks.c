/* One core's peak of fused multiply-adds, and its memory bandwidth. roofline.py compiles and calls these. */
#include <stddef.h>

#ifdef __AVX512F__
#define LANES 16
#elif defined(__AVX__)
#define LANES 8
#else
#define LANES 4
#endif
#define CHAINS 12 /* Enough independent sums to hide the latency of each. */
typedef float vec __attribute__((vector_size(4 * LANES), aligned(4)));

/* Returns how many multiply-adds of single floats it did. */
double multiply_add(long rounds, volatile float *operand) {
    vec sums[CHAINS], factor = *operand - (vec){0};
    for (int i = 0; i < CHAINS; i++) sums[i] = factor * (float)i;
    for (long round = 0; round < rounds; round++)
        _Pragma("GCC unroll 12") for (int i = 0; i < CHAINS; i++) sums[i] = sums[i] * factor + factor;
    for (int i = 0; i < CHAINS; i++)
        for (int lane = 0; lane < LANES; lane++) *operand += sums[i][lane];
    return (double)rounds * CHAINS * LANES;
}

/* Reads and writes each of n floats. Returns the bytes moved. */
double stream(float *floats, size_t n) {
    for (size_t i = 0; i + LANES <= n; i += LANES) *(vec *)(floats + i) += 1.0f;
    return 8.0 * n;
}
