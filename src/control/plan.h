/* Chooses the next caps: as deep as pays, and never on more budget than has been earned. */
#pragma once

#include "control/options.h"

enum limit {
    LIMIT_NO_GAIN, /* no cap pays */
    LIMIT_ENERGY,  /* a deeper cap would not */
    LIMIT_BUDGET,
    LIMIT_CREDIT, /* the budget so far does not cover the risk of a deeper cap */
    LIMIT_PROBE,  /* see slack_probe */
};

struct plan {
    enum limit limit;
    double slowdown; /* that the depths are meant to cause */
    double depths[MAX_SOCKETS];
};

/* For the current phase, which must be ready. `probe_due` is for jobs of several nodes. */
struct plan plan_make(struct phases *phases, const struct means *means, bool probe_due);
