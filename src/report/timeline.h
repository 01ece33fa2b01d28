/* The changes of one socket's cap: every one, or every 2nd, 4th, ... and always the latest. */
#pragma once

#include "report/json.h"

enum { MAX_CAP_CHANGES = 256 };

struct cap_change {
    double elapsed_s;
    double cap_w;
    const char *reason; /* in static storage */
};

/* Start one zeroed. */
struct timeline {
    long count; /* listed or not */
    int listed, thinnings;
    struct cap_change changes[MAX_CAP_CHANGES];
};

void timeline_add(struct timeline *timeline, struct cap_change change);

/* An array of at most `most` changes, from the first to the latest. */
json_t *timeline_describe(const struct timeline *timeline, int most);
