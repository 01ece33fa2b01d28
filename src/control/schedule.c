#include "control/schedule.h"

#include <math.h>
#include <stdint.h>

static const double clock_skew_s = 0.05;

/* Nodes cannot agree on what they measure, so they assume this noise. */
static const double usual_noise = 0.02;

/* In intervals: the first window's length, and how far the nodes' ages may differ. */
static const double opening = 5, age_spread = 1.5;

/*
 * Doubt about the slowdown falls with the root of the time spent on reference, and costs in
 * proportion to the room that it takes up; reference costs its own share. This minimises the sum.
 */
double schedule_density(double noise, double room, double age)
{
    double doubt = noise / fmax(room, 1e-3);
    return fmax(0.02, fmin(0.8 * cbrt(doubt * doubt / (age + 1)), 0.35));
}

static double window_length(double interval_s)
{
    return fmax(2, round(8 * clock_skew_s / interval_s));
}

double schedule_skewed_share(double interval_s)
{
    return clock_skew_s / (window_length(interval_s) * interval_s);
}

enum window schedule_shared(double wall_s, double interval_s, double age, double budget)
{
    if (age < opening)
        return age < opening - age_spread ? WINDOW_SURE : WINDOW_DOUBTFUL;

    /* Multiples of the golden ratio spread evenly at any density, and match no program's period. */
    double length = window_length(interval_s), tick = round(wall_s / interval_s);
    uint64_t slot = (uint64_t)(int64_t)floor(tick / length);
    double draw = 0x1p-64 * (double)(slot * UINT64_C(0x9e3779b97f4a7c15));
    age = fmax(0, age - fmod(tick, length));
    if (draw >= schedule_density(usual_noise, budget, age))
        return WINDOW_NONE;
    return draw < schedule_density(usual_noise, budget, age + age_spread) ? WINDOW_SURE
                                                                          : WINDOW_DOUBTFUL;
}
