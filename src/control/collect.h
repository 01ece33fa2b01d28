/*
 * Policy collect tries caps to make training data. With PCAP_MPI_TRIAL it makes one of Schiffmann's
 * runs: wait t0, characterise under cap X for t1, measure under cap Y for t2. Without, it tours all
 * the caps, for t2 each, in step with the other nodes. Then it leaves the job uncapped.
 */
#pragma once

#include "control/performance.h"
#include "control/policy.h"

extern const struct policy_ops collect_policy;

/* A case is one socket, in one round, characterised under one cap. */
struct collected {
    int socket;
    int round; /* from 1; 0 for a single trial, whose case other runs continue */
    int place; /* of the characterising cap, from 1 for the highest */
    int planned_caps;
    const struct sample *character;
    struct performance performance;
};

typedef void collected_visitor(const struct collected *row, void *context);

/* These take the policy's state. A single trial counts as one round. */
int collect_rounds_done(const void *state);
bool collect_is_done(const void *state);
void collect_list(const void *state, collected_visitor *visit, void *context);
