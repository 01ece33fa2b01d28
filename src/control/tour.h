/*
 * One socket's round of a quick campaign: a visit to each lower cap, between two stints at the cap
 * found. Those two cancel the program's drift.
 */
#pragma once

#include "control/performance.h"
#include "model/sample.h"

struct reading {
    struct sample character;
    struct performance performance;
};

struct visit {
    struct reading before, capped, after;
};

/*
 * Gives count + 1 readings: the typical uncapped one, and then one for each visit, scaled as if
 * the program had kept to that typical state throughout.
 */
void tour_settle(const struct visit *visits, int count, struct reading *readings);
