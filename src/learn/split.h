/*
 * Finds the cut that most reduces a node's squared error, for LANES features at once. Sums are
 * whole numbers, so that they do not depend on their order or on the CPU.
 */
#pragma once

#include "learn/ranks.h"
#include "model/vector.h"

/* A node of at most this weight tries every cut. A heavier one tries BINS cuts of each feature. */
enum { LIGHT_WEIGHT = 63, BINS = 256 };

/* How often a row was drawn, and that times its distance from the node's mean. */
struct tally {
    int32_t weight, residual;
};

struct split_node {
    int count, weight;
    const struct tally *tallies; /* whose residuals add up to 0 */
};

/* The most that the residuals' magnitudes may add up to. */
static inline double split_residual_budget(int weight)
{
    return weight <= LIGHT_WEIGHT ? 0x1p24 : 0x1p30;
}

/* The node's i-th row is ranks[rows[i]], and no rank lies outside low..high. */
struct split_block {
    const struct lanes *ranks;
    const int *rows;
    struct lanes low, high;
};

/* For each feature: ranks up to `cut` go left. The gain is 0 if no cut helps. */
struct cuts {
    float gain[LANES];
    int32_t cut[LANES];
};

/* Start one zeroed; split_find leaves it so. */
struct histogram {
    alignas(64) uint64_t bins[BINS * LANES];
};

typedef void split_finder(const struct split_node *node, const struct split_block *block,
                          struct histogram *histogram, struct cuts *cuts);
split_finder VARIANTS(split_find);
