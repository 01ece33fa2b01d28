#include "control/outcome.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

struct outcome outcome_missing()
{
    const struct estimate missing = {NAN, NAN, NAN, 0};
    return (struct outcome){missing, missing, missing, ""};
}

/* Nodes time the same iterations, so their errors are shared and intervals don't narrow. */
static struct estimate combine(struct estimate a, struct estimate b)
{
    if (!(a.weight > 0 && b.weight > 0))
        return a.weight > 0 ? a : b;
    double share = b.weight / (a.weight + b.weight);
    return (struct estimate){a.percent + share * (b.percent - a.percent),
                             a.low + share * (b.low - a.low), a.high + share * (b.high - a.high),
                             a.weight + b.weight};
}

struct outcome outcome_combine(const struct outcome *a, const struct outcome *b)
{
    struct outcome both = {combine(a->saving, b->saving), combine(a->node_saving, b->node_saving),
                           combine(a->slowdown, b->slowdown), ""};
    const char *status = a->status[0] ? a->status : b->status;
    if (b->status[0] && strcmp(status, b->status) != 0)
        status = "The nodes fared differently; each has its own status.";
    snprintf(both.status, sizeof both.status, "%s", status);
    return both;
}
