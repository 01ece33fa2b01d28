/* Picks the ranks that stand for the rest when following all would cost too much. */
#pragma once

#include "sampler/protocol.h"

/* Ranks that may run on the same sockets are a team, numbered by that mask of sockets. */
enum { MAX_TEAMS = 1 << MAX_SOCKETS };

/* Orders the ranks so that the first n, for any n, are spread evenly over and within the teams. */
void rank_sample_order(const struct sampler_start *start, int order[MAX_NODE_RANKS]);
