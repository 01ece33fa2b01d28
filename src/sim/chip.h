/*
 * One simulated EPYC 7702, with all 64 cores doing the same. Its form and constants fit published
 * measurements; docs/simulator.md gives them. It is a model, and no source of hardware results.
 */
#pragma once

#include "base/random.h"
#include "hardware/counter.h"

#define CHIP_NAME "AMD EPYC 7702 64-Core Processor"
#define CHIP_DEFAULT_CAP_W 200.0

enum { CHIP_COUNT = 2 };

/* Event sets 0 and 1 are those of the thesis. */
enum { CHIP_EXTRA_SET = 2 };

struct workload {
    double clock_share; /* of its computing time, the part that stretches as the clock falls */
    double calm_share;  /* of its time, the part in which it draws well below the default cap */
};

/* Shares of the time; in the rest, the cores sleep. */
struct load {
    struct workload workload;
    double computing;
    double spinning;
};

struct operating_point {
    double power_w;
    double clock; /* relative to that under the default cap */
    double rates[COUNTER_COUNT];
};

/* Where chip number `chip` settles. */
struct operating_point chip_settle(int chip, const struct load *load, double cap_w);

/* How many times longer computing takes at that clock. */
double chip_slowdown(const struct workload *workload, double clock);

/* Adds what measuring does: noise, and NaN for the counters outside the event set. */
void chip_measure(double rates[COUNTER_COUNT], int event_set, struct random *random);
