#include "hardware/allocation.h"

#include "base/environment.h"
#include "base/file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool read_cpuset(const char *group, const char *child, struct cpus *cpus)
{
    char list[8192];
    return file_read_text(path_format("%s/%scpuset.cpus", group, child).text, list, sizeof list) ==
               0 &&
           cpus_parse(list, cpus) == 0 && cpus_count(cpus) > 0;
}

/* `lines` are like "ID:CONTROLLERS:PATH". A user may name a group, so only their starts count. */
static char *cpuset_group(char *lines, bool *version_1)
{
    char *unified = nullptr;
    for (char *line; (line = strsep(&lines, "\n"));) {
        strsep(&line, ":");
        const char *controllers = strsep(&line, ":");
        *version_1 = line && strcmp(controllers, "cpuset") == 0;
        if (*version_1)
            return line;
        if (line && !controllers[0])
            unified = line;
    }
    return unified;
}

/* In a subtree that was delegated to them, users can make groups that look like a job's. */
static bool is_made_by_system(const char *group, const char *mount)
{
    struct stat ours, top;
    return stat(group, &ours) == 0 && stat(mount, &top) == 0 && ours.st_uid == top.st_uid;
}

/* A job's group is the parent of its steps' groups, under either version of cgroups. */
static bool find_job_group(const char *root, pid_t process, struct path *group)
{
    char lines[8192];
    bool version_1;
    if (file_read_text(path_format("%s/proc/%d/cgroup", root, process).text, lines, sizeof lines) <
        0)
        return false;
    const char *name = cpuset_group(lines, &version_1);
    const char *step = name ? strstr(name, "/step_") : nullptr;
    if (!step)
        return false;
    const struct path mount = path_format("%s/sys/fs/cgroup%s", root, version_1 ? "/cpuset" : "");
    *group = path_format("%s%.*s", mount.text, (int)(step - name), name);
    return is_made_by_system(group->text, mount.text);
}

/* Slurm confines its own daemons to the cores that it keeps from all jobs. */
static struct cpus reserved_cpus(const char *job_group, const struct cpus *job)
{
    static const char *const homes[] = {"../system/", "../../system/", "../../slurmd.service/",
                                        "../slurmd/"};
    struct cpus reserved;
    for (int i = 0; i < COUNT_OF(homes); i++)
        if (read_cpuset(job_group, homes[i], &reserved) && !cpus_overlap(&reserved, job))
            return reserved;
    return (struct cpus){};
}

static struct cpus cores_of(const struct cpus *cpus, const struct topology *topology)
{
    struct cpus cores = {};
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

socket_set allocation_from_count(unsigned long cpu_count, const struct topology *topology)
{
    unsigned long on_node = 0;
    for (int s = 0; s < topology->socket_count; s++)
        on_node += cpus_count(&topology->sockets[s].cpus);
    return cpu_count >= on_node ? (1U << topology->socket_count) - 1 : 0;
}

unsigned long allocation_least_count(const char *list)
{
    long least = list ? strtol(list, nullptr, 10) : 0;
    while (list && (list = strchr(list, ','))) {
        long count = strtol(++list, nullptr, 10);
        least = count < least ? count : least;
    }
    return least < 0 ? 0 : least;
}

socket_set allocation_from_environment(char *const environment[], const struct topology *topology)
{
    const char *each = environment_get(environment, "SLURM_JOB_CPUS_PER_NODE");
    const char *here = environment_get(environment, "SLURM_CPUS_ON_NODE");
    return allocation_from_count(allocation_least_count(each), topology) |
           allocation_from_count(allocation_least_count(here), topology);
}
