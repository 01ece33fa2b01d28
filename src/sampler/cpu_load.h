/* How busy each CPU has been, by the kernel's accounts. */
#pragma once

#include "base/common.h"

/* Start one zeroed. */
struct cpu_load {
    double busy[MAX_CPUS]; /* from 0 to 1, over the latest stretch; 0 if not known */
    unsigned long long busy_ticks[MAX_CPUS], ticks[MAX_CPUS]; /* at the end of that stretch */
};

/* Ends a stretch, if it is long enough for the kernel's coarse ticks. The first began at boot. */
void cpu_load_update(struct cpu_load *load, const char *sysroot);
