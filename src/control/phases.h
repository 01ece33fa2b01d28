/* Gives each span to its phase, and remembers the phases for when they return. */
#pragma once

#include "control/disguise.h"

enum { MAX_PHASES = 8, MAX_HELD = 3 };

/*
 * A span that does not fit the current phase is a stray: an outlier, a passage to another phase, or
 * the start of a new one. Under a cap one phase can pass for another, so the first strays are held
 * back until a span tells beyond doubt whose they are.
 */
struct detour {
    int strays;           /* in a row */
    struct phase *origin; /* the phase before them */
    int held_count;
    struct span held[MAX_HELD];
    struct phase *candidate; /* the new phase that the last uncapped strays would be */
};

/* Start one zeroed. */
struct phases {
    int count;
    struct phase *known[MAX_PHASES];
    struct phase *current; /* the last one that was recognised; null without a signal */
    struct detour detour;
    struct phase *suspect; /* it fitted again once its caps lifted, and has not been capped since */
    struct disguise disguise;

    struct account closed; /* all time that is in no known phase */
};

void phases_clear(struct phases *phases);

/* `age` is the job's, in intervals. Fails without memory. */
int phases_add(struct phases *phases, const struct policy_setup *setup, const struct span *span,
               double age);

struct account phases_account(const struct phases *phases);
