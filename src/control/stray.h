/* What caps cost during a span that belongs to no phase. In doubt it is charged in full. */
#pragma once

#include "control/phase.h"

/* The share of its time that code which we know nothing about may lose at these depths. */
double stray_worst_loss(const struct policy_setup *setup, const double depths[]);

/* `before` and `after` are the phases around it; either may be NULL. */
struct account stray_account(const struct policy_setup *setup, const struct span *span,
                             const struct phase *before, const struct phase *after);
