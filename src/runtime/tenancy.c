#include "runtime/tenancy.h"

#include "base/environment.h"
#include "hardware/allocation.h"

#include <unistd.h>

static constexpr double least_period_s = 1;

void tenancy_open(struct tenancy *tenancy, const struct job *job)
{
    char *const *environment = job->launch->environment;
    const bool scheduled = environment_get(environment, "SLURM_JOB_ID");
    /* A simulated node has no other users, whatever the machine beneath it has. */
    *tenancy = (struct tenancy){.known = scheduled || job->topology.simulated};
    if (scheduled && !job->topology.simulated) {
        socket_set whole;
        if (!allocation_from_cgroup("", getpid(), &job->topology, &whole))
            whole = allocation_from_environment(environment, &job->topology);
        tenancy->shared = ~whole;
    }
}

void tenancy_close(struct tenancy *tenancy)
{
    neighbours_destroy(tenancy->neighbours);
    tenancy->neighbours = nullptr;
}

int tenancy_watch_neighbours(struct tenancy *tenancy, const struct job *job, struct error *error)
{
    if (tenancy->known || tenancy->neighbours)
        return 0;
    tenancy->neighbours = neighbours_create(&job->topology);
    if (!tenancy->neighbours)
        return error_errno(error, "cannot watch for other users");
    tenancy->looking.due = neighbours_first_look(tenancy->neighbours);
    return 0;
}

void tenancy_review(struct tenancy *tenancy)
{
    if (!tenancy->neighbours || !chore_begin(&tenancy->looking))
        return;
    tenancy->visited = neighbours_look(tenancy->neighbours);
    tenancy->known = true;
    chore_end(&tenancy->looking, least_period_s);
}
