#include "control/schedule.h"

#include "control/windows.h"

#include <math.h>

/* Doubt may take up at least this share of the budget, and at most so many budgets. */
static constexpr double least_room = 0.3;
static constexpr double most_room = 2;

/* Other phases' time counts for this much in a phase's age, and stray reference as a window. */
static constexpr double others_weight = 0.5;
static constexpr double stray_weight = 0.5;

/* One interval makes a window if it is this long, and an iteration at most this share of it. */
static constexpr double prompt_interval_s = 0.4;
static constexpr double prompt_iteration = 0.25;

/* In intervals: no risk of a disguise brings windows closer than this. */
static constexpr double least_unchecked = 10;

/* A window forgoes what the caps gain; budget that no cap wants is free for doubt. */
static double room_for_doubt(const struct means *means, const struct plan *plan)
{
    double spare = plan->limit == LIMIT_ENERGY ? fmax(0, means->credit.aim / means->age) : 0;
    return fmin(least_room * means->budget + fmax(plan->worth, 0),
                most_room * (means->budget + 2 * spare));
}

static bool is_overdue(const struct phases *phases, const struct means *means)
{
    const struct disguise *disguise = &phases->disguise;
    return disguise->unchecked > least_unchecked &&
           disguise->unchecked * disguise_risk(disguise, phases->known, phases->count, means->age) >
               fmax(means->credit.last_resort, 0);
}

static double own_window_length(const struct phase *phase)
{
    bool prompt = phase->setup->settings->interval_s > prompt_interval_s &&
                  phase->iteration < prompt_iteration;
    return prompt ? 1 : fmax(2, round(1.6 * phase->span_length));
}

bool schedule_alone(struct schedule *schedule, const struct phases *phases,
                    const struct means *means, const struct plan *plan, double elapsed)
{
    struct phase *phase = phases->current;

    /* A window runs over, for a while, until a whole span has fallen within it. */
    double over = means->age - schedule->window_end;
    if (over < -0.5 ||
        (over < 2 * phase->span_length && phase->reference_intervals < schedule->reference_wanted))
        return true;

    const struct filter *filter = &phase->time.filter;
    double noise = sqrt(filter->noise * (1 + 4 * filter->wander));
    double age = phase->intervals + others_weight * (means->age - phase->intervals);
    double due =
        phase->reference_due + elapsed * windows_density(noise, room_for_doubt(means, plan), age);
    if (over > 1.5)
        due -= stray_weight * (phase->reference_intervals - phase->reference_counted);
    phase->reference_counted = phase->reference_intervals;

    double length = own_window_length(phase);
    bool opens =
        is_overdue(phases, means) || due >= length * (0.6 + 0.4 * windows_lot(schedule->windows));
    phase->reference_due = fmax(opens ? due - length : due, -length / 2);
    if (opens) {
        schedule->window_end = means->age + length;
        schedule->reference_wanted = phase->reference_intervals + 0.5;
        schedule->windows++;
    }
    return opens;
}
