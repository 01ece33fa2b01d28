/* Marks a function to be compiled for each width of vector; the loader picks what the CPU has. */
#pragma once

#if defined(__x86_64__) && __GNUC__ >= 12
#define VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#elif defined(__x86_64__)
#define VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define VECTORISED
#endif

/* A helper of such a function shares its instructions only if it is inlined. */
#define INLINED inline __attribute__((always_inline))
