#include "control/policy.h"

#include "control/collect.h"

const struct policy_ops *policy_find(enum policy_kind kind)
{
    switch (kind) {
    case POLICY_COLLECT:
        return &collect_policy;
    case POLICY_FIXED:
        return &fixed_policy;
    case POLICY_PREDICT:
        return &predict_policy;
    case POLICY_AUTO:
        return &auto_policy;
    default:
        return nullptr;
    }
}

struct decision policy_uncapped(const struct policy_setup *setup)
{
    struct decision decision = {};
    for (int s = 0; s < setup->socket_count; s++)
        decision.sockets[s] = (struct choice){setup->ranges[s].found_w, "the cap as found"};
    return decision;
}
