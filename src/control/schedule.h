/*
 * When to run uncapped, for reference. The nodes of a job exchange no messages: each works out the
 * same windows from the wall clock and the job's age. A node that is alone follows its evidence.
 */
#pragma once

#include <stdbool.h>

enum window {
    WINDOW_NONE,
    WINDOW_DOUBTFUL, /* a node that started a little earlier may not keep it */
    WINDOW_SURE,
};

/* Start one zeroed. Times are in intervals. */
struct schedule {
    double window_end;       /* the job's age at which the last window ends, or ended */
    double reference_wanted; /* by the phase, before that window may close */
    unsigned windows;
};

struct phase;

/*
 * Whether a node that is alone should spend the next interval on reference. `room` is the slowdown
 * that doubt may take up; `elapsed`, the time since the last decision.
 */
bool schedule_alone(struct schedule *schedule, struct phase *phase, double age, double elapsed,
                    double room);

/* What the interval that starts at `wall_s` is to a job of several nodes. */
enum window schedule_shared(struct schedule *schedule, double wall_s, double interval_s, double age,
                            double budget);

/* Whether such a job should probe in that interval, which it does while the reference is fresh. */
bool schedule_probe_due(const struct schedule *schedule, double age);

/* The share of a shared window in which another node's clock may keep its caps on. */
double schedule_skewed_share(double interval_s);
