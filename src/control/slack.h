/* From the depths of a node's caps to the slowdown of the job, and back. */
#pragma once

#include "control/phase.h"

void slack_start(struct phase *phase);
void slack_learn(struct phase *phase, const struct span *span);

/* The share of its slack that a socket may use now. */
double slack_claim(const struct phase *phase);

double slack_slowdown(const struct phase *phase, const double depths[], double claim);

/* The variance of the change in slowdown between two sets of depths; null is uncapped. */
double slack_variance(const struct phase *phase, const double from[], const double to[]);

/* What the doubt about the slack itself adds to that, on a node that is alone. */
double slack_claim_variance(const struct phase *phase, const double from[], const double to[]);

/* The deepest caps that should slow the job by no more than `slowdown`. */
void slack_depths_for(const struct phase *phase, double slowdown, double depths[]);
