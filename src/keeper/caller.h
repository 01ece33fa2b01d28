/* A client of the root keeper, and the sockets that are its alone: by the kernel's and root's word.
 */
#pragma once

#include "hardware/neighbours.h"

struct caller {
    pid_t process;
    uid_t user;
    socket_set owned; /* at the last review */
    bool scheduled;   /* whether Slurm decided that, rather than who was at work */
    struct neighbours *neighbours;
};

/*
 * Fills in `owned`: by the cpuset of the caller's job; failing that, by the prolog's record; and on
 * a node with neither, by where no other user has worked since the last review.
 */
void caller_review(struct caller *caller, const char *sysroot, const struct topology *topology);

void caller_close(struct caller *caller);
