/* Runs a job in virtual time: under a policy on each node, or under caps chosen beforehand. */
#pragma once

#include "control/policy.h"
#include "replay/job.h"

#include <stdio.h>

struct driver {
    const struct policy_ops *policy;
    const struct settings *settings;
    /* For each stage, the cap that the policy's advisor proposes; null for no advisor. */
    const double *advice_w;
    FILE *trace; /* if set, gets a line of CSV for each of the first node's intervals */

    /* Without a policy: the cap of each socket in the first stage, then in the next; or null. */
    const double *caps_w;
};

/* Time is in intervals, and energy in watts times intervals. */
struct result {
    double time;
    double socket_energy, node_energy;
    struct outcome outcome; /* what the policy itself reports */
};

int run_job(const struct job *job, const struct driver *driver, struct result *result,
            struct error *error);
