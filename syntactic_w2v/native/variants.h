/* Compiles the header named by KERNEL once for each instruction set, after vector.h.
 *
 * A vector has LANES floats, and the processor holds REGISTERS of them, which sets the size of a kernel's tiles.
 *
 * In that header, declare functions INLINE or ENTRY and wrap their names in NAMED. Outside it,
 * FOR_VARIANT(variant, name) is the copy of an ENTRY function for one of the variants of instruction_sets.h.
 */
#include <stdint.h>

#include "instruction_sets.h"

#define JOIN_(name, suffix) name##_##suffix
#define JOIN(name, suffix) JOIN_(name, suffix)
#define NAMED(name) JOIN(name, VARIANT)
#define INLINE static inline __attribute__((always_inline)) TARGET
#define ENTRY static __attribute__((noinline)) TARGET

/* Before a loop whose count is a small constant once its function is inlined. Given a number, Clang would unroll the
 * loop by that before it knows the count, and keep the tile in memory. Under its sanitizers, unrolling would make the
 * build take many minutes. */
#if !defined(__clang__)
#define UNROLLED _Pragma("GCC unroll 16")
#elif __has_feature(address_sanitizer)
#define UNROLLED
#else
#pragma clang diagnostic ignored "-Wpass-failed"
#define UNROLLED _Pragma("clang loop unroll(full)")
#endif

/* Rows are padded with zeros to a whole number of cache lines, so that no load straddles two. */
#define LINE_FLOATS 16

#define VARIANT portable
#define LANES 4
#if defined(__aarch64__)
#define REGISTERS 32
#else
#define REGISTERS 16
#endif
#define TARGET
#include "vector.h"
#include KERNEL
#undef VARIANT
#undef LANES
#undef REGISTERS
#undef TARGET

#if defined(__x86_64__)
#define VARIANT avx2
#define LANES 8
#define REGISTERS 16
#define TARGET __attribute__((target("avx2,fma,prfchw")))
#include "vector.h"
#include KERNEL
#undef VARIANT
#undef LANES
#undef REGISTERS
#undef TARGET

#define VARIANT avx512
#define LANES 16
#define REGISTERS 32
#define TARGET __attribute__((target("avx2,fma,prfchw,avx512f,avx512bw,avx512dq,avx512vl")))
#include "vector.h"
#include KERNEL
#undef VARIANT
#undef LANES
#undef REGISTERS
#undef TARGET

#define FOR_VARIANT(variant, name) \
    ((variant) == AVX512 ? name##_avx512 : (variant) == AVX2 ? name##_avx2 : name##_portable)
#else
#define FOR_VARIANT(variant, name) name##_portable
#endif
