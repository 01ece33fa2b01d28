#include "control/curve.h"

#include <math.h>

/* Slopes this far apart in depth still resemble each other; but a part of each is its own. */
static constexpr double smooth_over = 0.4;
static constexpr double smooth_share = 0.8;

/* In an interval a curve may tilt by this slope, and stretch by this share. */
static constexpr double tilt = 0.003;
static constexpr double stretch = 0.008;

void curve_start(struct curve *curve, double level, double deepest, double knee, curve_prior *prior)
{
    struct filter *filter = &curve->filter;
    filter_start(filter, 1 + CURVE_KNOTS, log(level));
    curve->step = fmax(deepest, 1e-6) / CURVE_KNOTS;

    /* Each knot's fall is the sum of the steps above it. */
    double deviations[1 + CURVE_KNOTS], sums[1 + CURVE_KNOTS][1 + CURVE_KNOTS] = {}, fall = 0;
    for (int i = 1; i <= CURVE_KNOTS; i++) {
        struct slope slope = prior((i - 0.5) * curve->step, knee);
        filter->mean[i] = fall += slope.mean * curve->step;
        deviations[i] = slope.deviation * curve->step;
    }
    for (int i = 1; i <= CURVE_KNOTS; i++) {
        for (int j = 1; j <= CURVE_KNOTS; j++) {
            double likeness =
                i == j ? 1 : smooth_share * exp(-fabs((double)i - j) * curve->step / smooth_over);
            sums[i][j] = likeness * deviations[i] * deviations[j] + sums[i - 1][j] +
                         sums[i][j - 1] - sums[i - 1][j - 1];
            filter->covariance[i][j] = sums[i][j];
        }
    }
}

/* The two knots around a depth, weighted to interpolate. Knot 0 has no fall, so no weight. */
static struct reading between_knots(const struct curve *curve, double depth)
{
    double place = depth / curve->step;
    int above = place < CURVE_KNOTS ? (int)place : CURVE_KNOTS - 1;
    double beyond = place - above;
    return (struct reading){{above, above + 1}, {above ? 1 - beyond : 0, beyond}, .intervals = 1};
}

static double interpolate(const struct reading *knots, const double values[])
{
    return knots->weights[0] * values[knots->unknowns[0]] +
           knots->weights[1] * values[knots->unknowns[1]];
}

static double covariance(const struct curve *curve, const struct reading *a,
                         const struct reading *b)
{
    return a->weights[0] * interpolate(b, curve->filter.covariance[a->unknowns[0]]) +
           a->weights[1] * interpolate(b, curve->filter.covariance[a->unknowns[1]]);
}

void curve_suggest(struct curve *curve, double depth, double fall, double deviation)
{
    struct filter *filter = &curve->filter;
    struct reading knots = between_knots(curve, depth);
    double error = fall - interpolate(&knots, filter->mean);
    double spread = covariance(curve, &knots, &knots) + deviation * deviation;
    /* Only the mean moves: advice makes us no surer than we were. */
    for (int i = 1; i <= CURVE_KNOTS; i++)
        filter->mean[i] += interpolate(&knots, filter->covariance[i]) / spread * error;
}

void curve_pass_time(struct curve *curve, double intervals)
{
    struct filter *filter = &curve->filter;
    filter_pass_time(filter, intervals);
    double tilts = tilt * tilt * curve->step * curve->step * intervals;
    double stretches = stretch * stretch * intervals;
    for (int i = 1; i <= CURVE_KNOTS; i++) {
        double tilted = tilts * i, stretched = stretches * filter->mean[i];
        for (int j = 1; j <= CURVE_KNOTS; j++)
            filter->covariance[i][j] += tilted * j + stretched * filter->mean[j];
    }
}

struct reading curve_reading(const struct curve *curve, const struct curve_point *point)
{
    struct reading reading = between_knots(curve, point->depth);
    double fall = interpolate(&reading, curve->filter.mean), slope = point->capped;
    /* Capped and uncapped time mix as rates, not as their logarithms. */
    if (point->capped < 1) {
        double capped_part = point->capped * exp(-fall), whole = 1 - point->capped + capped_part;
        fall = -log(whole);
        slope = capped_part / whole;
    }
    reading.weights[0] *= -slope;
    reading.weights[1] *= -slope;
    reading.error = log(point->value) - curve->filter.mean[FILTER_LEVEL] + fall;
    reading.intervals = point->intervals;
    reading.rounding = point->rounding;
    return reading;
}

double curve_fall(const struct curve *curve, double depth)
{
    struct reading knots = between_knots(curve, depth);
    return interpolate(&knots, curve->filter.mean);
}

double curve_variance(const struct curve *curve, double from, double to)
{
    struct reading a = between_knots(curve, from), b = between_knots(curve, to);
    return fmax(0, covariance(curve, &a, &a) + covariance(curve, &b, &b) -
                       2 * covariance(curve, &a, &b));
}

double curve_depth_for(const struct curve *curve, double fall)
{
    const double *falls = curve->filter.mean;
    if (falls[CURVE_KNOTS] <= fall)
        return CURVE_KNOTS * curve->step;
    for (int knot = CURVE_KNOTS - 1; knot >= 0; knot--) {
        double here = knot ? falls[knot] : 0;
        if (here <= fall)
            return (knot + (fall - here) / (falls[knot + 1] - here)) * curve->step;
    }
    return 0;
}

double curve_safe_depth(const struct curve *curve, double fall, double deviations)
{
    double above = 0;
    for (int knot = 1; knot <= CURVE_KNOTS; knot++) {
        double most = curve->filter.mean[knot] +
                      deviations * sqrt(fmax(curve->filter.covariance[knot][knot], 0));
        if (most > fall)
            return (knot - (most - fall) / (most - above)) * curve->step;
        above = most;
    }
    return CURVE_KNOTS * curve->step;
}

int curve_knot(const struct curve *curve, double depth)
{
    return (int)fmin(depth / curve->step + 0.5, CURVE_KNOTS);
}
