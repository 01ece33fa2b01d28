#include "job_name.h"

#include "base/environment.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

static const char *variable(const char *name)
{
    return environment_get(environ, name);
}

/* `words` is a command line from /proc, followed by zeros. */
static const char *option_value(const char *words, const char *option)
{
    for (; *words; words += strlen(words) + 1)
        if (strcmp(words, option) == 0)
            return words + strlen(words) + 1;
    return nullptr;
}

/* MPICH's mpiexec sets no variable, but the proxies that it starts all know its address. */
static bool name_from_proxy(char name[JOB_NAME_SIZE], pid_t proxy)
{
    char words[1024] = "";
    file_read_text(path_format("/proc/%d/cmdline", proxy).text, words, sizeof words - 2);
    const char *address = option_value(words, "--control-port");
    const char *group = option_value(words, "--pgid");
    const char *port = address ? strrchr(address, ':') : nullptr;
    if (port && group)
        snprintf(name, JOB_NAME_SIZE, "%.*s%.8s.%.8s", (int)MIN(port - address, 60), address, port,
                 group);
    return port && group;
}

static bool name_from_pmi_socket(char name[JOB_NAME_SIZE])
{
    const char *connection = variable("PMI_FD");
    struct ucred proxy;
    socklen_t size = sizeof proxy;
    /* Every process outside our PID namespace has the id 0, whichever job it serves. */
    if (!connection || getsockopt(atoi(connection), SOL_SOCKET, SO_PEERCRED, &proxy, &size) < 0 ||
        proxy.pid == 0)
        return false;
    if (!name_from_proxy(name, proxy.pid))
        snprintf(name, JOB_NAME_SIZE, "%d", proxy.pid);
    return true;
}

/* 0 if there is none to be seen. */
static pid_t parent_of(pid_t process)
{
    char status[512] = "";
    file_read_text(path_format("/proc/%d/stat", process).text, status, sizeof status);
    const char *after_name = strrchr(status, ')');
    pid_t parent = 0;
    return after_name && sscanf(after_name, ") %*c %d", &parent) == 1 ? parent : 0;
}

/* With mpiexec -pmi-port there is no socket yet, but the proxy is among our ancestors. */
static bool name_from_ancestors(char name[JOB_NAME_SIZE])
{
    pid_t ancestor = variable("PMI_PORT") ? getppid() : 0;
    while (ancestor > 0 && !name_from_proxy(name, ancestor))
        ancestor = parent_of(ancestor);
    return ancestor > 0;
}

static bool name_from_launcher(char name[JOB_NAME_SIZE])
{
    static const char *const identifiers[] = {"PMIX_NAMESPACE", "I_MPI_HYDRA_UUID", "PMI_JOBID",
                                              "PALS_APID"};
    for (int i = 0; i < COUNT_OF(identifiers); i++) {
        const char *value = variable(identifiers[i]);
        if (value) {
            /* A long one differs from other jobs' at its end. */
            size_t length = strlen(value);
            size_t excess = length < JOB_NAME_SIZE ? 0 : length - JOB_NAME_SIZE + 1;
            snprintf(name, JOB_NAME_SIZE, "%s", value + excess);
            return true;
        }
    }
    if (name_from_pmi_socket(name) || name_from_ancestors(name))
        return true;
    const char *job = variable("SLURM_JOB_ID"), *step = variable("SLURM_STEP_ID");
    if (job && step)
        snprintf(name, JOB_NAME_SIZE, "%s.%s", job, step);
    return job && step;
}

/* Newer Hydra proxies start spawned worlds too, and nothing that these inherit tells them apart. */
bool job_name_is_ambiguous()
{
    const char *spawned = variable("PMI_SPAWNED");
    return spawned && strcmp(spawned, "1") == 0;
}

bool job_name_find(char name[JOB_NAME_SIZE])
{
    bool launched = name_from_launcher(name);
    if (!launched)
        snprintf(name, JOB_NAME_SIZE, "%d", getpid());
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
    for (char *letter = name; *letter; letter++)
        if (!strchr(plain, *letter))
            *letter = '-';
    return launched;
}
