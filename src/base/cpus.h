/* A set of CPUs, by the kernel's numbers. It is plain data, so it can cross processes. */
#pragma once

#include "base/common.h"

#include <stdint.h>
#include <sys/types.h>

struct cpus {
    uint64_t words[MAX_CPUS / 64];
};

void cpus_add(struct cpus *cpus, int cpu);
bool cpus_has(const struct cpus *cpus, int cpu);
int cpus_count(const struct cpus *cpus);

/* The lowest CPU of the set, or MAX_CPUS if it is empty. */
int cpus_first(const struct cpus *cpus);

struct cpus cpus_union(const struct cpus *a, const struct cpus *b);
struct cpus cpus_without(const struct cpus *a, const struct cpus *b);
bool cpus_overlap(const struct cpus *a, const struct cpus *b);

/* Reads the kernel's list form, such as "0-3,8". */
int cpus_parse(const char *list, struct cpus *cpus);

/* Where a thread may run (0: the caller); empty if it has gone. */
struct cpus cpus_of_thread(pid_t thread);

/* Where any thread of a process may run, the calling thread aside. */
struct cpus cpus_of_process(pid_t process);

/* Moves the calling thread to those of `cpus` that its cgroup allows. */
int cpus_bind(const struct cpus *cpus);
