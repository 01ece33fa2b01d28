/*
 * The running account of what caps have taken from a job's rate of progress, or from its power.
 * It rests on the contrast between reference windows and the time around them. What the curves
 * expect serves only as a hint of when the loss changes, so a wrong curve cannot falsify it.
 */
#pragma once

#include "control/filter.h"

struct ledger {
    struct filter filter;
    double charged, charged_noise; /* intervals, and the sum of the noise assumed during them */
};

struct entry {
    double value;
    double exposed; /* the share of the time that was no reference window */
    double intervals;
    double rounding;
};

/* A loss is a share of the uncapped value. */
void ledger_start(struct ledger *ledger, double value, double loss, double variance);

/* Lets the uncapped value follow a trend, and not only wander. */
void ledger_expect_drift(struct ledger *ledger);

/* `unseen` is the time since the last entry, of which `intervals` belong to the next. */
void ledger_pass_time(struct ledger *ledger, double intervals, double unseen);

/* The caps changed, and with them the loss that is expected. */
void ledger_move(struct ledger *ledger, double from_loss, double to_loss, double variance);

struct reading ledger_reading(const struct ledger *ledger, const struct entry *entry);

/* Adds the present loss, for so many intervals, to the total. */
void ledger_charge(struct ledger *ledger, double intervals);

double ledger_uncapped(const struct ledger *ledger);
double ledger_loss(const struct ledger *ledger);

/* In intervals. */
double ledger_total(const struct ledger *ledger);
double ledger_variance(const struct ledger *ledger);
