#include "sim/probe.h"

#include "base/clock.h"
#include "sim/workloads.h"

/* A rank is watched for this much CPU time. One that takes too long to use it is asleep. */
static constexpr double watch_cpu_s = 0.008;
static constexpr double longest_watch_s = 0.1;
static constexpr double share_of_core = 0.02;
static constexpr double least_pause_s = 0.03;

static void begin(struct probe *probe, const struct rank *rank)
{
    rank_forget_pages(rank);
    probe->watched = rank->pid;
    probe->watched_cpu_s = clock_process_cpu(rank->pid);
    probe->watched_at = clock_now();
}

/* Returns whether the watch is over. */
static bool conclude(struct probe *probe, struct rank *rank)
{
    if (rank->pid != probe->watched)
        return true;
    if (!(clock_process_cpu(rank->pid) - probe->watched_cpu_s >= watch_cpu_s))
        return clock_now() - probe->watched_at > longest_watch_s;
    double bytes = rank_touched_bytes(rank);
    /* What a rank touches while it waits says nothing about its work. */
    if (!isnan(bytes) && rank->mpi_share < 0.9)
        rank->workload = workload_from_footprint(bytes);
    return true;
}

void probe_step(struct probe *probe, struct rank *const *ranks, int count)
{
    if (count == 0 || clock_now() < probe->due)
        return;
    struct rank *rank = ranks[probe->turn % count];
    const double cpu_before_s = clock_thread_cpu();
    bool over = false;
    if (probe->watched)
        over = conclude(probe, rank);
    else
        begin(probe, rank);
    probe->cost_s += clock_thread_cpu() - cpu_before_s;
    if (over)
        *probe =
            (struct probe){.turn = (probe->turn + 1) % count,
                           .due = clock_now() + fmax(least_pause_s, probe->cost_s / share_of_core)};
}
