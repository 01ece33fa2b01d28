#include "hardware/neighbours.h"

#include "base/clock.h"
#include "base/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A process that uses less of a CPU than this is a daemon's pottering, not work. */
static constexpr double busy_share = 0.25;
static constexpr double shortest_watch_s = 0.04;

enum { KERNEL_THREAD_FLAG = 0x00200000 };

struct process {
    pid_t pid;
    double cpu_s;
};

struct census {
    struct process *processes; /* by rising pid */
    size_t count, capacity;
    double taken_at;
};

struct neighbours {
    const struct topology *topology;
    uid_t ignored[2]; /* the users who are no neighbours */
    struct census last, spare;
};

static void enrol(struct census *census, pid_t pid)
{
    if (census->count == census->capacity) {
        size_t capacity = 2 * census->capacity + 256;
        struct process *grown = reallocarray(census->processes, capacity, sizeof *grown);
        if (!grown)
            return;
        census->processes = grown;
        census->capacity = capacity;
    }
    census->processes[census->count++] = (struct process){pid, clock_process_cpu(pid)};
}

static void take_census(struct neighbours *neighbours)
{
    struct census *census = &neighbours->last;
    census->count = 0;
    census->taken_at = clock_now();
    DIR *proc = opendir("/proc");
    if (!proc)
        return;
    for (struct dirent *entry; (entry = readdir(proc));) {
        struct stat status;
        pid_t pid = atoi(entry->d_name);
        if (pid && fstatat(dirfd(proc), entry->d_name, &status, 0) == 0 &&
            status.st_uid != neighbours->ignored[0] && status.st_uid != neighbours->ignored[1])
            enrol(census, pid);
    }
    closedir(proc);
}

/* The kernel's threads belong to root, but may well be working for us. */
static bool is_kernel_thread(pid_t pid)
{
    char status[512];
    unsigned flags = 0;
    if (file_read_text(path_format("/proc/%d/stat", pid).text, status, sizeof status) < 0)
        return false;
    const char *after_name = strrchr(status, ')');
    return after_name && sscanf(after_name, ") %*c %*d %*d %*d %*d %*d %u", &flags) == 1 &&
           flags & KERNEL_THREAD_FLAG;
}

static socket_set busy_between(const struct census *before, const struct census *after,
                               const struct topology *topology)
{
    const double enough_s = busy_share * (after->taken_at - before->taken_at);
    socket_set sockets = 0;
    size_t old = 0;
    for (size_t i = 0; i < after->count; i++) {
        const struct process *process = &after->processes[i];
        while (old < before->count && before->processes[old].pid < process->pid)
            old++;
        bool known = old < before->count && before->processes[old].pid == process->pid;
        double used_s = process->cpu_s - (known ? before->processes[old].cpu_s : 0);
        if (used_s > enough_s && !is_kernel_thread(process->pid)) {
            struct cpus cpus = cpus_of_process(process->pid);
            sockets |= topology_sockets_of(topology, &cpus);
        }
    }
    return sockets;
}

static struct neighbours *create(const struct topology *topology, uid_t user, uid_t other)
{
    struct neighbours *neighbours = calloc(1, sizeof *neighbours);
    if (neighbours) {
        *neighbours = (struct neighbours){topology, .ignored = {user, other}};
        take_census(neighbours);
    }
    return neighbours;
}

struct neighbours *neighbours_create(const struct topology *topology)
{
    return create(topology, geteuid(), geteuid());
}

struct neighbours *neighbours_create_for(const struct topology *topology, uid_t user)
{
    return create(topology, user, 0);
}

void neighbours_destroy(struct neighbours *neighbours)
{
    if (!neighbours)
        return;
    free(neighbours->last.processes);
    free(neighbours->spare.processes);
    free(neighbours);
}

double neighbours_first_look(const struct neighbours *neighbours)
{
    return neighbours->last.taken_at + (neighbours->last.count ? shortest_watch_s : 0);
}

socket_set neighbours_look(struct neighbours *neighbours)
{
    struct census before = neighbours->last;
    neighbours->last = neighbours->spare;
    neighbours->spare = before;
    take_census(neighbours);
    return busy_between(&before, &neighbours->last, neighbours->topology);
}
