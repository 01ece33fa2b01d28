/* What the runtime's parts all know about the job on this node. */
#pragma once

#include "base/settings.h"
#include "hardware/node_meter.h"
#include "runtime/placement.h"

struct job {
    const struct launch *launch;
    struct settings settings;
    struct topology topology; /* without sockets if hwloc failed */
    struct placement placement;
    struct node_meter node_meter;
    struct error warning; /* the first thing that went wrong; empty if nothing did */
};

/* Since MPI_Init returned. */
double job_elapsed(const struct job *job);

/* A path from the settings, taken relative to the job's first working directory. */
struct path job_path(const struct job *job, const char *path);

/* Only the first warning counts. The node with rank 0 says it at once; others, in the summary. */
void job_warn(struct job *job, const char *consequence, const char *cause);
