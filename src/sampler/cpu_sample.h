/* Picks the cores that stand for a socket when reading all would cost too much, and scales up. */
#pragma once

#include "hardware/topology.h"
#include "sampler/cpu_load.h"

/* What shares a counter. */
enum scope { SCOPE_THREAD, SCOPE_L3, SCOPE_SOCKET, SCOPE_COUNT };

int cpu_sample_core_count(const struct topology *topology, int socket);

/* All CPUs of up to `cores` cores, spread evenly over the socket's load; or the whole socket. */
struct cpus cpu_sample_choose(const struct topology *topology, int socket,
                              const struct cpu_load *load, int cores);

/*
 * The factors that take a sum over `sample` to the whole socket, in proportion to the load. If the
 * work has moved away from the sample, returns false, and NaN for what can no longer be estimated.
 */
bool cpu_sample_scale(const struct topology *topology, int socket, const struct cpu_load *load,
                      const struct cpus *sample, double factors[SCOPE_COUNT]);
