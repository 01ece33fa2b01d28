/* The best caps for a job, chosen with full knowledge of its curves and its chips. */
#pragma once

#include "replay/run.h"

enum hindsight {
    HINDSIGHT_FIXED,  /* one cap for all sockets, from start to end */
    HINDSIGHT_ORACLE, /* a cap for each socket in each stage */
};

/* Runs the job under the caps that use least node energy within `budget`, a share of the time. */
int hindsight_run(const struct job *job, enum hindsight kind, double budget,
                  const struct result *uncapped, struct result *best, struct error *error);
