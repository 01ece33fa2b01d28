/*
 * Reference windows, in which the job runs uncapped. The nodes of a job exchange no messages: each
 * works out the same windows from the wall clock and the job's age.
 */
#pragma once

#include <stdint.h>

/*
 * The share of the time to spend in windows. Doubt about the slowdown falls with the root of that
 * time, and costs in proportion to the `room` that it takes up. This minimises the sum of both
 * costs.
 */
double windows_density(double noise, double room, double age);

/* From 0 to 1, evenly spread over successive indices. */
double windows_lot(uint64_t index);

enum window {
    WINDOW_NONE,
    WINDOW_DOUBTFUL, /* a node that started a little earlier may not keep it */
    WINDOW_SURE,
};

/* What an interval is to all the nodes of a job. */
struct appointment {
    enum window window;
    double draw; /* from 0 to 1, and unrelated to the windows */
};

/* For the interval that starts at `wall_s`. */
struct appointment windows_shared(double wall_s, double interval_s, double age, double budget);

/* The share of a shared window in which another node's clock may keep its caps on. */
double windows_skewed_share(double interval_s);
