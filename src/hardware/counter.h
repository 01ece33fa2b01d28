/* The quantities that hardware counters give, whatever the CPU and the source. */
#pragma once

enum counter {
    COUNTER_INSTRUCTIONS,
    COUNTER_CYCLES,
    COUNTER_BRANCHES,
    COUNTER_BRANCH_MISSES,
    COUNTER_L1D_ACCESSES,
    COUNTER_L1D_REFILLS,
    COUNTER_ICACHE_FETCHES,
    COUNTER_ICACHE_REFILLS,
    COUNTER_FLOPS,
    COUNTER_LOADS,
    COUNTER_STORES,
    COUNTER_L3_ACCESSES,
    COUNTER_L3_MISSES,
    COUNTER_DRAM_BYTES,
    COUNTER_L2_MISSES,
    COUNTER_VECTOR_128, /* floating-point operations on vectors of so many bits, each counted once
                         */
    COUNTER_VECTOR_256,
    COUNTER_VECTOR_512,
    COUNTER_COUNT
};

/* Only energy models want the counters from here on, and their event sets run only on request. */
enum { FIRST_EXTRA_COUNTER = COUNTER_L2_MISSES };

/* As event files spell them: "instructions", "l3_misses" and so on. */
extern const char *const counter_names[COUNTER_COUNT];
