#include "control/options.h"

#include "control/forecast.h"
#include "control/slack.h"

#include <math.h>

/* The slowdowns that a phase may be given, in budgets. */
static const double steps[PHASE_OPTIONS] = {0, 0.15, 0.3, 0.5, 0.75, 1, 1.25, 1.6, 2.2, 3.2, 5};

/* A bump is worth going around if it costs this share of the energy plus this of the saving. */
static constexpr double least_bump = 0.002;
static constexpr double least_bump_share = 0.15;

/* In spans: how long the credit must last on its far side. */
static constexpr double shortest_stay = 4;

/*
 * The deviations that are added to a cap's cost. Alone, a cap gets the benefit of the doubt, so
 * that it is tried. Among many nodes one always has a flattering curve and would slow them all, so
 * there the doubt soon counts against it.
 */
static double caution(const struct phase *phase)
{
    if (!phase->setup->alone)
        return fmin(phase->ready_intervals / 20 - 0.5, 0.6);
    return -0.7;
}

static void list_options(struct phase *phase, const struct means *means)
{
    double uncapped_w = forecast_power_w(phase, nullptr) + means->rest_w,
           claim = slack_claim(phase);
    for (int i = 0; i < PHASE_OPTIONS; i++) {
        double depths[MAX_SOCKETS];
        slack_depths_for(phase, steps[i] * means->budget, depths);
        double slowdown = slack_slowdown(phase, depths, claim);
        double doubt = sqrt(slack_variance(phase, nullptr, depths));
        double time = 1 + fmax(0, slowdown + caution(phase) * doubt);
        double power_w = forecast_power_w(phase, depths) + means->rest_w;
        phase->options[i] =
            (struct option){slowdown, uncapped_w > 0 ? time * power_w / uncapped_w : 1};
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

static struct option mix(struct option a, struct option b, double part)
{
    return (struct option){a.slowdown + part * (b.slowdown - a.slowdown),
                           a.energy + part * (b.energy - a.energy)};
}

/* Where the options between two are worse than a mixture, time is shared between the two. */
static struct option part_of_step(const struct phase *phase, const struct means *means, int from,
                                  int to, double part)
{
    const struct option *options = phase->options;
    struct option ideal = mix(options[from], options[to], part);
    int above = from + 1;
    while (above < to && options[above].slowdown < ideal.slowdown)
        above++;
    struct option a = options[above - 1], b = options[above];
    double energy =
        mix(a, b, (ideal.slowdown - a.slowdown) / fmax(b.slowdown - a.slowdown, 1e-9)).energy;
    if (energy < ideal.energy + least_bump + least_bump_share * (1 - ideal.energy))
        return ideal;
    /* Nodes could not agree on when to be where. */
    if (!phase->setup->alone)
        return energy < options[from].energy ? ideal : options[from];
    double stay = phase->planned_slowdown > ideal.slowdown + 1e-3 ? 1 : shortest_stay;
    double fare = stay * phase->span_length * (options[to].slowdown - means->budget);
    return options[means->credit.aim > fare ? to : from];
}

/* Phases are taken to recur as they have, unless they have long been absent. */
static double weight_of(const struct phase *phase, double age)
{
    double absence = (age - phase->last_seen) / (phase->intervals + 50);
    return phase->intervals / (1 + absence * absence);
}

struct share options_share_out(struct phases *phases, const struct means *means, double slowdown)
{
    struct phase *phase = phases->current;
    if (phase->options_age > fmin(phase->ready_intervals / 10, 5))
        list_options(phase, means);

    double weights[MAX_PHASES] = {}, yields[MAX_PHASES] = {}, left = 0;
    int taken[MAX_PHASES] = {}, next[MAX_PHASES] = {}, current = 0;
    for (int p = 0; p < phases->count; p++) {
        weights[p] = weight_of(phases->known[p], means->age);
        left += weights[p] * (slowdown - phases->known[p]->options[0].slowdown);
        next[p] = best_step(phases->known[p], 0, &yields[p]);
        current = phases->known[p] == phase ? p : current;
    }
    /* The steps of all phases are taken in order of yield, while the budget lasts. */
    for (;;) {
        int p = current;
        for (int other = 0; other < phases->count; other++)
            p = yields[other] > yields[p] ? other : p;
        const struct option *options = phases->known[p]->options;
        double cost = weights[p] * (options[next[p]].slowdown - options[taken[p]].slowdown);
        if (cost > left && p == current && left > 0)
            return (struct share){part_of_step(phase, means, taken[p], next[p], left / cost), true,
                                  yields[p]};
        if (cost > left || !(yields[p] > 0)) {
            struct option whole = {steps[taken[current]] * means->budget,
                                   phase->options[taken[current]].energy};
            return (struct share){whole, yields[current] > 0, yields[p]};
        }
        left -= cost;
        taken[p] = next[p];
        next[p] = best_step(phases->known[p], taken[p], &yields[p]);
    }
}
