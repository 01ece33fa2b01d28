/* What the simulated chips take a program to be: a published code, or as its memory use suggests.
 */
#pragma once

#include "sim/chip.h"

struct named_workload {
    const char *name;
    struct workload workload;
};

/* Ends with an entry that has no name. */
extern const struct named_workload named_workloads[];

/* null if there is none of that name, in any letter case. */
const struct workload *workload_find(const char *name);

/* For a rank that touches this much memory in some 10 ms. */
struct workload workload_from_footprint(double bytes);
