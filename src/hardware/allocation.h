/* Which sockets Slurm gave wholly to a job. A cap covers a socket, so a part is not enough. */
#pragma once

#include "hardware/topology.h"

/*
 * By the cpuset of the job that `process` runs in; false if Slurm does not confine it. Cores kept
 * for the system, and hardware threads left out of the job's own cores, don't count against it.
 * `root` is a prefix for /proc and /sys.
 */
bool allocation_from_cgroup(const char *root, pid_t process, const struct topology *topology,
                            socket_set *whole);

/* By how many of the node's CPUs the job has, which can only show that it has them all. */
socket_set allocation_from_count(unsigned long cpu_count, const struct topology *topology);

/* The least count in a list such as "128(x2),64", which does not say which is this node's. */
unsigned long allocation_least_count(const char *list);

/* By the CPU counts in the job's environment. */
socket_set allocation_from_environment(char *const environment[], const struct topology *topology);
