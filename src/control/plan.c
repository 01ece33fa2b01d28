#include "control/plan.h"

#include "control/slack.h"
#include "control/stray.h"

#include <math.h>

/* The slowdowns that a phase may be given, in budgets. */
static const double steps[PHASE_OPTIONS] = {0, 0.15, 0.3, 0.5, 0.75, 1, 1.25, 1.6, 2.2, 3.2, 5};

/* A cap must promise to save this share of the node's energy. */
static const double least_gain = 0.001;

/* In deviations: how far a cap's cost may exceed the expected, and still be covered by credit. */
static const double risk_deviations = 1.5, first_shared_risk = 0.06;

/*
 * Alone, a cap gets the benefit of the doubt, so that it is tried. Among many nodes one always has
 * a flattering curve and would slow them all, so there the doubt soon counts against it.
 */
static double caution(const struct phase *phase)
{
    if (!phase->setup->alone)
        return fmin(phase->ready_intervals / 20 - 0.5, 0.6);
    return phase->capped_intervals < 0.015 * phase->intervals ? -2 : -0.7;
}

static void list_options(struct phase *phase, const struct means *means)
{
    double uncapped_w = phase_power_w(phase, NULL) + means->rest_w, claim = slack_claim(phase);
    for (int i = 0; i < PHASE_OPTIONS; i++) {
        double depths[MAX_SOCKETS];
        slack_depths_for(phase, steps[i] * means->budget, depths);
        double slowdown = slack_slowdown(phase, depths, claim);
        double doubt = sqrt(slack_variance(phase, NULL, depths));
        double time = 1 + fmax(0, slowdown + caution(phase) * doubt);
        phase->options[i] = (struct option){
            slowdown, time * (phase_power_w(phase, depths) + means->rest_w) / uncapped_w};
    }
    phase->options_age = 0;
}

/* The later option that saves most for each unit of time lost; `from` if none saves. */
static int best_step(const struct phase *phase, int from, double *yield)
{
    const struct option *options = phase->options;
    int best = from;
    *yield = 0;
    for (int i = from + 1; i < PHASE_OPTIONS; i++) {
        double gain = options[from].energy - options[i].energy;
        double each = gain / fmax(options[i].slowdown - options[from].slowdown, 1e-6);
        if (gain > 1e-4 && each > *yield) {
            *yield = each;
            best = i;
        }
    }
    return best;
}

/* Where the options between two are worse than either, time is shared between those two. */
static struct option part_of_step(const struct phase *phase, const struct means *means, int from,
                                  int to, double part)
{
    const struct option *options = phase->options;
    struct option ideal = {
        options[from].slowdown + part * (options[to].slowdown - options[from].slowdown),
        options[from].energy + part * (options[to].energy - options[from].energy)};
    int above = from + 1;
    while (above < to && options[above].slowdown < ideal.slowdown)
        above++;
    struct option a = options[above - 1], b = options[above];
    double energy = a.energy + (b.energy - a.energy) * (ideal.slowdown - a.slowdown) /
                                   fmax(b.slowdown - a.slowdown, 1e-9);
    if (energy < ideal.energy + 0.002 || (!phase->setup->alone && energy < options[from].energy))
        return ideal;
    double stay = phase->meant_slowdown > ideal.slowdown + 1e-3 ? 1 : 4;
    bool far =
        phase->setup->alone &&
        means->credit.aim > stay * phase->span_length * (options[to].slowdown - means->budget);
    return options[far ? to : from];
}

/*
 * Shares out a mean slowdown among the phases, best yield first, as if they will recur as they
 * have. Returns the current one's share.
 */
static struct option share_out(const struct phases *phases, const struct means *means,
                               double slowdown, bool *spent)
{
    double weights[MAX_PHASES], yields[MAX_PHASES], left = 0;
    int taken[MAX_PHASES] = {0}, next[MAX_PHASES], current = 0;
    for (int p = 0; p < phases->count; p++) {
        const struct phase *phase = phases->known[p];
        double absence = (means->age - phase->last_seen) / (phase->intervals + 50);
        weights[p] = phase->intervals / (1 + absence * absence);
        left += weights[p] * (slowdown - phase->options[0].slowdown);
        next[p] = best_step(phase, 0, &yields[p]);
        if (phase == phases->current)
            current = p;
    }
    for (;;) {
        int p = current;
        for (int other = 0; other < phases->count; other++)
            p = yields[other] > yields[p] ? other : p;
        struct option from = phases->known[p]->options[taken[p]];
        struct option to = phases->known[p]->options[next[p]];
        double cost = weights[p] * (to.slowdown - from.slowdown);
        *spent = yields[current] > 0;
        if (!*spent || cost > left) {
            double part = p == current && *spent && left > 0 ? left / cost : 0;
            if (part > 0)
                return part_of_step(phases->current, means, taken[p], next[p], part);
            return (struct option){steps[taken[current]] * means->budget,
                                   phases->current->options[taken[current]].energy};
        }
        left -= cost;
        taken[p] = next[p];
        next[p] = best_step(phases->known[p], taken[p], &yields[p]);
    }
}

/* What these caps may cost beyond the expected. Nodes must agree on it, so they go by their age. */
static double risk(const struct phase *phase, const double depths[])
{
    if (!phase->setup->alone)
        return first_shared_risk / (1 + phase->ready_intervals / 4);
    return risk_deviations *
           sqrt(slack_variance(phase, NULL, depths) + slack_claim_variance(phase, NULL, depths));
}

/* Lowers the plan until the credit covers it up to the next decision that could undo it. */
static void cover(const struct phase *phase, const struct means *means, struct plan *plan)
{
    double affordable = means->budget + means->credit.limit / (1 + phase->span_length);
    /* The job may also turn to code that suffers far more, and then end. */
    double deepest = 0.7 * (fmax(means->credit.limit, 0) + 2 * means->budget + 0.005 * means->age) /
                     phase->span_length;
    for (int tries = 0; tries < 12; tries++) {
        slack_depths_for(phase, plan->slowdown, plan->depths);
        for (int s = 0; s < phase->setup->socket_count; s++) {
            if (plan->depths[s] > deepest) {
                plan->depths[s] = fmax(deepest, 0);
                plan->limit = LIMIT_CREDIT;
            }
        }
        double expected = phase->setup->alone
                              ? slack_slowdown(phase, plan->depths, slack_claim(phase))
                              : plan->slowdown;
        double excess = expected + risk(phase, plan->depths) - affordable;
        if (excess <= 0)
            return;
        plan->limit = LIMIT_CREDIT;
        plan->slowdown -= fmax(0.3 * excess, 0.002);
    }
    *plan = (struct plan){.limit = LIMIT_CREDIT};
}

/* A span that is like no phase may be the passage to any of them. */
static void suit_all_phases(const struct phases *phases, double depths[])
{
    for (int p = 0; p < phases->count; p++)
        for (int s = 0; s < phases->current->setup->socket_count; s++)
            if (phases->known[p]->intervals > 0.1 * phases->current->intervals)
                depths[s] = fmin(depths[s], phases->known[p]->planned[s]);
}

struct plan plan_make(struct phases *phases, const struct means *means)
{
    struct phase *phase = phases->current;
    if (phase->options_age > fmin(phase->ready_intervals / 10, 5))
        list_options(phase, means);

    /* Credit is spent slowly enough for a better phase to return, and debt is repaid. */
    double horizon =
        12 * phase->span_length + (phase->setup->alone ? 0.08 : 0.2) * fmin(means->age, 2000);
    double reserve = 2 * means->budget;
    double target = means->budget + (means->credit.aim - reserve) / horizon;
    bool spent;
    struct option share = share_out(phases, means, target, &spent);
    struct plan plan = {spent ? LIMIT_BUDGET : LIMIT_ENERGY, share.slowdown, {0}};
    bool gains = spent || share.energy < 1 - (phase->setup->alone ? least_gain : 0.01);
    bool probe = !phase->setup->alone && (phase->ready_intervals < 30 || (gains && means->probe));
    if (probe)
        plan = (struct plan){LIMIT_PROBE, slack_probe(phase), {0}};
    else if (!phase->setup->alone)
        plan.slowdown = fmax(plan.slowdown, 0.7 * ledger_loss(&phase->time));
    if (!gains && !probe)
        plan = (struct plan){.limit = LIMIT_NO_GAIN};
    else
        cover(phase, means, &plan);
    phase->meant_slowdown = plan.slowdown;
    phase->probing = probe && plan.slowdown == slack_probe(phase);

    if (phases->strays && phase == phases->origin)
        suit_all_phases(phases, plan.depths);
    for (int s = 0; s < phase->setup->socket_count && !phases->strays; s++)
        phase->planned[s] = plan.depths[s];
    return plan;
}
