/* Sums up one socket's intervals under one cap. */
#pragma once

#include "control/performance.h"
#include "control/policy.h"

/* Start one zeroed. */
struct stint {
    struct sample_mean mean;
    double seconds;
    double counts[PROGRESS_INSTRUCTIONS], spans_s[PROGRESS_INSTRUCTIONS]; /* of marks and calls */
};

/*
 * Adds the interval `now`, unless the socket is still settling from another cap in the one
 * `before`, or was left uncapped against our choice, as it is during a pause.
 */
void stint_add(struct stint *stint, int socket, const struct observation *before,
               const struct observation *now, bool meant_to_be_capped, double found_w);

struct performance stint_performance(const struct stint *stint);
