/*
 * How long a job's speed trails a change of cap. The first moments of a reference window still run
 * slowly, and would hide that much of the slowdown if they passed for uncapped.
 */
#pragma once

/* Start one zeroed, with the interval. Other times are in intervals. */
struct settling {
    double interval_s;
    double usual_age; /* about as long as an iteration under way has left to run */
    double weight,
        excess; /* sums over the readings: of their precision, and of their excess by it */
};

double settling_lag(const struct settling *settling);

/* The deviation that doubt about the lag adds to any loss, as a share. It never averages out. */
double settling_blur(const struct settling *settling);

/* Takes a reading by which the lag is `error` longer than was thought. */
void settling_learn(struct settling *settling, double error, double variance);
