#include "control/stint.h"

#include <math.h>

static constexpr double same_cap_share = 0.002;

/* Fewer marks or calls than this give no rate. */
static constexpr double least_count = 3;

/* Spinning retires instructions at a rate of its own, so only a little of it can be taken out. */
static constexpr double most_spinning = 0.1;

/* Counts run from one event to another, which lie before the interval's ends by their ages. */
static void count(struct stint *stint, enum progress_kind kind, double per_s, double duration_s,
                  double age_before_s, double age_now_s)
{
    stint->counts[kind] += per_s * duration_s;
    stint->spans_s[kind] += duration_s + age_before_s - age_now_s;
}

void stint_add(struct stint *stint, int socket, const struct observation *before,
               const struct observation *now, bool meant_to_be_capped, double found_w)
{
    const struct sample *sample = &now->sockets[socket];
    const double tolerance_w = same_cap_share * found_w;
    if (!(fabs(sample->cap_w - before->sockets[socket].cap_w) <= tolerance_w) ||
        (meant_to_be_capped && sample->cap_w >= found_w - tolerance_w))
        return;
    sample_mean_add(&stint->mean, sample, now->duration_s);
    stint->seconds += now->duration_s;
    count(stint, PROGRESS_MARKS, sample->marks_per_s, now->duration_s, before->mark_age_s[socket],
          now->mark_age_s[socket]);
    count(stint, PROGRESS_CALLS, sample->calls_per_s, now->duration_s, before->call_age_s[socket],
          now->call_age_s[socket]);
}

struct performance stint_performance(const struct stint *stint)
{
    const struct sample mean = sample_mean_get(&stint->mean);
    struct performance performance = performance_missing();
    performance.cap_w = mean.cap_w;
    performance.seconds = stint->seconds;
    performance.power_w = mean.power_w;
    performance.instructions_per_s = mean.counters[COUNTER_INSTRUCTIONS];
    for (int kind = 0; kind < PROGRESS_INSTRUCTIONS; kind++)
        if (stint->counts[kind] >= least_count && stint->spans_s[kind] > 0)
            performance.paces[kind] = stint->counts[kind] / stint->spans_s[kind];
    if (mean.mpi_share < most_spinning)
        performance.paces[PROGRESS_INSTRUCTIONS] =
            performance.instructions_per_s * (1 - mean.mpi_share);
    return performance;
}
