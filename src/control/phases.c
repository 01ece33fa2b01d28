#include "control/phases.h"

#include "control/forecast.h"
#include "control/stray.h"

#include <math.h>
#include <stdlib.h>

/* In deviations: when a span no longer fits its phase, and when it fits another. */
static const double leave_above = 3.8, enter_below = 2.8;

/* Twins differ by less than this share in their uncapped rates, and by more than this in depth. */
static const double twin_rates = 0.06, twin_depths = 0.1;

/* A phase with fewer intervals of reference may be no more than a bad moment of the machine. */
static const double least_proof = 6;

enum { PERSISTENT_STRAYS = 3 };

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
        forecast_doubt(phases->origin, &phases->stray);
    free(phases->candidate);
    phases->candidate = NULL;
    phases->capped_strays = 0;
}

static void close_phase(struct phases *phases, int place)
{
    struct phase *phase = phases->known[place];
    struct account account = phase_account(phase);
    account_add(&phases->closed, &account);
    phases->known[place] = phases->known[--phases->count];
    phases->current = phases->current == phase ? NULL : phases->current;
    phases->origin = phases->origin == phase ? NULL : phases->origin;
    free(phase);
}

/* With no room left, the phase that has counted least lately is closed. */
static void keep_candidate(struct phases *phases, double age)
{
    int least = 0;
    double worths[MAX_PHASES];
    for (int i = 0; i < phases->count; i++) {
        worths[i] = phases->known[i]->intervals / (100 + age - phases->known[i]->last_seen);
        least = worths[i] < worths[least] ? i : least;
    }
    if (phases->count == MAX_PHASES)
        close_phase(phases, least);
    phases->current = phases->known[phases->count++] = phases->candidate;
    phases->candidate = NULL;
    phases->capped_strays = phases->strays = 0;
}

/*
 * A phase under a cap can pass for a slower one. If the job turns faster just as the caps lift,
 * that may have gone on since the last reference window, and is charged.
 */
static void suspect_disguise(struct phases *phases, const struct span *span,
                             const struct phase *faster, double age)
{
    const struct span *last = &phases->last;
    const struct phase *phase = phases->current;
    if (!phase || phases->strays || span->signal != last->signal ||
        span->caps.exposed > last->caps.exposed - 0.3)
        return;
    double loss = 1 - last->rate / (faster ? ledger_uncapped(&faster->time) : span->rate);
    double hidden = loss - fmax(ledger_loss(&phase->time), 0);
    if (!(hidden > 0) || loss > forecast_worst_loss(phase->setup, last->caps.depths) ||
        (faster && forecast_misfit(faster, last, age) > leave_above))
        return;
    struct account account = {.lost = hidden * phases->unchecked / 2};
    account.unseen_lost = account.lost;
    account.lost_energy = account.lost * forecast_power_w(phase, NULL);
    account_add(&phases->closed, &account);

    for (int i = 0; i < phases->count && phase->reference_intervals < least_proof; i++) {
        if (phases->known[i] == phase) {
            close_phase(phases, i);
            return;
        }
    }
}

/* A phase that runs like this one uncapped, but has taken deeper caps. */
static struct phase *find_twin(const struct phases *phases, const struct phase *phase)
{
    for (int i = 0; i < phases->count; i++) {
        struct phase *other = phases->known[i];
        double ratio = ledger_uncapped(&other->time) / ledger_uncapped(&phase->time);
        if (other->signal == phase->signal && fabs(ratio - 1) < twin_rates &&
            other->planned_depths[0] > phase->planned_depths[0] + twin_depths)
            return other;
    }
    return NULL;
}

static struct phase *recognise(const struct phases *phases, const struct span *span, double age)
{
    if (phases->current && !phases->strays &&
        forecast_misfit(phases->current, span, age) < leave_above)
        return phases->current;
    /* Strays that keep coming under caps are a phase, even if it looks like another uncapped. */
    if (phases->capped_strays >= PERSISTENT_STRAYS && span->rate > 0 &&
        forecast_misfit(phases->candidate, span, age) < enter_below)
        return NULL;
    struct phase *best = NULL;
    double least = enter_below;
    for (int i = 0; i < phases->count && !isnan(span->rate); i++) {
        double misfit = forecast_misfit(phases->known[i], span, age);
        if (phases->known[i] == phases->origin && phases->strays)
            misfit -= leave_above - enter_below;
        if (misfit < least) {
            least = misfit;
            best = phases->known[i];
        }
    }
    return best;
}

/* Outliers are slow, so a stray that is faster is most likely on its way to a faster phase. */
static struct phase *guess_destination(const struct phases *phases, const struct span *span)
{
    struct phase *guess = phases->current;
    if (phases->strays != 1 || !guess || !(span->rate > ledger_uncapped(&guess->time)))
        return guess;
    int faster = 0;
    for (int i = 0; i < phases->count; i++) {
        if (phases->known[i]->signal == span->signal &&
            ledger_uncapped(&phases->known[i]->time) > span->rate) {
            guess = phases->known[i];
            faster++;
        }
    }
    return faster == 1 ? guess : phases->current;
}

static int add_stray(struct phases *phases, const struct policy_setup *setup,
                     const struct span *span, double age)
{
    if (phases->candidate && forecast_misfit(phases->candidate, span, age) >= enter_below)
        drop_candidate(phases, NULL);
    if (!phases->strays++)
        phases->origin = phases->current;
    bool first = !phases->candidate;
    if (first && !(phases->candidate = phase_create(setup, span, phases->origin)))
        return -1;
    if (first || span->caps.capped > 0.5)
        phases->stray = *span;
    phases->capped_strays += span->caps.capped > 0.5;
    phase_learn(phases->candidate, span, age);
    /* Until it has run uncapped, it may be a known phase under an unknown cap. */
    if (!first && phases->candidate->started)
        keep_candidate(phases, age);
    return 0;
}

int phases_add(struct phases *phases, const struct policy_setup *setup, const struct span *span,
               double age)
{
    struct phase *phase = recognise(phases, span, age);
    if (phase != phases->current && span->rate > 0)
        suspect_disguise(phases, span, phase, age);
    if (span->rate > 0) {
        bool checked = phase != phases->current || span_is_reference(span);
        phases->unchecked =
            checked ? 0 : phases->unchecked + span->caps.capped * span->caps.intervals;
        phases->last = *span;
    }
    if (phase && (phase == phases->current || phases->strays || !phases->current)) {
        /* Uncapped, a span cannot tell against a candidate that differs only under caps. */
        if (!(phases->capped_strays && span->caps.capped < 0.5 && phase == phases->origin &&
              phase == phases->current))
            drop_candidate(phases, phase);
        phases->strays = 0;
        phase_learn(phase, span, age);
        struct phase *twin = phase_is_relieved(phase) ? find_twin(phases, phase) : NULL;
        phases->current = twin ? twin : phase;
    } else if (span->rate > 0) {
        if (add_stray(phases, setup, span, age) < 0)
            return -1;
        phases->current = phase ? phase : guess_destination(phases, span);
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
