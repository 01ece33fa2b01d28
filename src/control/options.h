/* What each phase would save at each slowdown, and how a budget is best shared out among them. */
#pragma once

#include "control/phases.h"

struct means {
    double budget; /* a share of the uncapped time */
    struct credit credit;
    double age;    /* the job's, in intervals */
    double rest_w; /* what the node draws besides its sockets */
};

struct share {
    struct option option;
    bool wants_more; /* a larger share would save more */
    double price;    /* the energy that one more unit of slowdown would save, in any phase */
};

/* The current phase's share, if all phases together may be slowed by `slowdown`. */
struct share options_share_out(struct phases *phases, const struct means *means, double slowdown);
