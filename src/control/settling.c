#include "control/settling.h"

#include <math.h>

/* Before any reading, a socket is taken to follow its cap in about this time. */
static const double first_lag_s = 0.015, first_deviation_s = 0.02;

/* A long iteration that is under way may finish at the speed of the cap before, or may not. */
static const double long_iteration_age = 0.15, longest_rest = 0.25, rest_deviation_share = 0.5;

/* Beyond this a window would hold too little of the uncapped job to tell. */
static const double longest_lag = 0.6;

/* A reading rests on a loss that was measured with the lag assumed then, so old ones must fade. */
static const double kept = 0.9;

static const double shortest_window_s = 0.2;

static double rest_of_iteration(const struct settling *settling)
{
    double age = settling->usual_age;
    return fmin(age * fmin(age / long_iteration_age, 1), longest_rest);
}

static double deviation_of(const struct settling *settling)
{
    double first = hypot(first_deviation_s / settling->interval_s,
                         rest_deviation_share * rest_of_iteration(settling));
    return 1 / sqrt(1 / (first * first) + settling->weight);
}

static double first_guess(const struct settling *settling)
{
    return first_lag_s / settling->interval_s + rest_of_iteration(settling);
}

double settling_lag(const struct settling *settling)
{
    double deviation = deviation_of(settling);
    double lag = first_guess(settling) + settling->excess * deviation * deviation;
    return fmax(0, fmin(lag, longest_lag));
}

double settling_blur(const struct settling *settling)
{
    return deviation_of(settling) / fmax(shortest_window_s / settling->interval_s, 1);
}

void settling_learn(struct settling *settling, double error, double variance)
{
    double excess = settling_lag(settling) + error - first_guess(settling);
    settling->excess = kept * settling->excess + excess / variance;
    settling->weight = kept * settling->weight + 1 / variance;
}
