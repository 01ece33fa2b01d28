/*
 * A small Kalman filter that learns how noisy its readings are. Its first unknown is a level that
 * wanders, such as the logarithm of a job's uncapped speed. Time is in intervals.
 */
#pragma once

enum { FILTER_LEVEL = 0, FILTER_MAX_SIZE = 11 };

struct filter {
    int size;
    double noise;    /* the variance of a reading that took one interval */
    double wander;   /* the variance that the level gains in an interval, as a share of that */
    double evidence; /* how many readings these two rest on */
    double last_surprise;
    double mean[FILTER_MAX_SIZE];
    double covariance[FILTER_MAX_SIZE][FILTER_MAX_SIZE];
};

/* A reading of the level plus a weighted sum of two other unknowns. */
struct reading {
    int unknowns[2];
    double weights[2];
    double error; /* what was read, less what the filter's mean predicts */
    double intervals;
    double rounding; /* a variance that it has on top of the noise */
};

/* Knows the level roughly, and takes all the other unknowns for exactly zero. */
void filter_start(struct filter *filter, int size, double level);

void filter_pass_time(struct filter *filter, double intervals);

/* The variance that the reading's error should have. */
double filter_spread(const struct filter *filter, const struct reading *reading);

void filter_learn(struct filter *filter, const struct reading *reading);

/* Takes a reading as evidence of the noise alone. */
void filter_doubt(struct filter *filter, const struct reading *reading);
