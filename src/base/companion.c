#include "base/companion.h"

#include "base/clock.h"
#include "base/installation.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STACK_SIZE = 64 * 1024 };

struct spawn {
    struct path program;
    char *const *argv;
    char **environment;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    int failure;
};

static char **without_preload(char *const environment[])
{
    size_t count = 0;
    while (environment[count])
        count++;
    char **kept = calloc(count + 1, sizeof *kept);
    for (size_t from = 0, to = 0; kept && from < count; from++)
        if (strncmp(environment[from], "LD_PRELOAD=", strlen("LD_PRELOAD=")) != 0)
            kept[to++] = environment[from];
    return kept;
}

/* A launcher waits for as long as anyone holds one of the descriptors that it gave the rank. */
static void close_inherited(posix_spawn_file_actions_t *actions)
{
#if __GLIBC_PREREQ(2, 34)
    posix_spawn_file_actions_addclosefrom_np(actions, COMPANION_CONNECTION + 1);
#else
    DIR *open_files = opendir("/proc/self/fd");
    for (struct dirent *entry; open_files && (entry = readdir(open_files));)
        if (atoi(entry->d_name) > COMPANION_CONNECTION)
            posix_spawn_file_actions_addclose(actions, atoi(entry->d_name));
    if (open_files)
        closedir(open_files);
#endif
}

static void prepare(struct spawn *spawn, int connection)
{
    posix_spawn_file_actions_init(&spawn->actions);
    posix_spawn_file_actions_adddup2(&spawn->actions, connection, COMPANION_CONNECTION);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        posix_spawn_file_actions_addopen(&spawn->actions, stream, "/dev/null", O_RDWR, 0);
    close_inherited(&spawn->actions);

    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_init(&spawn->attributes);
    posix_spawnattr_setsigmask(&spawn->attributes, &none);
    posix_spawnattr_setsigdefault(&spawn->attributes, &all);
    posix_spawnattr_setflags(&spawn->attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
}

[[gnu::no_sanitize("address")]] static int spawn_and_leave(void *argument)
{
    struct spawn *spawn = argument;
    spawn->failure = posix_spawn(nullptr, spawn->program.text, &spawn->actions, &spawn->attributes,
                                 spawn->argv, spawn->environment);
    return 0;
}

/* A go-between with no exit signal is invisible to wait(), and copies none of the rank's memory. */
static int spawn_orphan(struct spawn *spawn)
{
    char *stack = malloc(STACK_SIZE);
    if (!stack)
        return ENOMEM;
    pid_t between = clone(spawn_and_leave, stack + STACK_SIZE, CLONE_VM | CLONE_VFORK, spawn);
    if (between < 0)
        spawn->failure = errno;
    else
        waitpid(between, nullptr, __WCLONE);
    free(stack);
    return spawn->failure;
}

static int open_pair(int ends[2])
{
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return -1;
    ends[0] = file_above_stdio(ends[0]);
    ends[1] = file_above_stdio(ends[1]);
    if (ends[0] >= 0 && ends[1] >= 0)
        return 0;
    for (int i = 0; i < 2; i++)
        if (ends[i] >= 0)
            close(ends[i]);
    return -1;
}

int companion_start(const char *const argv[], char *const environment[], struct error *error)
{
    int ends[2];
    if (open_pair(ends) < 0)
        return error_errno(error, "cannot start %s", argv[0]);

    struct spawn spawn = {
        .program = installation_companion(argv[0]),
        .argv = (char *const *)argv,
        .environment = without_preload(environment),
    };
    prepare(&spawn, ends[1]);
    int failure = spawn.environment ? spawn_orphan(&spawn) : ENOMEM;
    posix_spawn_file_actions_destroy(&spawn.actions);
    posix_spawnattr_destroy(&spawn.attributes);
    free(spawn.environment);
    close(ends[1]);
    if (failure) {
        close(ends[0]);
        errno = failure;
        return error_errno(error, "cannot start %s", spawn.program.text);
    }
    return ends[0];
}

int companion_send(int connection, const void *message, size_t size)
{
    return send(connection, message, size, MSG_NOSIGNAL | MSG_DONTWAIT) < 0 ? -1 : 0;
}

int companion_receive(int connection, void *message, size_t size, double deadline)
{
    if (clock_poll_until(&(struct pollfd){.fd = connection, .events = POLLIN}, 1, deadline) <= 0) {
        errno = ETIMEDOUT;
        return -1;
    }
    ssize_t received = recv(connection, message, size, MSG_TRUNC | MSG_DONTWAIT);
    if (received == (ssize_t)size)
        return 0;
    errno = received <= 0 ? EPIPE : EBADMSG;
    return -1;
}
