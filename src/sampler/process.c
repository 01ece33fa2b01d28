#include "sampler/process.h"

#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { STATE_FIELD = 3, CPU_FIELD = 39 };

struct thread_status {
    char state; /* as ps shows it; 'X' if it has gone */
    int cpu;
};

int process_threads(pid_t process, struct threads *threads)
{
    threads->count = 0;
    DIR *directory = opendir(path_format("/proc/%d/task", process).text);
    if (!directory) {
        errno = errno == ENOENT ? ESRCH : errno;
        return -1;
    }
    struct dirent *entry;
    while ((entry = readdir(directory)) && threads->count < MAX_THREADS)
        if (entry->d_name[0] != '.')
            threads->ids[threads->count++] = (pid_t)strtol(entry->d_name, nullptr, 10);
    bool whole = !entry;
    closedir(directory);
    errno = E2BIG;
    return whole ? 0 : -1;
}

static struct thread_status status_of(pid_t process, pid_t thread)
{
    char text[1024];
    struct path path = path_format("/proc/%d/task/%d/stat", process, thread);
    /* The name before the state may hold spaces and parentheses. */
    const char *field = file_read_text(path.text, text, sizeof text) ? nullptr : strrchr(text, ')');
    if (!field || strlen(field) < strlen(") R"))
        return (struct thread_status){'X', -1};
    char state = field[strlen(") ")];
    for (int number = STATE_FIELD; field && number <= CPU_FIELD; number++)
        field = strchr(field + 1, ' ');
    return (struct thread_status){state, field ? (int)strtol(field, nullptr, 10) : -1};
}

bool process_has_ended(pid_t process)
{
    return strchr("XZ", status_of(process, process).state);
}

void process_locate(pid_t process, const struct topology *topology, int counts[MAX_SOCKETS])
{
    struct threads threads;
    process_threads(process, &threads);
    int first_cpu = -1, running = 0;
    memset(counts, 0, MAX_SOCKETS * sizeof *counts);
    for (int i = 0; i < threads.count; i++) {
        struct thread_status status = status_of(process, threads.ids[i]);
        if (i == 0)
            first_cpu = status.cpu;
        running += status.state == 'R';
        for (int socket = 0; status.state == 'R' && socket < topology->socket_count; socket++)
            counts[socket] += cpus_has(&topology->sockets[socket].cpus, status.cpu);
    }
    for (int socket = 0; !running && socket < topology->socket_count; socket++)
        counts[socket] = cpus_has(&topology->sockets[socket].cpus, first_cpu);
}
