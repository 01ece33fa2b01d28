#include "control/plan.h"

#include "control/slack.h"

#include <math.h>

/* The share of the node's energy that a cap must promise. Levelling many nodes has its cost. */
static constexpr double least_gain_alone = 0.001;
static constexpr double least_gain_shared = 0.01;

/* Credit is spent, and debt repaid, over so many spans plus a share of the job's age. */
static constexpr double horizon_spans = 20;
static constexpr double horizon_alone = 0.15;
static constexpr double horizon_shared = 0.2;
static constexpr double oldest = 2000;

/* Among many nodes caps can miss their aim until a probe mends that, so credit is kept for one. */
static constexpr double probe_reserve = 0.4;
static constexpr double urgent_spans = 8;

/* How far a cap's cost may exceed the expected: in deviations, or at first among many nodes. */
static constexpr double risk_deviations = 1.5;
static constexpr double first_shared_risk = 0.06;

/* The depth that an interval of credit insures against a turn to the most sensitive code. */
static constexpr double insured_depth = 0.8;

/* A node that would gain nothing by itself still fills a slowdown that others want, above this. */
static constexpr double least_followed = 0.01;

/* One phase of several may be slowed by so many times the job's allowance. */
static constexpr double most_allowances = 5;

/* Unlucky readings can condemn all caps, so caps are tried for a multiple of the age's root. */
static constexpr double least_tried = 0.55;
static constexpr double trial_slowdown = 0.1;
static constexpr double first_trial = 60;

enum { MAX_RETREATS = 12 };

/* Nodes must agree on the risk, so among many they go by the phase's age alone. */
static double worst_slowdown(const struct phase *phase, const struct plan *plan)
{
    if (!phase->setup->alone)
        return plan->slowdown + first_shared_risk / (1 + phase->ready_intervals / 4);
    double variance = slack_variance(phase, nullptr, plan->depths) +
                      slack_claim_variance(phase, nullptr, plan->depths);
    return slack_slowdown(phase, plan->depths, slack_claim(phase)) +
           risk_deviations * sqrt(variance);
}

/* Sets the depths, retreating until the credit covers them up to the next chance to undo them. */
static void cover(const struct phase *phase, const struct means *means, struct plan *plan)
{
    /* A retreat puts nodes out of step, so among many it is the last resort. */
    double credit = phase->setup->alone ? means->credit.limit : means->credit.last_resort;
    double affordable = means->budget + credit / (1 + phase->span_length);
    double deepest = insured_depth * fmax(means->credit.last_resort + 2 * means->budget, 0) /
                     sqrt(phase->span_length);
    for (int retreats = 0; retreats < MAX_RETREATS; retreats++) {
        slack_depths_for(phase, plan->slowdown, plan->depths);
        for (int s = 0; s < phase->setup->socket_count; s++) {
            if (plan->depths[s] > deepest) {
                plan->depths[s] = deepest;
                plan->limit = LIMIT_CREDIT;
            }
        }
        double excess = worst_slowdown(phase, plan) - affordable;
        if (excess <= 0)
            return;
        plan->limit = LIMIT_CREDIT;
        plan->slowdown -= fmax(0.3 * excess, 0.002);
    }
    *plan = (struct plan){.limit = LIMIT_CREDIT, .worth = plan->worth};
}

/* A span that is like no phase may be the passage to any of the common ones. */
static void suit_all_phases(const struct phases *phases, double depths[])
{
    for (int p = 0; p < phases->count; p++)
        for (int s = 0; s < phases->current->setup->socket_count; s++)
            if (phases->known[p]->intervals > 0.1 * phases->current->intervals)
                depths[s] = fmin(depths[s], phases->known[p]->planned_depths[s]);
}

/* The slowdown that would use up the credit in good time. */
static double allowance(const struct phase *phase, const struct means *means)
{
    double share = phase->setup->alone ? horizon_alone : horizon_shared;
    double horizon = horizon_spans * phase->span_length + share * fmin(means->age, oldest);
    double allowed = means->budget + (means->credit.aim - means->budget) / horizon;
    if (phase->setup->alone)
        return allowed;
    double spare = fmin(means->credit.limit, means->credit.last_resort - probe_reserve);
    return fmin(allowed, means->budget + spare / (urgent_spans * phase->span_length));
}

/* The slowdown that the current phase would like, before any risk is counted. */
static struct plan wish(struct phases *phases, const struct means *means)
{
    const struct phase *phase = phases->current;
    struct share share = options_share_out(phases, means, allowance(phase, means));
    double gain = 1 - share.option.energy, slowdown = share.option.slowdown;
    if (!share.wants_more && gain <= (phase->setup->alone ? least_gain_alone : least_gain_shared))
        return (struct plan){.limit = LIMIT_NO_GAIN};
    return (struct plan){share.wants_more ? LIMIT_BUDGET : LIMIT_ENERGY, slowdown,
                         .worth = gain / fmax(share.price, 1e-9) - slowdown};
}

/* Among many nodes a wish is only a vote. */
static struct plan fall_in(struct phases *phases, const struct means *means, struct plan own,
                           double shared_draw)
{
    struct convoy *convoy = &phases->current->convoy;
    struct orders orders = {own.slowdown, means->budget, allowance(phases->current, means),
                            means->credit.last_resort, shared_draw};
    if (phases->count > 1)
        orders.ceiling = fmax(orders.ceiling, most_allowances * orders.ceiling);
    else if (own.limit == LIMIT_BUDGET)
        orders.wish = INFINITY;
    convoy_steer(convoy, &orders);

    if (convoy->errand != ERRAND_PROBE && own.limit == LIMIT_NO_GAIN &&
        convoy->wanted <= least_followed)
        return own;
    enum limit limit = convoy->wanted < orders.ceiling ? LIMIT_ENERGY : LIMIT_BUDGET;
    if (convoy->errand != ERRAND_CRUISE)
        limit = convoy->errand == ERRAND_PROBE ? LIMIT_PROBE : LIMIT_VOTE;
    return (struct plan){limit, convoy->aim, .worth = own.worth};
}

static bool deserves_trial(const struct phase *phase)
{
    return phase->intervals > first_trial &&
           phase->capped_intervals < least_tried * sqrt(phase->intervals);
}

struct plan plan_make(struct phases *phases, const struct means *means, double shared_draw)
{
    struct phase *phase = phases->current;
    struct plan wished = wish(phases, means);
    if (!phase->setup->alone)
        wished = fall_in(phases, means, wished, shared_draw);
    else if (wished.limit == LIMIT_NO_GAIN && deserves_trial(phase))
        wished = (struct plan){.limit = LIMIT_TRIAL, .slowdown = trial_slowdown};
    struct plan plan = wished;
    if (plan.limit != LIMIT_NO_GAIN)
        cover(phase, means, &plan);
    if (plan.slowdown != wished.slowdown)
        convoy_call_off(&phase->convoy);
    phase->planned_slowdown = plan.slowdown;

    if (phases->detour.strays && phase == phases->detour.origin)
        suit_all_phases(phases, plan.depths);
    for (int s = 0; s < phase->setup->socket_count && !phases->detour.strays; s++)
        phase->planned_depths[s] = plan.depths[s];
    return plan;
}
