/* Spaces out a task whose cost grows with the node, so that its share of a core does not. */
#pragma once

#include "base/clock.h"

#include <math.h>

struct chore {
    double due; /* see clock_now */
    double cpu_at_start;
};

static inline bool chore_begin(struct chore *chore)
{
    if (clock_now() < chore->due)
        return false;
    chore->cpu_at_start = clock_thread_cpu();
    return true;
}

static inline void chore_end(struct chore *chore, double least_period_s)
{
    const double share_of_core = 0.0002;
    double cost_s = clock_thread_cpu() - chore->cpu_at_start;
    chore->due = clock_now() + fmax(least_period_s, cost_s / share_of_core);
}
