#include "keeper/client.h"

#include "base/clock.h"
#include "base/companion.h"
#include "keeper/protocol.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

/* More than all the retries of a request take on firmware that keeps timing out. */
static const double patience_s = 6;

struct keeper {
    const char *sysroot;
    char *const *environment;
    int connection;
    bool out_of_step; /* A late reply would be taken for the next request's. */
};

static int start(struct keeper *keeper, struct error *error)
{
    char pid[16];
    snprintf(pid, sizeof pid, "%d", getpid());
    const char *const argv[] = {"pcap-mpi-keeper", keeper->sysroot, pid, NULL};
    keeper->out_of_step = false;
    return keeper->connection = companion_start(argv, keeper->environment, error);
}

struct keeper *keeper_create(const char *sysroot, char *const environment[], struct error *error)
{
    struct keeper *keeper = malloc(sizeof *keeper);
    if (!keeper) {
        error_errno(error, "cannot start the keeper");
        return NULL;
    }
    *keeper = (struct keeper){.sysroot = sysroot, .environment = environment};
    if (start(keeper, error) >= 0)
        return keeper;
    free(keeper);
    return NULL;
}

static int ask(struct keeper *keeper, const struct keeper_request *request, double *watts,
               struct error *error)
{
    struct keeper_reply reply;
    if (keeper->out_of_step)
        return error_set(error, "the keeper does not answer");
    if (companion_send(keeper->connection, request, sizeof *request) < 0 ||
        companion_receive(keeper->connection, &reply, sizeof reply, clock_now() + patience_s) < 0) {
        keeper->out_of_step = errno == ETIMEDOUT;
        return error_set(error,
                         keeper->out_of_step ? "the keeper does not answer" : "the keeper died");
    }
    if (reply.failure.text[0])
        return error_set(error, "%s", reply.failure.text);
    if (watts)
        *watts = reply.watts;
    return 0;
}

/* A dying process may close its connection a moment before its locks. */
static void replace_dead(struct keeper *keeper)
{
    static const double last_breath_s = 0.02;
    struct error ignored; /* The journal stays, for the next job or 'pcap-mpi restore'. */
    if (start(keeper, &ignored) < 0)
        return;
    clock_sleep(last_breath_s);
    keeper_recover(keeper, &ignored);
    close(keeper->connection);
}

void keeper_destroy(struct keeper *keeper)
{
    if (!keeper)
        return;
    struct pollfd hang_up = {.fd = keeper->connection};
    bool died = poll(&hang_up, 1, 0) > 0;
    /* Closing would not do while a forked child holds a copy. */
    shutdown(keeper->connection, SHUT_RDWR);
    close(keeper->connection);
    if (died)
        replace_dead(keeper);
    free(keeper);
}

int keeper_descriptor(const struct keeper *keeper)
{
    return keeper->connection;
}

int keeper_recover(struct keeper *keeper, struct error *error)
{
    return ask(keeper, &(struct keeper_request){.verb = KEEPER_RECOVER}, NULL, error);
}

int keeper_acquire(struct keeper *keeper, const struct cap *cap, double floor_share,
                   double *found_w, struct error *error)
{
    struct keeper_request request = {KEEPER_ACQUIRE, cap->device.package,
                                     .floor_share = floor_share};
    snprintf(request.backend, sizeof request.backend, "%s", cap->backend->name);
    return ask(keeper, &request, found_w, error);
}

int keeper_set(struct keeper *keeper, int package, double watts, double *held_w,
               struct error *error)
{
    return ask(keeper, &(struct keeper_request){KEEPER_SET, package, .watts = watts}, held_w,
               error);
}

int keeper_release(struct keeper *keeper, int package, struct error *error)
{
    return ask(keeper, &(struct keeper_request){.verb = KEEPER_RELEASE, .package = package}, NULL,
               error);
}
