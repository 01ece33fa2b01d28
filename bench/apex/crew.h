/* A process on each core that we may use, all following the same pattern. They end with us. */
#pragma once

#include "board/board.h"
#include "pattern.h"
#include "sampler/protocol.h"

struct crew {
    int count;
    int connections[MAX_NODE_RANKS];
    struct sampled_rank members[MAX_NODE_RANKS];
    struct board *board; /* a simulated node tells waiting from work by this, as for a job */
};

/* Returns once each has filled `words` of memory of its own. */
int crew_start(struct crew *crew, const struct topology *topology, size_t words, uint64_t seed,
               struct error *error);

/* Fails if a member has died. */
int crew_follow(const struct crew *crew, const struct pattern *pattern, struct error *error);

void crew_stop(struct crew *crew);
