#include "hardware/allocation.h"

#include "base/environment.h"
#include "base/file.h"

#include <stdlib.h>
#include <string.h>

static bool read_cpuset(const char *group, const char *child, struct cpus *cpus)
{
    char list[8192];
    return file_read_text(path_format("%s/%scpuset.cpus", group, child).text, list, sizeof list) ==
               0 &&
           cpus_parse(list, cpus) == 0 && cpus_count(cpus) > 0;
}

/* A job's group is the parent of its steps' groups, under either version of cgroups. */
static bool find_job_group(const char *root, pid_t process, struct path *group)
{
    char lines[8192];
    if (file_read_text(path_format("%s/proc/%d/cgroup", root, process).text, lines, sizeof lines) <
        0)
        return false;
    char *version_1 = strstr(lines, ":cpuset:"), *version_2 = strstr(lines, "0::");
    char *name = version_1 ? version_1 + strlen(":cpuset:") : version_2 ? version_2 + 3 : NULL;
    if (!name)
        return false;
    name[strcspn(name, "\n")] = '\0';
    char *step = strstr(name, "/step_");
    if (step)
        *group = path_format("%s/sys/fs/cgroup%s%.*s", root, version_1 ? "/cpuset" : "",
                             (int)(step - name), name);
    return step;
}

/* Slurm confines its own daemons to the cores that it keeps from all jobs. */
static struct cpus reserved_cpus(const char *job_group, const struct cpus *job)
{
    static const char *const homes[] = {"../system/", "../../system/", "../../slurmd.service/"};
    struct cpus reserved;
    for (int i = 0; i < COUNT_OF(homes); i++)
        if (read_cpuset(job_group, homes[i], &reserved) && !cpus_overlap(&reserved, job))
            return reserved;
    return (struct cpus){0};
}

static struct cpus cores_of(const struct cpus *cpus, const struct topology *topology)
{
    struct cpus cores = {0};
    for (int cpu = 0; cpu < MAX_CPUS; cpu++)
        if (cpus_has(cpus, cpu))
            cpus_add(&cores, topology->core_of[cpu]);
    return cores;
}

bool allocation_from_cgroup(const char *root, pid_t process, const struct topology *topology,
                            socket_set *whole)
{
    struct path group;
    struct cpus job;
    if (!find_job_group(root, process, &group) || !read_cpuset(group.text, "", &job))
        return false;
    struct cpus reserved = reserved_cpus(group.text, &job);
    struct cpus closed_to_others = cpus_union(&job, &reserved);
    struct cpus closed_cores = cores_of(&closed_to_others, topology);

    *whole = 0;
    for (int s = 0; s < topology->socket_count; s++) {
        struct cpus cores = cores_of(&topology->sockets[s].cpus, topology);
        struct cpus open_cores = cpus_without(&cores, &closed_cores);
        if (cpus_count(&open_cores) == 0 && cpus_overlap(&job, &topology->sockets[s].cpus))
            *whole |= 1U << s;
    }
    return true;
}

/* The least in a list such as "128(x2),64", which does not say which entry is this node's. */
static long least_count(const char *list)
{
    long least = list ? strtol(list, NULL, 10) : 0;
    while (list && (list = strchr(list, ','))) {
        long count = strtol(++list, NULL, 10);
        least = count < least ? count : least;
    }
    return least;
}

socket_set allocation_from_environment(char *const environment[], const struct topology *topology)
{
    int cpu_count = 0;
    for (int s = 0; s < topology->socket_count; s++)
        cpu_count += cpus_count(&topology->sockets[s].cpus);
    bool whole_node =
        least_count(environment_get(environment, "SLURM_JOB_CPUS_PER_NODE")) >= cpu_count ||
        least_count(environment_get(environment, "SLURM_CPUS_ON_NODE")) >= cpu_count;
    return whole_node ? (1U << topology->socket_count) - 1 : 0;
}
