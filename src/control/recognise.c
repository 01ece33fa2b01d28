#include "control/recognise.h"

#include "control/forecast.h"

#include <math.h>

/* The chance that a job moves to an equally common phase in an interval. */
static constexpr double hazard = 0.04;

/* Twins differ uncapped by less than this share. Their forecasts are taken to be off by this. */
static constexpr double twin_difference = 0.05;
static constexpr double twin_tolerance = 0.02;

/* In log likelihoods: the lead of the phase that we expect, and the most that a stray may count. */
static constexpr double expected_lead = 2;
static constexpr double most_stray_weight = 6;

static bool are_twins(const struct phase *a, const struct phase *b)
{
    return a->signal == b->signal &&
           fabs(a->reference_rate / b->reference_rate - 1) < twin_difference &&
           fabs(forecast_power_w(a, nullptr) / forecast_power_w(b, nullptr) - 1) < twin_difference;
}

/* A log likelihood ratio. It goes by reference alone, as the ledger's level follows any step. */
static double twin_evidence(const struct phase *current, const struct phase *twin,
                            const struct span *span)
{
    double loss = 1 - span->rate / current->reference_rate;
    double ours = loss - span->caps.capped * forecast_loss(current, span->caps.depths);
    double theirs = loss - span->caps.capped * forecast_loss(twin, span->caps.depths);
    double variance =
        current->time.filter.noise / span->caps.intervals + twin_tolerance * twin_tolerance;
    return fmin((ours * ours - theirs * theirs) / (2 * variance), most_stray_weight);
}

struct phase *recognise_twin(struct phases *phases, const struct span *span)
{
    struct phase *current = phases->current, *best = nullptr;
    double most = 1;
    for (int i = 0; i < phases->count && span->rate > 0; i++) {
        struct phase *twin = phases->known[i];
        if (twin == current || !are_twins(current, twin))
            continue;
        double share = twin->intervals / (twin->intervals + current->intervals);
        twin->odds += 2 * share * hazard * span->caps.intervals;
        twin->odds *= exp(twin_evidence(current, twin, span));
        if (twin->odds > most) {
            most = twin->odds;
            best = twin;
        }
    }
    if (best)
        best->odds = 0;
    return best;
}

/* How unlike the phase the last stray under caps was. The first may be a passage. */
static double held_misfit(const struct phases *phases, const struct phase *phase, double age)
{
    const struct detour *detour = &phases->detour;
    for (int i = detour->held_count - 1; i >= (phase == phases->suspect ? 0 : 1); i--)
        if (detour->held[i].caps.capped > 0.5)
            return forecast_fit(phase, &detour->held[i], age).misfit;
    return 0;
}

static struct phase *find_likeliest(const struct phases *phases, const struct span *span,
                                    double age)
{
    const struct phase *candidate = phases->detour.candidate;
    struct phase *best = nullptr;
    double most = candidate ? forecast_fit(candidate, span, age).likelihood : -INFINITY;
    for (int i = 0; i < phases->count && span->rate > 0; i++) {
        struct phase *phase = phases->known[i];
        /* Among many nodes an outlier would make a twin on only some of them. */
        bool may_have_twin = phase->setup->alone && !(span->caps.capped > 0.5);
        struct fit fit = forecast_fit(phase, span, age);
        bool expected = phase == phases->current;
        if (!(fit.misfit < (expected ? leave_above : enter_below) && (fit.sharp || expected)))
            continue;
        /* Strays that come back with the caps are a phase, even if it looks like this uncapped. */
        double misfit = may_have_twin ? held_misfit(phases, phase, age) : 0;
        if (phase == phases->suspect && misfit > leave_above)
            continue;
        fit.likelihood += expected * expected_lead - fmin(misfit * misfit / 2, most_stray_weight);
        if (fit.likelihood > most) {
            most = fit.likelihood;
            best = phase;
        }
    }
    return best;
}

struct phase *recognise(const struct phases *phases, const struct span *span, double age)
{
    if (phases->current && !phases->detour.strays &&
        forecast_fit(phases->current, span, age).misfit < leave_above)
        return phases->current;
    return find_likeliest(phases, span, age);
}
