/* What a phase should do under given caps, and how far a span strays from that. */
#pragma once

#include "control/phase.h"

/* What a change of caps should do to the job's rate. */
struct move {
    double from_loss, to_loss, variance;
};

/* The share of its time that code which we know nothing about may lose at these depths. */
double forecast_worst_loss(const double depths[MAX_SOCKETS]);

/* Of all sockets; null is uncapped. */
double forecast_power_w(const struct phase *phase, const double depths[]);

/* The shares of its speed and of its power that the phase should lose. */
double forecast_loss(const struct phase *phase, const double depths[]);
double forecast_cut(const struct phase *phase, const double depths[]);

/* From the phase's last caps to the span's. */
struct move forecast_move(const struct phase *phase, const struct span *span);

/* The span's rate, as a reading for the phase's ledger of time. */
struct reading forecast_read_rate(const struct phase *phase, const struct span *span);

/* In deviations: when a span no longer fits its phase, and when it fits another. */
static constexpr double leave_above = 3.8;
static constexpr double enter_below = 2.8;

struct fit {
    double misfit;     /* in deviations */
    double likelihood; /* its logarithm, which also counts a vague forecast against the phase */
    bool sharp;        /* the phase knows these caps well enough for a fit to identify it */
};

/* How like the phase a span is. `age` is the job's. */
struct fit forecast_fit(const struct phase *phase, const struct span *span, double age);

/* Takes a span that fits no phase as a sign that this one is noisier than it seemed. */
void forecast_doubt(struct phase *phase, const struct span *span);
