#include "control/filter.h"

#include <math.h>

static constexpr double first_noise = 0.025 * 0.025;
static constexpr double least_noise = 0.002 * 0.002;
static constexpr double first_wander = 0.03;
static constexpr double least_wander = 0.01;
static constexpr double most_wander = 4;
static constexpr double first_evidence = 2;
static constexpr double most_evidence = 80;

/* A reading farther off than this moves the estimate no more than one that far off. */
static constexpr double outlier_deviations = 2.5;

/* However long a level goes unread, it is taken to stay within about 10%. */
static constexpr double most_level_variance = 0.1 * 0.1;

void filter_start(struct filter *filter, int size, double level)
{
    *filter = (struct filter){size, first_noise, first_wander, first_evidence, .mean = {level}};
    filter->covariance[FILTER_LEVEL][FILTER_LEVEL] = 1;
}

void filter_pass_time(struct filter *filter, double intervals)
{
    double *variance = &filter->covariance[FILTER_LEVEL][FILTER_LEVEL];
    if (*variance < most_level_variance)
        *variance += fmin(filter->wander * filter->noise * intervals, most_level_variance);
}

static double weigh(const struct reading *reading, const double values[])
{
    return values[FILTER_LEVEL] + reading->weights[0] * values[reading->unknowns[0]] +
           reading->weights[1] * values[reading->unknowns[1]];
}

double filter_spread(const struct filter *filter, const struct reading *reading)
{
    return weigh(reading, filter->covariance[FILTER_LEVEL]) +
           reading->weights[0] * weigh(reading, filter->covariance[reading->unknowns[0]]) +
           reading->weights[1] * weigh(reading, filter->covariance[reading->unknowns[1]]) +
           filter->noise / reading->intervals + reading->rounding;
}

/* Returns the reading's error in deviations, limited so that no outlier counts for much. */
static double learn_noise(struct filter *filter, const struct reading *reading, double spread)
{
    double surprise = fmax(-3.5, fmin(reading->error / sqrt(spread), 3.5));
    /* A reading says little of the noise while other doubts are larger. */
    double weight = fmin(1, 2 * filter->noise / reading->intervals / spread);
    filter->evidence = fmin(filter->evidence + weight, most_evidence);
    filter->noise *= 1 + weight * (surprise * surprise - 1) / filter->evidence;
    filter->noise = fmax(filter->noise, least_noise);
    return surprise;
}

void filter_doubt(struct filter *filter, const struct reading *reading)
{
    learn_noise(filter, reading, filter_spread(filter, reading));
}

void filter_learn(struct filter *filter, const struct reading *reading)
{
    double spread = filter_spread(filter, reading), links[FILTER_MAX_SIZE];
    double discount = fmax(1, fabs(reading->error) / sqrt(spread) / outlier_deviations);
    for (int i = 0; i < filter->size; i++)
        links[i] = weigh(reading, filter->covariance[i]);
    for (int i = 0; i < filter->size; i++) {
        double gain = links[i] / (spread * discount);
        filter->mean[i] += gain * reading->error;
        for (int j = 0; j < filter->size; j++)
            filter->covariance[i][j] -= gain * links[j];
    }

    /* Errors that keep their sign show that the level moves faster than we thought. */
    double surprise = learn_noise(filter, reading, spread);
    filter->wander *= 1 + fmax(-0.5, fmin(0.15 * surprise * filter->last_surprise, 0.5));
    filter->wander = fmax(least_wander, fmin(filter->wander, most_wander));
    filter->last_surprise = surprise;
}
