/* Gathers trials into cases, each with the curve of its time and power against the cap. */
#pragma once

#include "report/trials.h"

/* What was not measured is NaN; so is everything at a cap that was not tried. */
struct cap_point {
    double cap_w;
    double time, power; /* relative to uncapped, with spinning taken out of the time */
    double instructions_per_joule;
};

struct trial_case {
    struct provenance from;
    double features[FEATURE_COUNT]; /* means over its trials */
    double found_cap_w;
    int caps;                     /* how many were tried */
    int drifting;                 /* trials left out for their drift */
    bool whole;                   /* whether it has all the trials planned */
    struct cap_point points[101]; /* by percent of the cap found */
};

/* Brings each case's rows together. */
void cases_sort(struct trials *trials);

/* Reads the case that starts at row `*next` of sorted trials, and moves on. False at the end. */
bool cases_next(const struct trials *trials, int *next, double most_drift, struct trial_case *out);

/* Time and power on the straight line between the nearest caps tried; NaN beyond those. */
struct cap_point case_interpolate(const struct trial_case *of, int percent);

/* Schiffmann's target: the cap with most instructions a watt. Of equals, the highest. */
double case_most_efficient_cap(const struct trial_case *of);

/* The cap with least energy among those that add at most the share `budget` to the time. */
double case_thriftiest_cap(const struct trial_case *of, double budget);
