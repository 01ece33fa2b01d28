#include "model/features.h"

#include "base/common.h"

#include <math.h>
#include <stddef.h>
#include <strings.h>

#define FIGURE(member) offsetof(struct sample, member)
#define COUNTER(name) FIGURE(counters[COUNTER_##name])

enum { UNDIVIDED = -1 };

/* Ratios pair counters of one event set where they can, as the sets see different moments. */
static const struct {
    const char *name;
    ptrdiff_t numerator, denominator;
} definitions[] = {
    {"power_w", FIGURE(power_w), UNDIVIDED},
    {"cap_w", FIGURE(cap_w), UNDIVIDED},
    {"mpi_share", FIGURE(mpi_share), UNDIVIDED},
    {"mpi_calls_per_s", FIGURE(calls_per_s), UNDIVIDED},
    {"instructions_per_s", COUNTER(INSTRUCTIONS), UNDIVIDED},
    {"cycles_per_s", COUNTER(CYCLES), UNDIVIDED},
    {"flops_per_s", COUNTER(FLOPS), UNDIVIDED},
    {"dram_bytes_per_s", COUNTER(DRAM_BYTES), UNDIVIDED},
    {"instructions_per_cycle", COUNTER(INSTRUCTIONS), COUNTER(CYCLES)},
    {"branches_per_instruction", COUNTER(BRANCHES), COUNTER(INSTRUCTIONS)},
    {"branch_miss_ratio", COUNTER(BRANCH_MISSES), COUNTER(BRANCHES)},
    {"l1d_accesses_per_instruction", COUNTER(L1D_ACCESSES), COUNTER(INSTRUCTIONS)},
    {"l1d_refill_ratio", COUNTER(L1D_REFILLS), COUNTER(L1D_ACCESSES)},
    {"icache_refill_ratio", COUNTER(ICACHE_REFILLS), COUNTER(ICACHE_FETCHES)},
    {"flops_per_load", COUNTER(FLOPS), COUNTER(LOADS)},
    {"stores_per_load", COUNTER(STORES), COUNTER(LOADS)},
    {"l3_accesses_per_instruction", COUNTER(L3_ACCESSES), COUNTER(INSTRUCTIONS)},
    {"l3_miss_ratio", COUNTER(L3_MISSES), COUNTER(L3_ACCESSES)},
    {"dram_bytes_per_instruction", COUNTER(DRAM_BYTES), COUNTER(INSTRUCTIONS)},
};

static_assert(COUNT_OF(definitions) == FEATURE_COUNT, "one definition for each feature");

const char *feature_name(int feature)
{
    return definitions[feature].name;
}

int feature_find(const char *name)
{
    for (int feature = 0; feature < FEATURE_COUNT; feature++)
        if (strcasecmp(name, definitions[feature].name) == 0)
            return feature;
    return -1;
}

static double figure_at(const struct sample *sample, ptrdiff_t offset)
{
    return offset == UNDIVIDED ? 1 : *(const double *)((const char *)sample + offset);
}

void features_compute(const struct sample *sample, double features[FEATURE_COUNT])
{
    for (int feature = 0; feature < FEATURE_COUNT; feature++) {
        double numerator = figure_at(sample, definitions[feature].numerator);
        double denominator = figure_at(sample, definitions[feature].denominator);
        /* An idle socket has measured zeros, which are not missing values. */
        features[feature] = denominator == 0 && !isnan(numerator) ? 0 : numerator / denominator;
    }
}
