#include "sim/workloads.h"

#include <stddef.h>
#include <strings.h>

const struct named_workload named_workloads[] = {
    /* Fitted to the times and energies at 160 W in Schiffmann's Table 7.4. */
    {"bt", {0.94, 0}},
    {"lu", {0.58, 0}},
    {"ft", {0.36, 0}},
    {"sp", {0.03, 0}},
    {"ember", {0, 0}},
    {"openfoam", {0.09, 0.63}},
    /* Fitted to Akhilesh Raj's and Zhong Zheng's cap sweeps on Xeons. */
    {"ep", {1, 0}},
    {"is", {0.5, 0}},
    {"stream", {0.35, 0}},
    {},
};

const struct workload *workload_find(const char *name)
{
    for (const struct named_workload *entry = named_workloads; entry->name; entry++)
        if (strcasecmp(name, entry->name) == 0)
            return &entry->workload;
    return nullptr;
}

struct workload workload_from_footprint(double bytes)
{
    /* From EP's extreme towards SP's, as the footprint outgrows a core's share of the L3 cache. */
    const double cache = 4e6, halfway = 12e6, least_clock_share = 0.03;
    double beyond = fmax(0, bytes - cache);
    return (struct workload){1 - (1 - least_clock_share) * beyond / (beyond + halfway), 0};
}
