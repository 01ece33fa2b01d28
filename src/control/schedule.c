#include "control/schedule.h"

#include "control/phase.h"

#include <math.h>
#include <stdint.h>

static const double clock_skew_s = 0.05;

/* Nodes cannot agree on what they measure, so they assume this noise. */
static const double usual_noise = 0.03;

static const double probe_length = 4;

/* Multiples of the golden ratio spread evenly, and match no period of a program. */
static double golden_draw(uint64_t index)
{
    return 0x1p-64 * (double)(index * UINT64_C(0x9e3779b97f4a7c15));
}

/* In intervals: the first window's length, and how far the nodes' ages may differ. */
static const double opening = 5, age_spread = 1.5;

/*
 * Doubt about the slowdown falls with the root of the time spent on reference, and costs in
 * proportion to the room that it takes up; reference costs its own share. This minimises the sum.
 */
static double density(double noise, double room, double age)
{
    double doubt = noise / fmax(room, 1e-3);
    return fmax(0.02, fmin(0.8 * cbrt(doubt * doubt / (age + 1)), 0.35));
}

bool schedule_alone(struct schedule *schedule, struct phase *phase, double age, double elapsed,
                    double room)
{
    /* A window runs over, for a while, until a whole span has fallen within it. */
    double over = age - schedule->window_end;
    if (over < -0.5 ||
        (over < 2 * phase->span_length && phase->reference_intervals < schedule->reference_wanted))
        return true;
    const struct filter *filter = &phase->time.filter;
    double noise = sqrt(filter->noise * (1 + 4 * filter->wander));
    phase->reference_due += elapsed * density(noise, room, phase->intervals);

    double length = fmax(2, round(1.6 * phase->span_length));
    if (phase->reference_due < length * (0.6 + 0.4 * golden_draw(schedule->windows)))
        return false;
    phase->reference_due -= length;
    *schedule =
        (struct schedule){age + length, phase->reference_intervals + 0.5, schedule->windows + 1};
    return true;
}

static double window_length(double interval_s)
{
    return fmax(2, round(8 * clock_skew_s / interval_s));
}

double schedule_skewed_share(double interval_s)
{
    return clock_skew_s / (window_length(interval_s) * interval_s);
}

static enum window shared_window(double wall_s, double interval_s, double age, double budget)
{
    if (age < opening)
        return age < opening - age_spread ? WINDOW_SURE : WINDOW_DOUBTFUL;
    double length = window_length(interval_s), tick = round(wall_s / interval_s);
    double draw = golden_draw((uint64_t)(int64_t)floor(tick / length));
    age = fmax(0, age - fmod(tick, length));
    if (draw >= density(usual_noise, budget, age))
        return WINDOW_NONE;
    return draw < density(usual_noise, budget, age + age_spread) ? WINDOW_SURE : WINDOW_DOUBTFUL;
}

enum window schedule_shared(struct schedule *schedule, double wall_s, double interval_s, double age,
                            double budget)
{
    enum window window = shared_window(wall_s, interval_s, age, budget);
    if (window != WINDOW_NONE)
        schedule->window_end = age + 1;
    return window;
}

bool schedule_probe_due(const struct schedule *schedule, double age)
{
    return age - schedule->window_end < probe_length - 0.5;
}
