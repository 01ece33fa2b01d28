#include "control/phases.h"

#include "control/stray.h"

#include <math.h>
#include <stdlib.h>

/* In deviations: when a span no longer fits its phase, and when it fits another. */
static const double leave_above = 3.8, enter_below = 2.8;

void phases_clear(struct phases *phases)
{
    for (int i = 0; i < phases->count; i++)
        free(phases->known[i]);
    free(phases->candidate);
    *phases = (struct phases){0};
}

/* The candidate's spans are alike, so the last one stands for them all. */
static struct account candidate_account(const struct phases *phases, const struct phase *after)
{
    const struct phase *candidate = phases->candidate;
    struct span all = phases->stray;
    all.caps.intervals = candidate->intervals;
    all.caps.capped = candidate->capped_intervals / candidate->intervals;
    all.energy = candidate->energy;
    return stray_account(candidate->setup, &all, phases->origin, after);
}

/* The strays were no new phase, and `after` follows them. */
static void drop_candidate(struct phases *phases, struct phase *after)
{
    if (!phases->candidate)
        return;
    /* A stray that looked like another phase for one span was a brief visit to it. */
    struct account account =
        candidate_account(phases, phases->current != phases->origin ? phases->current : after);
    account_add(&phases->closed, &account);
    if (phases->origin && phases->current == phases->origin && (!after || after == phases->origin))
        phase_doubt(phases->origin, &phases->stray);
    free(phases->candidate);
    phases->candidate = NULL;
}

/* With no room left, the phase that has counted least lately is closed. */
static void keep_candidate(struct phases *phases, double age)
{
    int place = phases->count;
    if (place == MAX_PHASES) {
        double least = INFINITY;
        for (int i = 0; i < MAX_PHASES; i++) {
            double worth = phases->known[i]->intervals / (100 + age - phases->known[i]->last_seen);
            if (worth < least || i == 0) {
                least = worth;
                place = i;
            }
        }
        struct account account = phase_account(phases->known[place]);
        account_add(&phases->closed, &account);
        free(phases->known[place]);
    } else {
        phases->count++;
    }
    phases->current = phases->known[place] = phases->candidate;
    phases->candidate = NULL;
}

static struct phase *recognise(const struct phases *phases, const struct span *span, double age)
{
    if (phases->current && !phases->strays &&
        phase_misfit(phases->current, span, age) < leave_above)
        return phases->current;
    struct phase *best = NULL;
    double least = enter_below;
    for (int i = 0; i < phases->count && !isnan(span->rate); i++) {
        double misfit = phase_misfit(phases->known[i], span, age);
        if (phases->known[i] == phases->origin && phases->strays)
            misfit -= leave_above - enter_below;
        if (misfit < least) {
            least = misfit;
            best = phases->known[i];
        }
    }
    return best;
}

static int add_stray(struct phases *phases, const struct policy_setup *setup,
                     const struct span *span, double age)
{
    if (phases->candidate && phase_misfit(phases->candidate, span, age) >= enter_below)
        drop_candidate(phases, NULL);
    if (!phases->strays++)
        phases->origin = phases->current;
    bool first = !phases->candidate;
    if (first && !(phases->candidate = phase_create(setup, span, phases->origin)))
        return -1;
    if (first || span->caps.capped > 0)
        phases->stray = *span;
    phase_learn(phases->candidate, span, age);
    /* Until it has run uncapped, it may be a known phase under an unknown cap. */
    if (!first && phases->candidate->started) {
        keep_candidate(phases, age);
        phases->strays = 0;
    }
    return 0;
}

int phases_add(struct phases *phases, const struct policy_setup *setup, const struct span *span,
               double age)
{
    struct phase *phase = recognise(phases, span, age);
    if (phase && (phase == phases->current || phases->strays || !phases->current)) {
        drop_candidate(phases, phase);
        phases->current = phase;
        phases->strays = 0;
        phase_learn(phase, span, age);
    } else if (span->rate > 0) {
        if (add_stray(phases, setup, span, age) < 0)
            return -1;
        phases->current = phase ? phase : phases->current;
    } else {
        struct account account = stray_account(setup, span, phases->current, NULL);
        account_add(&phases->closed, &account);
        if (span->signal == SIGNAL_NONE) {
            drop_candidate(phases, NULL);
            phases->current = NULL;
            phases->strays = 0;
        }
    }
    return 0;
}

struct account phases_account(const struct phases *phases)
{
    struct account sum = phases->closed;
    for (int i = 0; i < phases->count; i++) {
        struct account part = phase_account(phases->known[i]);
        account_add(&sum, &part);
    }
    if (phases->candidate) {
        struct account part = candidate_account(phases, phases->current);
        account_add(&sum, &part);
    }
    return sum;
}
