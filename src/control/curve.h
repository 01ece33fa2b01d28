/*
 * How far a socket's speed, or its power, falls as its cap deepens: learnt from noisy readings, and
 * of any shape. Depth is the share of the found cap that is taken away. A fall is a logarithm.
 */
#pragma once

#include "control/filter.h"

enum { CURVE_KNOTS = FILTER_MAX_SIZE - 1 };

/* After the level, the filter holds the fall at even steps of depth. */
struct curve {
    double step;
    struct filter filter;
};

/* The fall for each unit of depth that is expected before any reading. */
struct slope {
    double mean, deviation;
};

struct curve_point {
    double value;
    double depth;
    double capped; /* the share of the time spent at that depth; the rest was uncapped */
    double intervals;
    double rounding;
};

/* `knee` is the depth at which the cap meets the power that the socket draws uncapped. */
typedef struct slope curve_prior(double depth, double knee);

void curve_start(struct curve *curve, double level, double deepest, double knee,
                 curve_prior *prior);

/* Takes somebody's word for the fall at one depth. */
void curve_suggest(struct curve *curve, double depth, double fall, double deviation);

void curve_pass_time(struct curve *curve, double intervals);
struct reading curve_reading(const struct curve *curve, const struct curve_point *point);

double curve_fall(const struct curve *curve, double depth);

/* The variance of the change in the fall between two depths. */
double curve_variance(const struct curve *curve, double from, double to);

/* The greatest depth at which the fall is at most `fall`. */
double curve_depth_for(const struct curve *curve, double fall);

/* The depth up to which the fall stays below `fall` even if it is so many deviations larger. */
double curve_safe_depth(const struct curve *curve, double fall, double deviations);

/* The knot nearest to a depth, from 0 (uncapped) to CURVE_KNOTS. */
int curve_knot(const struct curve *curve, double depth);
