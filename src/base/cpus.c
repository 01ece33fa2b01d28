#include "base/cpus.h"

#include <dirent.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

void cpus_add(struct cpus *cpus, int cpu)
{
    if (cpu >= 0 && cpu < MAX_CPUS)
        cpus->words[cpu / 64] |= UINT64_C(1) << cpu % 64;
}

bool cpus_has(const struct cpus *cpus, int cpu)
{
    return cpu >= 0 && cpu < MAX_CPUS && cpus->words[cpu / 64] >> cpu % 64 & 1;
}

int cpus_count(const struct cpus *cpus)
{
    int count = 0;
    for (int i = 0; i < COUNT_OF(cpus->words); i++)
        count += __builtin_popcountll(cpus->words[i]);
    return count;
}

int cpus_first(const struct cpus *cpus)
{
    for (int i = 0; i < COUNT_OF(cpus->words); i++)
        if (cpus->words[i])
            return 64 * i + __builtin_ctzll(cpus->words[i]);
    return MAX_CPUS;
}

struct cpus cpus_union(const struct cpus *a, const struct cpus *b)
{
    struct cpus both;
    for (int i = 0; i < COUNT_OF(both.words); i++)
        both.words[i] = a->words[i] | b->words[i];
    return both;
}

struct cpus cpus_without(const struct cpus *a, const struct cpus *b)
{
    struct cpus rest;
    for (int i = 0; i < COUNT_OF(rest.words); i++)
        rest.words[i] = a->words[i] & ~b->words[i];
    return rest;
}

bool cpus_overlap(const struct cpus *a, const struct cpus *b)
{
    for (int i = 0; i < COUNT_OF(a->words); i++)
        if (a->words[i] & b->words[i])
            return true;
    return false;
}

int cpus_parse(const char *list, struct cpus *cpus)
{
    *cpus = (struct cpus){};
    while (*list && *list != '\n') {
        char *end;
        long first = strtol(list, &end, 10);
        long last = *end == '-' ? strtol(end + 1, &end, 10) : first;
        if (end == list || first < 0 || last < first || last >= MAX_CPUS)
            return -1;
        for (long cpu = first; cpu <= last; cpu++)
            cpus_add(cpus, (int)cpu);
        list = end + (*end == ',');
    }
    return 0;
}

struct cpus cpus_of_thread(pid_t thread)
{
    /* The kernel refuses a mask narrower than its own, which counts CPUs that might be added. */
    union {
        struct cpus cpus;
        cpu_set_t sets[8192 / CPU_SETSIZE];
    } mask = {};
    sched_getaffinity(thread, sizeof mask, mask.sets);
    return mask.cpus;
}

struct cpus cpus_of_process(pid_t process)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/task", process);
    const pid_t caller = (pid_t)syscall(SYS_gettid);
    struct cpus all = {};
    DIR *threads = opendir(path);
    if (!threads)
        return all;
    for (struct dirent *entry; (entry = readdir(threads));) {
        pid_t thread = atoi(entry->d_name);
        struct cpus own = thread && thread != caller ? cpus_of_thread(thread) : all;
        all = cpus_union(&all, &own);
    }
    closedir(threads);
    return all;
}

int cpus_bind(const struct cpus *cpus)
{
    return sched_setaffinity(0, sizeof *cpus, (const cpu_set_t *)cpus);
}
