/* Policy fixed: one cap, from start to end. */
#include "control/policy.h"

#include <stdlib.h>

static void *create(const struct policy_setup *setup)
{
    struct policy_setup *copy = malloc(sizeof *copy);
    if (copy)
        *copy = *setup;
    return copy;
}

static struct choice clamp(double cap_w, struct cap_range range)
{
    if (cap_w > range.found_w)
        return (struct choice){range.found_w, "the cap asked for is above the cap found"};
    if (cap_w < range.floor_w)
        return (struct choice){range.floor_w, "the cap asked for is below PCAP_MPI_FLOOR"};
    return (struct choice){cap_w, "the cap asked for"};
}

static int decide(void *state, const struct observation *, struct decision *decision,
                  struct error *)
{
    const struct policy_setup *setup = state;
    for (int s = 0; s < setup->socket_count; s++)
        decision->sockets[s] = clamp(setup->settings->cap_w, setup->ranges[s]);
    return 0;
}

const struct policy_ops fixed_policy = {.create = create, .destroy = free, .decide = decide};
