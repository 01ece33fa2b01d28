#include "control/disguise.h"

#include "control/forecast.h"

#include <math.h>

static constexpr double mostly_exposed = 0.7;

/* A window's first span may still be part capped, so its second can unmask a phase too. */
static constexpr double longest_unmasking = 1.5;

/* The chance that a phase not yet seen is hiding, in a job that seems steady and in others. */
static constexpr double steady_chance = 0.1;
static constexpr double phased_chance = 0.2;

/* For a known phase it falls with the misfit, in deviations, and is less on a vague forecast. */
static constexpr double likely_misfit = 2;
static constexpr double vague_chance = 0.6;

/* What the last capped span lost beyond its account, if it would have run at this rate uncapped. */
static double hidden_loss(const struct disguise *disguise, double uncapped_rate)
{
    double loss = 1 - disguise->last.rate / uncapped_rate;
    if (loss > forecast_worst_loss(disguise->last.caps.depths))
        return 0;
    return fmax(0, loss - fmax(ledger_loss(&disguise->taken_for->time), 0));
}

/* The job has turned to another phase just as the caps lifted, or had been in it all along. */
static double unmasked_loss(const struct disguise *disguise, const struct span *span,
                            const struct phase *phase, double age)
{
    if (!disguise->taken_for || phase == disguise->taken_for ||
        span->signal != disguise->last.signal || disguise->checked > longest_unmasking)
        return 0;
    if (!phase)
        return hidden_loss(disguise, span->rate);
    if (forecast_fit(phase, &disguise->last, age).misfit > leave_above)
        return 0;
    return hidden_loss(disguise, ledger_uncapped(&phase->time));
}

static void note_capped(struct disguise *disguise, const struct span *span, struct phase *phase)
{
    if (disguise->checked > 0 || (phase && disguise->taken_for && phase != disguise->taken_for))
        disguise->unchecked = 0;
    *disguise = (struct disguise){
        *span, phase, .unchecked = disguise->unchecked + span->caps.capped * span->caps.intervals};
}

struct phase *disguise_watch(struct disguise *disguise, const struct span *span,
                             struct phase *phase, double age, struct account *hidden)
{
    if (span->rate > 0 && span->caps.exposed > mostly_exposed)
        note_capped(disguise, span, phase);
    if (!(span->rate > 0 && span_is_reference(span)))
        return nullptr;
    double loss = unmasked_loss(disguise, span, phase, age);
    disguise->checked += span->caps.intervals;
    if (!(loss > 0))
        return nullptr;

    /* It began at any time since the last check. */
    struct phase *mask = disguise->taken_for;
    double lost = loss * disguise->unchecked / 2;
    *hidden = (struct account){
        .lost = lost, .unseen_lost = lost, .lost_energy = lost * forecast_power_w(mask, nullptr)};
    mask->masked_loss = fmax(mask->masked_loss, loss);
    disguise->taken_for = nullptr;
    return mask;
}

double disguise_risk(const struct disguise *disguise, struct phase *const known[], int count,
                     double age)
{
    if (disguise->checked > 0)
        return 0;
    double unknown = (count > 1 ? phased_chance : steady_chance) *
                     forecast_worst_loss(disguise->last.caps.depths);
    if (!disguise->taken_for)
        return unknown;
    double likeliest = 0;
    for (int p = 0; p < count; p++) {
        if (known[p] == disguise->taken_for)
            continue;
        struct fit fit = forecast_fit(known[p], &disguise->last, age);
        double chance =
            exp(-pow(fit.misfit / likely_misfit, 2) / 2) * (fit.sharp ? 1 : vague_chance);
        likeliest =
            fmax(likeliest, chance * hidden_loss(disguise, ledger_uncapped(&known[p]->time)));
    }
    return unknown + likeliest + disguise->taken_for->masked_loss;
}
