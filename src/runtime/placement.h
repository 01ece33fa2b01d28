/* Where the node's ranks run, and which of them owns each socket. */
#pragma once

#include "hardware/topology.h"
#include "runtime/runtime.h"

struct placement {
    socket_set used;
    int rank_counts[MAX_SOCKETS];
    int owners[MAX_SOCKETS]; /* world ranks; -1 for a socket that the job does not run on */
    struct cpus bound;       /* all the CPUs that any rank may use */
    socket_set sockets_of[MAX_NODE_RANKS];
};

/* From the bindings that the ranks had in MPI_Init. */
void placement_find(struct placement *placement, const struct launch *launch,
                    const struct topology *topology);

/*
 * OpenMP binds a rank's main thread to one core and spreads the other threads later. Follows them,
 * and returns whether the job now runs on more sockets.
 */
bool placement_follow_threads(struct placement *placement, const struct launch *launch,
                              const struct topology *topology);
