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

/* The share of time worth spending on reference, for a noise and a room that are shares too. */
double schedule_density(double noise, double room, double age);

/* What the interval that starts at `wall_s` is to a job of several nodes, `age` intervals old. */
enum window schedule_shared(double wall_s, double interval_s, double age, double budget);

/* The share of such a window in which another node's clock may keep its caps on. */
double schedule_skewed_share(double interval_s);
