/* Works through the runs of a benchmark that are still to do, and tells its progress on stderr. */
#pragma once

#include "harness/ledger.h"

struct campaign_options {
    bool retry;          /* runs that did not pass are to do again */
    double time_limit_s; /* no round starts that would not end within it; may be INFINITY */
};

/* A run that fails is recorded. This fails only if none can start, or records cannot be kept. */
int campaign_run(struct ledger *ledger, const struct campaign_options *options,
                 struct error *error);

/* Prints every command of a plan, in order, and runs none. */
int campaign_print(const json_t *plan, const char *directory, FILE *out, struct error *error);
