#include "control/lookout.h"

#include <math.h>

/* A change is sudden if it exceeds both this share and so many deviations. */
static constexpr double least_change = 0.08;
static constexpr double sudden_deviations = 4;

/* A phase's unevenness is taken to be this at first, and is judged by so many glances. */
static constexpr double first_unevenness = 0.05;
static constexpr double unevenness_memory = 40;

/* A silence is too long at this multiple of the longest lately. */
static constexpr double silence_allowance = 1.6;

/* Returns whether it is sudden. One that is counts only as one that nearly was. */
static bool weigh_change(struct phase *phase, double change)
{
    if (phase->glances == 0)
        phase->unevenness = first_unevenness * first_unevenness;
    double limit = fmax(least_change * least_change,
                        sudden_deviations * sudden_deviations * phase->unevenness);
    phase->glances = fmin(phase->glances + 1, unevenness_memory);
    phase->unevenness += (fmin(change * change, limit) - phase->unevenness) / (phase->glances + 1);
    return change * change > limit;
}

static bool weigh_silence(struct phase *phase, double silence, double duration)
{
    double limit = silence_allowance * fmax(phase->longest_silence, duration / 2);
    phase->longest_silence =
        fmax(fmin(silence, limit), phase->longest_silence * (1 - 0.5 / unevenness_memory));
    return silence > limit;
}

bool lookout_glance(struct lookout *lookout, const struct glance *glance)
{
    struct phase *phase = lookout->phase;
    if (!phase || phase->signal > SIGNAL_CALLS)
        return false;
    const bool marks = phase->signal == SIGNAL_MARKS;
    const double interval_s = phase->setup->settings->interval_s;
    const double count = marks ? glance->marks : glance->calls;
    const double duration = glance->duration_s / interval_s, open = lookout->silence + duration;
    lookout->silence =
        count > 0 ? (marks ? glance->mark_age_s : glance->call_age_s) / interval_s : open;

    bool sudden = weigh_silence(phase, lookout->silence, duration);
    if (count > 0) {
        if (lookout->impatient && lookout->concerned)
            return true;
        double due = lookout->expected * fmax(open - lookout->silence, 0);
        sudden |= weigh_change(phase, 2 * (count - due) / (count + due));
    }
    return sudden && lookout->concerned;
}
