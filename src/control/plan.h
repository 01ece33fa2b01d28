/* Chooses the next caps: as deep as pays, and never on more budget than has been earned. */
#pragma once

#include "control/options.h"

enum limit {
    LIMIT_NO_GAIN, /* no cap pays */
    LIMIT_ENERGY,  /* a deeper cap would not */
    LIMIT_BUDGET,
    LIMIT_CREDIT, /* the budget so far does not cover the risk of a deeper cap */
    LIMIT_TRIAL,  /* none seems to pay, but on little evidence */
    LIMIT_PROBE,  /* these two are the errands of convoy.h */
    LIMIT_VOTE,
};

struct plan {
    enum limit limit;
    double slowdown; /* that the depths are meant to cause */
    double depths[MAX_SOCKETS];
    double worth; /* the slowdown that would buy, at the going price, what these caps gain */
};

/* For the current phase, which must be ready. `shared_draw` is for jobs of several nodes. */
struct plan plan_make(struct phases *phases, const struct means *means, double shared_draw);
