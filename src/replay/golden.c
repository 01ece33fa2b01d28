#include "replay/golden.h"

#include <math.h>
#include <stdlib.h>

enum { INTERVALS_EACH_TRIAL = 6 };

static constexpr double golden = 0.618034;

/* It stops once the bracket is this narrow, and starts again when the measure moves this far. */
static constexpr double narrow_w = 4;
static constexpr double restart_ratio = 1.3;

struct search {
    struct policy_setup setup;
    double low_w, high_w;
    double measures[2]; /* at the lower and the higher inner point; 0 until tried */
    double settled;     /* the measure after the search */
    struct sample_mean mean;
    int intervals;
};

static void restart(struct search *search)
{
    struct cap_range range = search->setup.ranges[0];
    *search = (struct search){search->setup, range.floor_w, range.found_w, .settled = 0};
}

static void *create(const struct policy_setup *setup)
{
    struct search *search = calloc(1, sizeof *search);
    if (search) {
        search->setup = *setup;
        restart(search);
    }
    return search;
}

static void conclude_trial(struct search *search, double measure)
{
    double width_w = search->high_w - search->low_w, *measures = search->measures;
    if (width_w < narrow_w) {
        search->settled = search->settled ? search->settled : measure;
        if (fabs(log(measure / search->settled)) > log(restart_ratio))
            restart(search);
        return;
    }
    measures[measures[0] != 0] = measure;
    if (!measures[1])
        return;
    if (measures[0] < measures[1]) {
        search->high_w = search->low_w + golden * width_w;
        measures[1] = measures[0];
        measures[0] = 0;
    } else {
        search->low_w = search->high_w - golden * width_w;
        measures[0] = measures[1];
        measures[1] = 0;
    }
}

static int decide(void *state, const struct observation *observation, struct decision *decision,
                  struct error *)
{
    struct search *search = state;
    for (int s = 0; observation && s < search->setup.socket_count; s++)
        sample_mean_add(&search->mean, &observation->sockets[s], observation->duration_s);
    if (observation && ++search->intervals % INTERVALS_EACH_TRIAL == 0) {
        struct sample mean = sample_mean_get(&search->mean);
        double rate = mean.calls_per_s > 0 ? mean.calls_per_s : mean.counters[COUNTER_INSTRUCTIONS];
        search->mean = (struct sample_mean){};
        if (rate > 0)
            conclude_trial(search, mean.power_w / (rate * rate));
    }
    double place = search->measures[0] ? golden : 1 - golden;
    for (int s = 0; s < search->setup.socket_count; s++)
        decision->sockets[s] = (struct choice){
            search->low_w + place * (search->high_w - search->low_w), "golden-section search"};
    return 0;
}

const struct policy_ops golden_policy = {.create = create, .destroy = free, .decide = decide};
