/* The plan of a benchmark: a suite file, over the defaults, with everything filled in. */
#pragma once

#include "base/file.h"
#include "report/json.h"

enum { MAX_APPLICATIONS = 500, MAX_VARIANTS = 64, MAX_REPEATS = 1000, MAX_RUNS = 100000 };

struct plan_request {
    const char *suite;     /* a path */
    const char *directory; /* of the results; absolute */
    bool simulate;
    json_t *assignments;             /* "NAME=VALUE" */
    json_t *applications, *variants; /* the names to keep; all if there are none */
};

/*
 * Returns {suite, simulate, seed, repeats, applications, variants}. Each of the last two has a
 * name, a folder that is safe in a path, and what application.h or variant.h lists. The first
 * variant is the baseline.
 */
json_t *plan_create(const struct plan_request *request, struct error *error);

/* A suite's file name, less its directory and ".ini". */
struct path plan_suite_name(const char *suite);
