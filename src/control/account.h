/* What a part of a job took, and what caps changed in that. Time is in intervals. */
#pragma once

#include "control/outcome.h"

/* Start one zeroed. Energy is the sockets', in watts times intervals. */
struct account {
    double intervals;
    double measured_intervals; /* that belong to a phase with a reference */
    double capped_intervals;
    double lost, lost_variance;
    double unseen_lost; /* the most that may have been lost besides, when nothing could tell */
    double energy;
    double saved, saved_variance; /* by lower power, before the lost time is paid for */
    double unseen_saved;
    double lost_energy; /* what the lost time would draw uncapped */
};

void account_add(struct account *sum, const struct account *part);

/* The time that may yet be lost within a budget, after a margin for what is not known. */
struct credit {
    double aim;         /* steering brings this to zero, gently */
    double limit;       /* with a smaller margin: this must not run out */
    double last_resort; /* what a surprise may cost before the budget is missed by half a point */
};

struct credit account_credit(const struct account *account, double budget);

/* `rest_w` is what the node draws besides its sockets. The status is left empty. */
struct outcome account_outcome(const struct account *account, double rest_w, double interval_s);
