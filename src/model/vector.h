/*
 * Vectors as wide as the compiler's target has them. A file named *_kernel.c is compiled once for
 * each level below and names its functions with VARIANT; callers pick one with BEST_VARIANT.
 */
#pragma once

#include <stdint.h>

#if defined(__AVX512F__)
enum { WIDTH = 16 };
#elif defined(__AVX2__)
enum { WIDTH = 8 };
#else
enum { WIDTH = 4 };
#endif

/* Rows padded to a multiple of this suit every level. */
enum { WIDEST = 16 };

/* They may lie at any address of their elements. A comparison gives ints of 0 and -1. */
#define VECTOR_OF(bytes) __attribute__((vector_size(bytes), aligned(2), may_alias))
typedef float floats VECTOR_OF(4 * WIDTH);
typedef int32_t ints VECTOR_OF(4 * WIDTH);
typedef uint64_t longs VECTOR_OF(4 * WIDTH); /* half as many */

/* For helpers whose loops must unroll around a constant argument. */
#define INLINED inline __attribute__((always_inline))

#ifndef VARIANT
#define VARIANT(name) name##_plain
#endif

/* VARIANTS lists a function's names by rising level; this CPU can run the first USABLE_VARIANTS. */
#ifdef __x86_64__
#define CPU_HAS(feature) (__builtin_cpu_supports(feature) != 0)
#define VARIANTS(name) name##_plain, name##_avx2, name##_avx512
#define USABLE_VARIANTS (CPU_HAS("avx2") && CPU_HAS("fma") ? 2 + CPU_HAS("avx512dq") : 1)
#else
#define VARIANTS(name) name##_plain
#define USABLE_VARIANTS 1
#endif

#define BEST_VARIANT(name) ((typeof (&name##_plain)[]){VARIANTS(name)}[USABLE_VARIANTS - 1])

static inline int padded(int count)
{
    return (count + WIDEST - 1) / WIDEST * WIDEST;
}
