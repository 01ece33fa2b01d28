#include "control/ledger.h"

#include <math.h>

/* The total is one of the unknowns, so each reference window also corrects the past. */
enum { LOSS = 1, TOTAL, TREND, SIZE };

/* The uncapped value may drift by about this share in an interval, and for so many intervals. */
static constexpr double trend_deviation = 0.004;
static constexpr double trend_memory = 100;
static constexpr double lasting_trend = 0.0003;

/*
 * In an interval the loss may change by this share of the noise, plus this share of itself. That is
 * more than it does, so that the hints, which come from the same readings, never pass for evidence.
 */
static constexpr double creep = 0.25;
static constexpr double relative_creep = 0.02;

/* Neighbouring intervals share iterations, so the two of a window say less than any two would. */
static constexpr double correlation_allowance = 1.25;

void ledger_start(struct ledger *ledger, double value, double loss, double variance)
{
    filter_start(&ledger->filter, SIZE, log(value / (1 - loss)));
    ledger->filter.mean[LOSS] = loss;
    ledger->filter.covariance[LOSS][LOSS] = variance;
}

void ledger_expect_drift(struct ledger *ledger)
{
    ledger->filter.covariance[TREND][TREND] = trend_deviation * trend_deviation;
}

/* One unknown gains a multiple of another. */
static void accrue(struct filter *filter, int to, int from, double times)
{
    filter->mean[to] += times * filter->mean[from];
    for (int i = 0; i < SIZE; i++)
        filter->covariance[to][i] += times * filter->covariance[from][i];
    for (int i = 0; i < SIZE; i++)
        filter->covariance[i][to] += times * filter->covariance[i][from];
}

void ledger_pass_time(struct ledger *ledger, double intervals, double unseen)
{
    struct filter *filter = &ledger->filter;
    filter_pass_time(filter, unseen);
    if (filter->covariance[TREND][TREND] == 0)
        return;
    double faded = fmin(intervals / trend_memory, 0.5);
    accrue(filter, FILTER_LEVEL, TREND, fmin(intervals, unseen));
    accrue(filter, TREND, TREND, -faded);
    filter->covariance[TREND][TREND] += 2 * faded * lasting_trend * lasting_trend;
}

void ledger_move(struct ledger *ledger, double from_loss, double to_loss, double variance)
{
    /* Whatever the hint got wrong grows and shrinks with the loss itself. */
    struct filter *filter = &ledger->filter;
    double kept = fmin((fmax(to_loss, 0) + 0.02) / (fmax(from_loss, 0) + 0.02), 2);
    filter->mean[LOSS] = to_loss + kept * (filter->mean[LOSS] - from_loss);
    for (int i = 0; i < SIZE; i++) {
        filter->covariance[LOSS][i] *= kept;
        filter->covariance[i][LOSS] *= kept;
    }
    filter->covariance[LOSS][LOSS] += variance;
}

double ledger_loss(const struct ledger *ledger)
{
    return fmin(ledger->filter.mean[LOSS], 0.8);
}

struct reading ledger_reading(const struct ledger *ledger, const struct entry *entry)
{
    double left = 1 - entry->exposed * ledger_loss(ledger);
    return (struct reading){{LOSS, LOSS},
                            {-entry->exposed / left, 0},
                            log(entry->value / left) - ledger->filter.mean[FILTER_LEVEL],
                            entry->intervals,
                            entry->rounding};
}

void ledger_charge(struct ledger *ledger, double intervals)
{
    struct filter *filter = &ledger->filter;
    accrue(filter, TOTAL, LOSS, intervals);
    ledger->charged += intervals;
    ledger->charged_noise += intervals * filter->noise;

    double change = relative_creep * filter->mean[LOSS];
    filter->covariance[LOSS][LOSS] += intervals * (creep * creep * filter->noise + change * change);
}

double ledger_uncapped(const struct ledger *ledger)
{
    return exp(ledger->filter.mean[FILTER_LEVEL]);
}

double ledger_total(const struct ledger *ledger)
{
    return ledger->filter.mean[TOTAL];
}

double ledger_variance(const struct ledger *ledger)
{
    /* If the noise has since turned out larger, the past is less sure than it seemed. */
    double hindsight = fmax(ledger->filter.noise * ledger->charged / ledger->charged_noise, 1);
    return correlation_allowance * hindsight * fmax(0, ledger->filter.covariance[TOTAL][TOTAL]);
}
