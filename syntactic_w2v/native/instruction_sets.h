/* The SIMD variants, and which of them this processor runs. */
#ifndef SW2V_INSTRUCTION_SETS_H
#define SW2V_INSTRUCTION_SETS_H

enum { PORTABLE, AVX2, AVX512 };

static inline int widest_variant(void) {
#if defined(__x86_64__)
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return PORTABLE;
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                   __builtin_cpu_supports("avx512vl")
               ? AVX512
               : AVX2;
#else
    return PORTABLE;
#endif
}

#endif
