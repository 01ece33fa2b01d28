/*
 * How long a job's speed trails a change of cap. The first moments of a reference window still run
 * slowly, and would hide that much of the slowdown if they passed for uncapped.
 */
#pragma once

/* A span, as far as it can time a cap. */
struct step {
    double rate;     /* NaN unless it took about one interval */
    double released; /* 1 if caps were lifted as it began, and -1 if they were set */
    double loss;     /* that the last caps are thought to cause; NaN if it fits no phase */
    double noise;    /* the variance of the rate's logarithm */
};

/* Start one zeroed, with the interval. Other times are in intervals. */
struct settling {
    double interval_s;
    double usual_age;         /* about as long as an iteration under way has left to run */
    struct step steps[2];     /* the last ones */
    double weight, excess;    /* sums over the readings: their precision, and their excess by it */
    double releases, assumed; /* their number, and the sum of the excess assumed at each */
};

double settling_lag(const struct settling *settling);

/* The share by which losses were undercounted while the lag was less well known. */
double settling_arrears(const struct settling *settling);

/* The deviation that doubt about the lag adds to any loss, as a share. It never averages out. */
double settling_blur(const struct settling *settling);

void settling_learn(struct settling *settling, struct step step);
