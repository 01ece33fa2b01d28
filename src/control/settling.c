#include "control/settling.h"

#include <math.h>

/* Before any reading, a socket is taken to follow its cap in about this time. */
static constexpr double first_lag_s = 0.015;
static constexpr double first_deviation_s = 0.02;

/* A long iteration that is under way may finish at the speed of the cap before, or may not. */
static constexpr double long_iteration_age = 0.15;
static constexpr double longest_rest = 0.25;
static constexpr double rest_deviation_share = 0.5;

/* Beyond this a window would hold too little of the uncapped job to tell. */
static constexpr double longest_lag = 0.6;

/* A rate this far outside those before and after it was disturbed. */
static constexpr double disturbed_deviations = 3;

static constexpr double shortest_window_s = 0.2;

static double rest_of_iteration(const struct settling *settling)
{
    double age = settling->usual_age;
    return fmin(age * fmin(age / long_iteration_age, 1), longest_rest);
}

static double deviation_of(const struct settling *settling)
{
    double first = hypot(first_deviation_s / settling->interval_s,
                         rest_deviation_share * rest_of_iteration(settling));
    return 1 / sqrt(1 / (first * first) + fmax(settling->weight, 0));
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

static double assumed_excess(const struct settling *settling)
{
    return settling_lag(settling) - first_guess(settling);
}

static double share_of_window(const struct settling *settling, double intervals)
{
    return intervals / fmax(shortest_window_s / settling->interval_s, 1);
}

double settling_arrears(const struct settling *settling)
{
    double mean_excess = settling->assumed / fmax(settling->releases, 1);
    return share_of_window(settling, assumed_excess(settling) - mean_excess);
}

double settling_blur(const struct settling *settling)
{
    return share_of_window(settling, deviation_of(settling));
}

/*
 * The lag is the share of a rise in the rate that comes only in the second uncapped interval. The
 * weight is the loss expected, since the rise measured shares its noise with that part.
 */
static void time_release(struct settling *settling, struct step capped, struct step lifted,
                         struct step settled)
{
    double rise = log(settled.rate / capped.rate), late = log(settled.rate / lifted.rate);
    double variance = 2 * settled.noise, leeway = disturbed_deviations * sqrt(variance);
    if (!(capped.loss > 0 && isfinite(settled.loss) && late > -leeway && late < rise + leeway))
        return;
    settling->excess += capped.loss * (late - first_guess(settling) * rise) / variance;
    settling->weight += capped.loss * rise / variance;
}

void settling_learn(struct settling *settling, struct step step)
{
    struct step *last = settling->steps;
    if (step.released > 0.5) {
        settling->releases++;
        settling->assumed += assumed_excess(settling);
    }
    if (fabs(last[0].released) < 0.5 && last[1].released > 0.5 && fabs(step.released) < 0.5)
        time_release(settling, last[0], last[1], step);
    last[0] = last[1];
    last[1] = step;
}
