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
    return NULL;
}

/* MPICH's mpiexec sets no variable, but the proxies that it starts all know its address. */
static bool name_from_hydra(char name[JOB_NAME_SIZE])
{
    const char *connection = variable("PMI_FD");
    struct ucred proxy;
    socklen_t size = sizeof proxy;
    if (!connection || getsockopt(atoi(connection), SOL_SOCKET, SO_PEERCRED, &proxy, &size) < 0)
        return false;

    char words[1024] = "";
    file_read_text(path_format("/proc/%d/cmdline", proxy.pid).text, words, sizeof words - 2);
    const char *address = option_value(words, "--control-port");
    const char *group = option_value(words, "--pgid");
    const char *port = address ? strrchr(address, ':') : NULL;
    if (port && group)
        snprintf(name, JOB_NAME_SIZE, "%.*s%.8s.%.8s", (int)MIN(port - address, 60), address, port,
                 group);
    else
        snprintf(name, JOB_NAME_SIZE, "%d", proxy.pid);
    return true;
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
    if (name_from_hydra(name))
        return true;
    const char *job = variable("SLURM_JOB_ID"), *step = variable("SLURM_STEP_ID");
    if (job && step)
        snprintf(name, JOB_NAME_SIZE, "%s.%s", job, step);
    return job && step;
}

/* Newer Hydra proxies start spawned worlds too, and nothing that these inherit tells them apart. */
bool job_name_is_ambiguous(void)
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
