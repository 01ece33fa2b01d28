/* Feature selection: every pair, by the mean RMSE_G of its linear model over the traces. */
#pragma once

#include "energy/fit.h"

struct ranking {
    int count;
    struct ranked_pair {
        int features[2]; /* in the order of the axes */
        double rmse_g;
    } pairs[MAX_AXIS_INPUTS * (MAX_AXIS_INPUTS + 1) / 2]; /* the best first */
};

/* `moments` has those of each whole trace. L is paired with every feature but its own two. */
void ranking_make(struct ranking *ranking, const struct plan *plan, const struct traces *traces,
                  const struct moments *moments);
