/* The job that Slurm last started on the node, as its prolog, which runs as root, recorded it. */
#pragma once

#include "base/error.h"

/* All zero between jobs. */
struct tenant {
    unsigned long job;
    unsigned long user;
    unsigned long cpu_count; /* on this node; 0 if Slurm did not tell */
};

int tenant_move_in(const char *sysroot, const struct tenant *tenant, struct error *error);

/* Does nothing if a later job has moved in. */
int tenant_move_out(const char *sysroot, unsigned long job, struct error *error);

/* False on a node where no prolog has run. A record that cannot be read names nobody. */
bool tenant_find(const char *sysroot, struct tenant *tenant);
