#include "control/tour.h"

#include <math.h>

static const struct reading *reference(const struct visit *visits, int index)
{
    return index % 2 ? &visits[index / 2].after : &visits[index / 2].before;
}

/* The most trusted kind that every uncapped stint has; failing that, the least trusted. */
static enum progress_kind steady_progress(const struct visit *visits, int count)
{
    for (int kind = 0; kind < PROGRESS_INSTRUCTIONS; kind++) {
        bool everywhere = true;
        for (int i = 0; i < 2 * count; i++)
            everywhere &= reference(visits, i)->performance.paces[kind] > 0;
        if (everywhere)
            return kind;
    }
    return PROGRESS_INSTRUCTIONS;
}

/* The one of median pace, which is the one nearest to all the others. */
static const struct reading *typical_reference(const struct visit *visits, int count,
                                               enum progress_kind kind)
{
    const struct reading *typical = reference(visits, 0);
    double least_distance = INFINITY;
    for (int i = 0; i < 2 * count; i++) {
        double distance = 0;
        for (int j = 0; j < 2 * count; j++)
            distance += fabs(reference(visits, i)->performance.paces[kind] -
                             reference(visits, j)->performance.paces[kind]);
        if (distance < least_distance) {
            least_distance = distance;
            typical = reference(visits, i);
        }
    }
    return typical;
}

static struct performance without_drift(const struct visit *visit, const struct performance *usual,
                                        enum progress_kind kind)
{
    const struct performance *before = &visit->before.performance;
    const struct performance *after = &visit->after.performance;
    struct performance capped = visit->capped.performance;
    capped.power_w *= 2 * usual->power_w / (before->power_w + after->power_w);
    capped.instructions_per_s *=
        2 * usual->instructions_per_s / (before->instructions_per_s + after->instructions_per_s);
    for (int k = 0; k < PROGRESS_KINDS; k++)
        capped.paces[k] *= 2 * usual->paces[k] / (before->paces[k] + after->paces[k]);
    capped.drift = fmax(fabs(before->paces[kind] / usual->paces[kind] - 1),
                        fabs(after->paces[kind] / usual->paces[kind] - 1));
    return capped;
}

void tour_settle(const struct visit *visits, int count, struct reading *readings)
{
    const enum progress_kind kind = steady_progress(visits, count);
    readings[0] = *typical_reference(visits, count, kind);
    for (int v = 0; v < count; v++)
        readings[v + 1] = (struct reading){
            visits[v].capped.character, without_drift(&visits[v], &readings[0].performance, kind)};
}
