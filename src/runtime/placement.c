#include "runtime/placement.h"

#include <limits.h>

/* Lower is better: the leader for its first socket, then ranks that own none, then confined ones.
 */
static long unfitness(const struct placement *placement, const struct launch *launch, int rank,
                      int socket)
{
    const int world_rank = launch->ranks[rank].world_rank;
    long owned = 0;
    for (int s = 0; s < socket; s++)
        owned += placement->owners[s] == world_rank;
    if (rank == launch->leader && !owned)
        return -1;
    long spread = __builtin_popcount(placement->sockets_of[rank]);
    return (owned * (MAX_SOCKETS + 1) + spread) * INT_MAX + world_rank;
}

static void elect(struct placement *placement, const struct launch *launch, int socket_count)
{
    for (int s = 0; s < socket_count; s++) {
        long least = LONG_MAX;
        placement->owners[s] = -1;
        placement->rank_counts[s] = 0;
        for (int r = 0; r < launch->rank_count; r++) {
            if (!(placement->sockets_of[r] >> s & 1))
                continue;
            placement->rank_counts[s]++;
            if (unfitness(placement, launch, r, s) < least) {
                least = unfitness(placement, launch, r, s);
                placement->owners[s] = launch->ranks[r].world_rank;
            }
        }
    }
}

static void place(struct placement *placement, int rank, const struct cpus *binding,
                  const struct topology *topology)
{
    placement->sockets_of[rank] |= topology_sockets_of(topology, binding);
    placement->used |= placement->sockets_of[rank];
    placement->bound = cpus_union(&placement->bound, binding);
}

void placement_find(struct placement *placement, const struct launch *launch,
                    const struct topology *topology)
{
    *placement = (struct placement){};
    for (int r = 0; r < launch->rank_count; r++)
        place(placement, r, &launch->ranks[r].binding, topology);
    elect(placement, launch, topology->socket_count);
}

bool placement_follow_threads(struct placement *placement, const struct launch *launch,
                              const struct topology *topology)
{
    const socket_set before = placement->used;
    if (__builtin_popcount(before) == topology->socket_count)
        return false;
    for (int r = 0; r < launch->rank_count; r++) {
        struct cpus threads = cpus_of_process(launch->ranks[r].pid);
        place(placement, r, &threads, topology);
    }
    elect(placement, launch, topology->socket_count);
    return placement->used != before;
}
