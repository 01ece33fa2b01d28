/* Spends the budget where it saves most energy, and never more of it than has been earned. */
#pragma once

#include "control/phases.h"

struct means {
    double budget; /* a share of the uncapped time */
    struct credit credit;
    bool probe;
    double age;    /* the job's, in intervals */
    double rest_w; /* what the node draws besides its sockets */
};

enum limit {
    LIMIT_NO_GAIN, /* no cap pays */
    LIMIT_ENERGY,  /* a deeper cap would not */
    LIMIT_BUDGET,
    LIMIT_PROBE,
    LIMIT_CREDIT, /* the budget so far does not cover the risk of a deeper cap */
};

struct plan {
    enum limit limit;
    double slowdown; /* expected */
    double depths[MAX_SOCKETS];
};

/* For the current phase, which must be ready. */
struct plan plan_make(struct phases *phases, const struct means *means);
