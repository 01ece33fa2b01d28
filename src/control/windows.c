#include "control/windows.h"

#include <math.h>

static constexpr double clock_skew_s = 0.05;

/* Nodes cannot agree on what they measure, so they assume this noise. */
static constexpr double usual_noise = 0.025;

static constexpr double least_density = 0.02;
static constexpr double most_density = 0.35;
static constexpr double density_scale = 0.8;

/* In intervals: the first window's length, and how far the nodes' ages may differ. */
static constexpr double opening = 6;
static constexpr double age_spread = 1.5;

/* Multiples of an irrational number spread evenly, and match no period of a program. */
static double draw(uint64_t index, uint64_t irrational)
{
    return 0x1p-64 * (double)(index * irrational);
}

static constexpr uint64_t golden_ratio = 0x9e3779b97f4a7c15;
static constexpr uint64_t root_of_two = 0x6a09e667f3bcc909;

double windows_lot(uint64_t index)
{
    return draw(index, golden_ratio);
}

double windows_density(double noise, double room, double age)
{
    double doubt = noise / fmax(room, 1e-3);
    return fmax(least_density, fmin(density_scale * cbrt(doubt * doubt / (age + 1)), most_density));
}

static double shared_window_length(double interval_s)
{
    return fmax(2, round(8 * clock_skew_s / interval_s));
}

double windows_skewed_share(double interval_s)
{
    return clock_skew_s / (shared_window_length(interval_s) * interval_s);
}

static enum window shared_window(double tick, double length, double age, double budget)
{
    if (age < opening)
        return age < opening - age_spread ? WINDOW_SURE : WINDOW_DOUBTFUL;
    double lot = windows_lot((uint64_t)(int64_t)floor(tick / length));
    age = fmax(0, age - fmod(tick, length));
    if (lot >= windows_density(usual_noise, budget, age))
        return WINDOW_NONE;
    return lot < windows_density(usual_noise, budget, age + age_spread) ? WINDOW_SURE
                                                                        : WINDOW_DOUBTFUL;
}

struct appointment windows_shared(double wall_s, double interval_s, double age, double budget)
{
    double tick = round(wall_s / interval_s);
    return (struct appointment){shared_window(tick, shared_window_length(interval_s), age, budget),
                                draw((uint64_t)(int64_t)tick, root_of_two)};
}
