#include "control/phases.h"

#include "control/forecast.h"
#include "control/recognise.h"
#include "control/stray.h"

#include <math.h>
#include <stdlib.h>

/* A new phase must last so many intervals, and longer among many nodes. */
static constexpr double least_length = 1.4;
static constexpr double least_shared_length = 4.5;

/* A phase with fewer intervals of reference may be no more than a bad moment of the machine. */
static constexpr double least_proof = 6;

void phases_clear(struct phases *phases)
{
    for (int i = 0; i < phases->count; i++)
        free(phases->known[i]);
    free(phases->detour.candidate);
    *phases = (struct phases){};
}

static void write_off(struct phases *phases, struct account account)
{
    account_add(&phases->closed, &account);
}

static void close_phase(struct phases *phases, int place)
{
    struct phase *phase = phases->known[place];
    write_off(phases, phase_account(phase));
    phases->known[place] = phases->known[--phases->count];
    phases->current = phases->current == phase ? nullptr : phases->current;
    phases->suspect = phases->suspect == phase ? nullptr : phases->suspect;
    if (phases->disguise.taken_for == phase)
        phases->disguise.taken_for = nullptr;
    phases->detour.origin = phases->detour.origin == phase ? nullptr : phases->detour.origin;
    free(phase);
}

/* This node set no caps during it. Others may have, so there the time earns no credit. */
static struct account candidate_account(const struct phase *candidate)
{
    const struct policy_setup *setup = candidate->setup;
    double by_others = setup->alone ? 0 : setup->settings->slowdown_percent / 100;
    return (struct account){.intervals = candidate->intervals,
                            .unseen_lost = by_others * candidate->intervals,
                            .energy = candidate->energy};
}

static void drop_candidate(struct phases *phases)
{
    if (phases->detour.candidate)
        write_off(phases, candidate_account(phases->detour.candidate));
    free(phases->detour.candidate);
    phases->detour.candidate = nullptr;
}

/* Whether a held stray shows what its caps do to the phase that followed, however surprising. */
static bool belongs(const struct detour *detour, int place, const struct phase *after, double age)
{
    const struct span *span = &detour->held[place];
    bool passage = place == 0 && after != detour->origin;
    if (!after || passage || !(span->caps.capped > 0.15))
        return false;
    struct fit fit = forecast_fit(after, span, age);
    return fit.misfit < leave_above || (!fit.sharp && span->rate < ledger_uncapped(&after->time));
}

/* `after` is the phase that the job is in now, if any. */
static void end_detour(struct phases *phases, struct phase *after, double age)
{
    struct detour *detour = &phases->detour;
    if (!detour->strays)
        return;
    drop_candidate(phases);
    for (int i = detour->held_count - 1; i >= 0; i--) {
        const struct span *span = &detour->held[i];
        if (belongs(detour, i, after, age)) {
            phase_learn(after, span, age);
            continue;
        }
        write_off(phases, stray_account(span, i ? after : detour->origin, after));
        if (after && span->caps.capped > 0.5 && (i || after == detour->origin))
            phases->suspect = after;
        if (after && after == detour->origin && i == 0)
            forecast_doubt(after, span);
    }
    detour->strays = detour->held_count = 0;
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
    phases->current = phases->known[phases->count++] = phases->detour.candidate;
    phases->detour.candidate = nullptr;
    end_detour(phases, phases->current, age);
}

static void watch_for_disguise(struct phases *phases, const struct span *span, struct phase *phase,
                               double age)
{
    struct account hidden;
    const struct phase *mask = disguise_watch(&phases->disguise, span, phase, age, &hidden);
    if (!mask)
        return;
    write_off(phases, hidden);
    if (mask->reference_intervals >= least_proof)
        return;
    for (int i = 0; i < phases->count; i++) {
        if (phases->known[i] == mask) {
            close_phase(phases, i);
            return;
        }
    }
}

/* Nodes that made phases of different outliers would be out of step for good. */
static bool is_lasting(const struct detour *detour)
{
    const struct phase *candidate = detour->candidate;
    if (candidate->setup->alone || !detour->origin)
        return candidate->started && candidate->intervals > least_length;
    return phase_is_ready(candidate) && candidate->intervals > least_shared_length;
}

/* Uncapped strays that are alike make a new phase. */
static int add_to_candidate(struct phases *phases, const struct policy_setup *setup,
                            const struct span *span, double age)
{
    struct detour *detour = &phases->detour;
    if (detour->candidate && forecast_fit(detour->candidate, span, age).misfit >= enter_below) {
        drop_candidate(phases);
        if (detour->origin)
            forecast_doubt(detour->origin, span);
    }
    bool first = !detour->candidate;
    if (first && !(detour->candidate = phase_create(setup, span, detour->origin)))
        return -1;
    phase_learn(detour->candidate, span, age);
    if (!first && is_lasting(detour))
        keep_candidate(phases, age);
    return 0;
}

static int add_stray(struct phases *phases, const struct policy_setup *setup,
                     const struct span *span, double age)
{
    struct detour *detour = &phases->detour;
    bool may_be_passage = !detour->strays++ && phases->current;
    if (detour->strays == 1)
        detour->origin = phases->current;
    if (!may_be_passage && !(span->caps.capped > 0.15))
        return add_to_candidate(phases, setup, span, age);
    if (detour->held_count < MAX_HELD)
        detour->held[detour->held_count++] = *span;
    else
        write_off(phases, stray_account(span, nullptr, nullptr));
    return 0;
}

int phases_add(struct phases *phases, const struct policy_setup *setup, const struct span *span,
               double age)
{
    struct phase *phase = recognise(phases, span, age);
    watch_for_disguise(phases, span, phase, age);
    if (phase && (phase == phases->current || phases->detour.strays || !phases->current)) {
        phase_learn(phase, span, age);
        end_detour(phases, phase, age);
        if (span->caps.capped > 0.5)
            phases->suspect = nullptr;
        phases->current = phase;
        phase->odds = 0;
        struct phase *twin = recognise_twin(phases, span);
        if (twin) {
            phases->detour = (struct detour){.strays = 1, .origin = phase};
            phases->current = twin;
        }
    } else if (span->rate > 0) {
        if (add_stray(phases, setup, span, age) < 0)
            return -1;
        phases->current = phase ? phase : phases->current;
    } else {
        write_off(phases, stray_account(span, phases->current, nullptr));
        if (span->signal == SIGNAL_NONE) {
            end_detour(phases, nullptr, age);
            phases->current = nullptr;
        }
    }
    return 0;
}

struct account phases_account(const struct phases *phases)
{
    const struct detour *detour = &phases->detour;
    struct account sum = phases->closed;
    for (int i = 0; i < phases->count; i++) {
        struct account part = phase_account(phases->known[i]);
        account_add(&sum, &part);
    }
    for (int i = 0; i < detour->held_count; i++) {
        struct account part = stray_account(&detour->held[i], detour->origin, phases->current);
        account_add(&sum, &part);
    }
    if (detour->candidate) {
        struct account part = candidate_account(detour->candidate);
        account_add(&sum, &part);
    }
    return sum;
}
