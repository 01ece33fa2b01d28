/*
 * Under a cap, a sensitive phase can run just like a slower one that the cap does not hurt. Only a
 * reference window shows it, so the time since the last one is at risk.
 */
#pragma once

#include "control/phase.h"

/* Start one zeroed. Times are in intervals. */
struct disguise {
    struct span last;        /* that ran under caps */
    struct phase *taken_for; /* the phase that it fitted, if any */
    double unchecked;        /* under caps, since the last window or change of phase */
    double checked;          /* in reference, since that span */
};

/*
 * Takes a span, with the phase that it fits, if any. If that unmasks a faster phase, returns the
 * phase that it had passed for, and sets what it lost unseen. `age` is the job's.
 */
struct phase *disguise_watch(struct disguise *disguise, const struct span *span,
                             struct phase *phase, double age, struct account *hidden);

/* The share of the time that is being lost unseen, weighted by its chance. */
double disguise_risk(const struct disguise *disguise, struct phase *const known[], int count,
                     double age);
