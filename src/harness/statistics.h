/* Means with 95% confidence intervals, by Student's t. */
#pragma once

/* Start one as `(struct series){}`. */
struct series {
    int count;
    double mean, squares; /* of the deviations from the mean */
};

/* What too few values cannot give is NaN. */
struct interval {
    double mean, low, high;
};

void series_add(struct series *series, double value);

/*
 * The mean of the means of independent series, with Welch and Satterthwaite's degrees of freedom;
 * for one series, the usual interval. Empty ones are left out.
 */
struct interval series_interval(const struct series *series, int count);

/* The t within which 95% of Student's distribution lies. */
double student_t95(int degrees);
