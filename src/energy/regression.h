/* Least squares from running sums, so that one pass over the rows serves any number of fits. */
#pragma once

#include "model/zones.h"

enum { BATCH_ROWS = 128 };

/* Start one as `(struct moments){.width = inputs}`. */
struct moments {
    int width;
    int count;
    double origin[MAX_AXIS_INPUTS + 1]; /* the first row: sums about it lose no digits */
    double sums[MAX_AXIS_INPUTS + 1];
    double products[(MAX_AXIS_INPUTS + 1) * (MAX_AXIS_INPUTS + 2) / 2]; /* a lower triangle */
};

struct regression {
    double constant;
    double slopes[MAX_AXIS_INPUTS];
    double rmse; /* over the rows that were added */
};

/* Must succeed before any fit. */
int regression_prepare(struct error *error);

/* Adds up to BATCH_ROWS rows, given by number, of `columns`: the inputs, then the target. */
void moments_add(struct moments *moments, const double *const *columns, const int *rows, int count);

double moments_mean(const struct moments *moments, int column);

/* The axis that is one input alone. */
struct axis axis_of(int input);

/*
 * Fits the target to a constant and `count` terms. A term that does not vary gets no slope, and
 * collinear terms share theirs equally, in units of their deviations.
 */
struct regression regression_fit(const struct moments *moments, const struct axis *terms,
                                 int count);
