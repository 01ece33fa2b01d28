#include "sampler/pace.h"

#include <math.h>

static constexpr double core_share = 0.003;
static constexpr double headroom = 0.8;

struct pace pace_for_interval(double interval_s)
{
    return (struct pace){.allowance_s = core_share * interval_s, .stride = 1};
}

double pace_target_s(double interval_s)
{
    return headroom * core_share * interval_s;
}

bool pace_is_due(struct pace *pace)
{
    if (++pace->skipped < pace->stride)
        return false;
    pace->skipped = 0;
    return true;
}

double pace_note(struct pace *pace, double cost_s)
{
    pace->costs_s[pace->noted++ / PACE_WINDOW] += cost_s / PACE_WINDOW;
    if (pace->noted < PACE_WINDOW * PACE_WINDOWS)
        return 1;

    /* The cheapest window counts: waiting for a CPU is no cost, and only ever adds time. */
    double excess = INFINITY;
    for (int window = 0; window < PACE_WINDOWS; window++)
        excess = fmin(excess, pace->costs_s[window] / pace->allowance_s);
    *pace = (struct pace){.allowance_s = pace->allowance_s, .stride = (int)fmax(ceil(excess), 1)};
    return excess > 1 ? headroom / excess : 1;
}
