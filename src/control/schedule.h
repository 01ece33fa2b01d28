/* When a node that is alone runs uncapped, for reference: as rarely as its evidence allows. */
#pragma once

#include "control/plan.h"

/* Start one zeroed. Times are in intervals. */
struct schedule {
    double window_end;       /* the job's age at which the last window ends, or ended */
    double reference_wanted; /* by the phase, before that window may close */
    unsigned windows;
};

/*
 * Whether a node that is alone should spend the next interval on reference rather than on its plan.
 * `elapsed` is the time since the last decision.
 */
bool schedule_alone(struct schedule *schedule, const struct phases *phases,
                    const struct means *means, const struct plan *plan, double elapsed);
