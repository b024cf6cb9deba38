/* The SIMD variants, and which of them this processor runs. */
#ifndef SW2V_INSTRUCTION_SETS_H
#define SW2V_INSTRUCTION_SETS_H

enum { PORTABLE, AVX2, AVX512 };

#if defined(__x86_64__)
#include <cpuid.h>

static inline int has_all(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

/* Not __builtin_cpu_supports, which denies every feature in a shared library that Zig has linked. */
static inline int ask_processor(void) {
    const unsigned ymm_registers = 0x06, zmm_registers = 0xE0;
    unsigned eax, ebx, ecx, edx, saved_by_system;
    if (!__get_cpuid(1, &eax, &ebx, &ecx, &edx) || !has_all(ecx, bit_OSXSAVE | bit_AVX | bit_FMA)) return PORTABLE;
    __asm__ volatile("xgetbv" : "=a"(saved_by_system), "=d"(edx) : "c"(0));
#if defined(__APPLE__)
    saved_by_system |= zmm_registers; /* macOS starts to save them when they are first used. */
#endif
    if (!__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx)) return PORTABLE;
    if (!has_all(ebx, bit_AVX2) || !has_all(saved_by_system, ymm_registers)) return PORTABLE;
    const unsigned avx512 = bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL;
    return has_all(ebx, avx512) && has_all(saved_by_system, zmm_registers) ? AVX512 : AVX2;
}

/* Call this with the GIL. It keeps the answer, since asking is slow in a virtual machine. */
static inline int widest_variant(void) {
    static int widest = -1;
    if (widest < 0) widest = ask_processor();
    return widest;
}
#else
static inline int widest_variant(void) { return PORTABLE; }
#endif

#endif
