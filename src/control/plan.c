#include "control/plan.h"

#include "control/slack.h"

#include <math.h>

/* The share of the node's energy that a cap must promise. Levelling many nodes has its cost. */
static const double least_gain_alone = 0.001, least_gain_shared = 0.01;

/* Credit is spent, and debt repaid, over so many spans plus a share of the job's age. */
static const double horizon_spans = 20, horizon_alone = 0.08, horizon_shared = 0.2, oldest = 2000;

/* How far a cap's cost may exceed the expected: in deviations, or at first among many nodes. */
static const double risk_deviations = 1.5, first_shared_risk = 0.06;

/* The depth that an interval of credit insures against a turn to the most sensitive code. */
static const double insured_depth = 0.8;

/* In a job of several nodes, a phase begins with so many intervals of probing. */
static const double opening_probe = 36;

/* A node fills this share of a slowdown that other nodes cause; less than all, so that it fades. */
static const double following = 0.8;

enum { MAX_RETREATS = 12 };

/* Nodes must agree on the risk, so among many they go by the phase's age alone. */
static double worst_slowdown(const struct phase *phase, const struct plan *plan)
{
    if (!phase->setup->alone)
        return plan->slowdown + first_shared_risk / (1 + phase->ready_intervals / 4);
    double variance =
        slack_variance(phase, NULL, plan->depths) + slack_claim_variance(phase, NULL, plan->depths);
    return slack_slowdown(phase, plan->depths, slack_claim(phase)) +
           risk_deviations * sqrt(variance);
}

/* Sets the depths, retreating until the credit covers them up to the next chance to undo them. */
static void cover(const struct phase *phase, const struct means *means, struct plan *plan)
{
    double affordable = means->budget + means->credit.limit / (1 + phase->span_length);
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
    *plan = (struct plan){.limit = LIMIT_CREDIT};
}

/* A span that is like no phase may be the passage to any of the common ones. */
static void suit_all_phases(const struct phases *phases, double depths[])
{
    for (int p = 0; p < phases->count; p++)
        for (int s = 0; s < phases->current->setup->socket_count; s++)
            if (phases->known[p]->intervals > 0.1 * phases->current->intervals)
                depths[s] = fmin(depths[s], phases->known[p]->planned_depths[s]);
}

/* The slowdown that the current phase would like, before any risk is counted. */
static struct plan wish(struct phases *phases, const struct means *means, bool probe_due)
{
    const struct phase *phase = phases->current;
    bool alone = phase->setup->alone;
    double horizon = horizon_spans * phase->span_length +
                     (alone ? horizon_alone : horizon_shared) * fmin(means->age, oldest);
    double spare = means->credit.aim - means->budget;
    struct share share = options_share_out(phases, means, means->budget + spare / horizon);
    bool gains = share.wants_more ||
                 share.option.energy < 1 - (alone ? least_gain_alone : least_gain_shared);

    if (!alone && (phase->ready_intervals < opening_probe || (gains && probe_due)))
        return (struct plan){LIMIT_PROBE, slack_probe(phase), {0}};
    if (!gains)
        return (struct plan){.limit = LIMIT_NO_GAIN};
    double slowdown = share.option.slowdown;
    if (!alone)
        slowdown = fmax(slowdown, following * ledger_loss(&phase->time));
    return (struct plan){share.wants_more ? LIMIT_BUDGET : LIMIT_ENERGY, slowdown, {0}};
}

struct plan plan_make(struct phases *phases, const struct means *means, bool probe_due)
{
    struct phase *phase = phases->current;
    struct plan wished = wish(phases, means, probe_due), plan = wished;
    if (plan.limit != LIMIT_NO_GAIN)
        cover(phase, means, &plan);
    phase->probing = wished.limit == LIMIT_PROBE && plan.slowdown == wished.slowdown;
    phase->planned_slowdown = plan.slowdown;

    if (phases->detour.strays && phase == phases->detour.origin)
        suit_all_phases(phases, plan.depths);
    for (int s = 0; s < phase->setup->socket_count && !phases->detour.strays; s++)
        phase->planned_depths[s] = plan.depths[s];
    return plan;
}
