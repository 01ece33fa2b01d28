/* Tells which phase a job is in, and remembers the others for when they return. */
#pragma once

#include "control/phase.h"

enum { MAX_PHASES = 8 };

/* Start one zeroed. */
struct phases {
    int count;
    struct phase *known[MAX_PHASES];
    struct phase *current; /* the last one that was recognised; NULL without a signal */

    /*
     * A span that does not fit it is a stray: an outlier, a passage to another phase, or the start
     * of a new one. The next span tells which.
     */
    int strays;        /* in a row */
    int capped_strays; /* of the candidate, in a row or not */
    struct span stray;
    struct phase *origin;    /* the phase before them */
    struct phase *candidate; /* the new phase that the last strays would be */

    struct span last; /* that had a rate */
    double unchecked; /* capped intervals since the last reference or change of phase */

    struct account closed; /* all time that is in no known phase */
};

void phases_clear(struct phases *phases);

/* `age` is the job's, in intervals. Fails without memory. */
int phases_add(struct phases *phases, const struct policy_setup *setup, const struct span *span,
               double age);

struct account phases_account(const struct phases *phases);
