#include "report/history.h"

#include "base/error.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_REASONS = 16, MAX_LISTED_PHASES = 16 };
enum figure { POWER, CAP, MPI, FIGURE_COUNT };

/* Boyer and Moore's vote: a label that held for most of the time is sure to win. */
struct vote {
    int label;
    double lead_s;
};

struct tally {
    double seconds;
    double sums[FIGURE_COUNT], measured_s[FIGURE_COUNT];
    struct vote reason, phase;
};

struct history {
    double step_s, end_s;
    int reason_count;
    struct error reasons[MAX_REASONS];
    struct tally by_reason[MAX_REASONS], by_phase[MAX_LISTED_PHASES];
    struct tally steps[MAX_HISTORY_STEPS];
};

struct history *history_create(double first_step_s)
{
    struct history *history = calloc(1, sizeof *history);
    if (history)
        history->step_s = first_step_s;
    return history;
}

void history_destroy(struct history *history)
{
    free(history);
}

static struct vote vote_add(struct vote a, struct vote b)
{
    if (a.label == b.label)
        return (struct vote){a.label, a.lead_s + b.lead_s};
    return (struct vote){a.lead_s > b.lead_s ? a.label : b.label, fabs(a.lead_s - b.lead_s)};
}

static void tally_add(struct tally *tally, const struct tally *more)
{
    tally->seconds += more->seconds;
    for (int f = 0; f < FIGURE_COUNT; f++) {
        tally->sums[f] += more->sums[f];
        tally->measured_s[f] += more->measured_s[f];
    }
    tally->reason = vote_add(tally->reason, more->reason);
    tally->phase = vote_add(tally->phase, more->phase);
}

static void tally_stretch(struct tally *tally, const struct stretch *stretch, int reason,
                          double seconds)
{
    const double figures[FIGURE_COUNT] = {stretch->power_w, stretch->cap_w, stretch->mpi_share};
    struct tally more = {seconds, .reason = {reason, seconds}, .phase = {stretch->phase, seconds}};
    for (int f = 0; f < FIGURE_COUNT; f++) {
        if (isfinite(figures[f])) {
            more.sums[f] = figures[f] * seconds;
            more.measured_s[f] = seconds;
        }
    }
    tally_add(tally, &more);
}

static double mean(const struct tally *tally, enum figure figure)
{
    return tally->measured_s[figure] > 0 ? tally->sums[figure] / tally->measured_s[figure] : NAN;
}

static struct tally sum_steps(const struct history *history, int first, int count)
{
    struct tally sum = {};
    for (int i = first; i < first + count && i < MAX_HISTORY_STEPS; i++)
        tally_add(&sum, &history->steps[i]);
    return sum;
}

static int number_reason(struct history *history, const char *reason)
{
    for (int i = 0; i < history->reason_count; i++)
        if (strcmp(history->reasons[i].text, reason) == 0)
            return i;
    if (history->reason_count < MAX_REASONS) {
        const bool last = history->reason_count == MAX_REASONS - 1;
        error_set(&history->reasons[history->reason_count++], "%s",
                  last ? "other reasons" : reason);
    }
    return history->reason_count - 1;
}

void history_add(struct history *history, const struct stretch *stretch, double until_s)
{
    const double from_s = history->end_s;
    if (!(until_s > from_s))
        return;
    history->end_s = until_s;
    const int reason = number_reason(history, stretch->reason);
    tally_stretch(&history->by_reason[reason], stretch, reason, until_s - from_s);
    if (stretch->phase >= 1 && stretch->phase <= MAX_LISTED_PHASES)
        tally_stretch(&history->by_phase[stretch->phase - 1], stretch, reason, until_s - from_s);

    while (until_s > history->step_s * MAX_HISTORY_STEPS) {
        for (int i = 0; i < MAX_HISTORY_STEPS; i++)
            history->steps[i] = sum_steps(history, 2 * i, 2);
        history->step_s *= 2;
    }
    const double step_s = history->step_s;
    for (int i = (int)(from_s / step_s); i * step_s < until_s; i++) {
        const double seconds = fmin(until_s, (i + 1) * step_s) - fmax(from_s, i * step_s);
        tally_stretch(&history->steps[i], stretch, reason, fmax(0, seconds));
    }
}

static json_t *describe_tally(const struct tally *tally, const char *key, json_t *label)
{
    return json_pack("{so so so so so}", key, label, "seconds", json_measured(tally->seconds),
                     "mean_power_w", json_measured(mean(tally, POWER)), "mean_cap_w",
                     json_measured(mean(tally, CAP)), "mpi_share", json_measured(mean(tally, MPI)));
}

static json_t *describe_steps(const struct history *history, int most_steps, bool phased)
{
    const int count = (int)ceil(history->end_s / history->step_s);
    const int width = count > most_steps ? (count + most_steps - 1) / most_steps : 1;
    json_t *power = json_array(), *cap = json_array(), *mpi = json_array(), *reason = json_array();
    json_t *phase = phased ? json_array() : nullptr;
    for (int i = 0; i < count; i += width) {
        const struct tally step = sum_steps(history, i, width);
        json_array_append_new(power, json_rounded(mean(&step, POWER)));
        json_array_append_new(cap, json_rounded(mean(&step, CAP)));
        json_array_append_new(mpi, json_rounded(100 * mean(&step, MPI)));
        json_array_append_new(reason, json_integer(step.reason.label));
        if (phase)
            json_array_append_new(phase, json_integer(step.phase.label));
    }
    return json_pack("{so so so so so so?}", "step_s", json_measured(width * history->step_s),
                     "power_w", power, "cap_w", cap, "mpi_percent", mpi, "reason", reason, "phase",
                     phase);
}

void history_describe(const struct history *history, int most_steps, json_t *socket)
{
    json_t *reasons = json_array(), *phases = json_array();
    for (int i = 0; i < history->reason_count; i++)
        json_array_append_new(reasons, describe_tally(&history->by_reason[i], "reason",
                                                      json_text(history->reasons[i].text)));
    for (int i = 0; i < MAX_LISTED_PHASES; i++)
        if (history->by_phase[i].seconds > 0)
            json_array_append_new(
                phases, describe_tally(&history->by_phase[i], "phase", json_integer(i + 1)));
    const bool phased = json_array_size(phases) > 0;
    json_object_set_new(socket, "reasons", reasons);
    json_object_set_new(socket, "phases", phases);
    json_object_set_new(socket, "history", describe_steps(history, most_steps, phased));
}
