/*
 * Watches the rate of progress within an interval. A cap that suits one phase may be ruinous in the
 * next, so a sudden change must not wait for the interval's end.
 */
#pragma once

#include "control/phase.h"

/* Start one zeroed. Times are in intervals. */
struct lookout {
    struct phase *phase; /* null while there is nothing to go by */
    double expected;     /* the rate */
    bool concerned;      /* a change of phase could change the caps */
    bool impatient;      /* the phase is in doubt, and one glance may settle it */
    double silence;      /* since the signal last moved */
};

/* Returns whether the interval should end now. */
bool lookout_glance(struct lookout *lookout, const struct glance *glance);
