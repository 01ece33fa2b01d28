#include "hardware/counter.h"

const char *const counter_names[COUNTER_COUNT] = {
    [COUNTER_INSTRUCTIONS] = "instructions",
    [COUNTER_CYCLES] = "cycles",
    [COUNTER_BRANCHES] = "branches",
    [COUNTER_BRANCH_MISSES] = "branch_misses",
    [COUNTER_L1D_ACCESSES] = "l1d_accesses",
    [COUNTER_L1D_REFILLS] = "l1d_refills",
    [COUNTER_ICACHE_FETCHES] = "icache_fetches",
    [COUNTER_ICACHE_REFILLS] = "icache_refills",
    [COUNTER_FLOPS] = "flops",
    [COUNTER_LOADS] = "loads",
    [COUNTER_STORES] = "stores",
    [COUNTER_L3_ACCESSES] = "l3_accesses",
    [COUNTER_L3_MISSES] = "l3_misses",
    [COUNTER_DRAM_BYTES] = "dram_bytes",
    [COUNTER_L2_MISSES] = "l2_misses",
    [COUNTER_VECTOR_128] = "vector_128",
    [COUNTER_VECTOR_256] = "vector_256",
    [COUNTER_VECTOR_512] = "vector_512",
};
