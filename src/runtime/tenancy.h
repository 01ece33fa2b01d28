/* Which sockets the job has to itself: by its Slurm allocation, else by watching for other users.
 */
#pragma once

#include "hardware/neighbours.h"
#include "runtime/chore.h"
#include "runtime/job.h"

struct tenancy {
    socket_set shared;  /* for the whole job */
    socket_set visited; /* by another user's work, for now */
    bool known;         /* False until the neighbours have been looked at. */
    struct neighbours *neighbours;
    struct chore looking;
};

void tenancy_open(struct tenancy *tenancy, const struct job *job);
void tenancy_close(struct tenancy *tenancy);

/* For a job that caps. Without it, nothing is known about other users. */
int tenancy_watch_neighbours(struct tenancy *tenancy, const struct job *job, struct error *error);

/* Looks at the neighbours, if that is due. */
void tenancy_review(struct tenancy *tenancy);
