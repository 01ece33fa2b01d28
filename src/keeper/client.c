#include "keeper/client.h"

#include "base/clock.h"
#include "base/companion.h"
#include "keeper/address.h"
#include "keeper/protocol.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* More than all the retries of a request take on firmware that keeps timing out. */
static constexpr double patience_s = 6;

static constexpr double renewal_period_s = 0.5;

/* A job step may start while the keeper of a killed one is still restoring. */
enum { SUCCESSION_MS = 100 };

struct keeper {
    const char *sysroot;
    char *const *environment;
    bool own; /* whether it runs as this user */
    int connection;
    double spoke_at;
    bool out_of_step; /* A late reply would be taken for the next request's. */
    struct error farewell;
};

bool keeper_is_offered(const char *sysroot)
{
    return access(service_address(sysroot).sun_path, F_OK) == 0;
}

static int call_service(const char *sysroot, struct error *error)
{
    const struct sockaddr_un address = service_address(sysroot);
    const struct timeval patience = {.tv_sec = (time_t)patience_s}; /* for a full backlog */
    int connection = file_above_stdio(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0));
    if (connection >= 0 &&
        setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) == 0 &&
        connect(connection, (const struct sockaddr *)&address, sizeof address) == 0)
        return connection;
    error_errno(error, "cannot reach the root keeper at %s", address.sun_path);
    if (connection >= 0)
        close(connection);
    return -1;
}

static int start(struct keeper *keeper, struct error *error)
{
    char pid[16];
    snprintf(pid, sizeof pid, "%d", getpid());
    const char *const argv[] = {"pcap-mpi-keeper", keeper->sysroot, pid, nullptr};
    keeper->out_of_step = false;
    return keeper->connection = keeper->own ? companion_start(argv, keeper->environment, error)
                                            : call_service(keeper->sysroot, error);
}

static struct keeper *create(struct keeper initial, struct error *error)
{
    struct keeper *keeper = malloc(sizeof *keeper);
    if (!keeper) {
        error_errno(error, "cannot start the keeper");
        return nullptr;
    }
    *keeper = initial;
    if (start(keeper, error) >= 0)
        return keeper;
    free(keeper);
    return nullptr;
}

struct keeper *keeper_create(const char *sysroot, char *const environment[], struct error *error)
{
    return create((struct keeper){sysroot, environment, .own = !keeper_is_offered(sysroot)}, error);
}

struct keeper *keeper_create_own(const char *sysroot, char *const environment[],
                                 struct error *error)
{
    return create((struct keeper){sysroot, environment, .own = true}, error);
}

/* If it fails, so will receiving, but only after any last reply has been read. */
static void tell(struct keeper *keeper, struct keeper_request request)
{
    request.protocol = KEEPER_PROTOCOL;
    keeper->spoke_at = clock_now();
    companion_send(keeper->connection, &request, sizeof request);
}

static int receive(struct keeper *keeper, struct keeper_reply *reply, double deadline)
{
    /* A peer that left our request unread shows as an error first, and only then by its message. */
    if (companion_receive(keeper->connection, reply, sizeof *reply, deadline) < 0 &&
        (errno != EPIPE || companion_receive(keeper->connection, reply, sizeof *reply, 0) < 0))
        return -1;
    reply->failure.text[sizeof reply->failure.text - 1] = '\0';
    if (reply->last)
        keeper->farewell = reply->failure;
    return 0;
}

static int ask(struct keeper *keeper, struct keeper_request request, double *watts,
               struct error *error)
{
    struct keeper_reply reply;
    errno = EPIPE;
    if (keeper->farewell.text[0])
        return error_set(error, "%s", keeper->farewell.text);
    if (keeper->out_of_step)
        return error_set(error, "the keeper does not answer");
    tell(keeper, request);
    if (receive(keeper, &reply, clock_now() + patience_s) < 0) {
        keeper->out_of_step = errno == ETIMEDOUT;
        return error_set(error, keeper->out_of_step ? "the keeper does not answer"
                                : errno == EBADMSG  ? "the keeper is from another release"
                                                    : "the keeper died");
    }
    if (reply.failure.text[0]) {
        errno = reply.cause;
        return error_set(error, "%s", reply.failure.text);
    }
    if (watts)
        *watts = reply.watts;
    return 0;
}

static bool has_hung_up(const struct keeper *keeper)
{
    return poll(&(struct pollfd){.fd = keeper->connection}, 1, 0) > 0;
}

const char *keeper_farewell(struct keeper *keeper)
{
    struct keeper_reply reply;
    if (!keeper->farewell.text[0])
        receive(keeper, &reply, 0);
    return keeper->farewell.text[0] ? keeper->farewell.text : nullptr;
}

/* A dying process may close its connection before its locks, so its successor waits for them. */
static void replace_dead(struct keeper *keeper)
{
    struct error ignored; /* The journal stays, for the next job or 'pcap-mpi restore'. */
    if (start(keeper, &ignored) < 0)
        return;
    ask(keeper,
        (struct keeper_request){.verb = KEEPER_RECOVER, .patience_ms = KEEPER_MOST_PATIENCE_MS},
        nullptr, &ignored);
    close(keeper->connection);
}

void keeper_destroy(struct keeper *keeper)
{
    if (!keeper)
        return;
    bool died = has_hung_up(keeper) && !keeper_farewell(keeper);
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

void keeper_renew(struct keeper *keeper)
{
    if (clock_now() >= keeper->spoke_at + renewal_period_s)
        tell(keeper, (struct keeper_request){.verb = KEEPER_RENEW});
}

int keeper_recover(struct keeper *keeper, struct error *error)
{
    return ask(keeper, (struct keeper_request){.verb = KEEPER_RECOVER}, nullptr, error);
}

int keeper_acquire(struct keeper *keeper, const struct cap *cap, double floor_share,
                   double *found_w, struct error *error)
{
    /* When the first process of a PID namespace ends, the kernel kills all the others. */
    if (keeper->own && getpid() == 1) {
        errno = EPERM;
        return error_set(error, "process 1 of a container would take its keeper down with it, and "
                                "leave the cap; use the root keeper");
    }
    struct keeper_request request = {.verb = KEEPER_ACQUIRE,
                                     .package = cap->device.package,
                                     .patience_ms = SUCCESSION_MS,
                                     .floor_share = floor_share};
    snprintf(request.backend, sizeof request.backend, "%s", cap->backend->name);
    return ask(keeper, request, found_w, error);
}

int keeper_set(struct keeper *keeper, int package, double watts, double *held_w,
               struct error *error)
{
    return ask(keeper,
               (struct keeper_request){.verb = KEEPER_SET, .package = package, .watts = watts},
               held_w, error);
}

int keeper_measure(struct keeper *keeper, int package, double *watts, struct error *error)
{
    return ask(keeper, (struct keeper_request){.verb = KEEPER_MEASURE, .package = package}, watts,
               error);
}

int keeper_release(struct keeper *keeper, int package, struct error *error)
{
    return ask(keeper, (struct keeper_request){.verb = KEEPER_RELEASE, .package = package}, nullptr,
               error);
}
