#include "keeper/session.h"

#include "base/clock.h"
#include "keeper/journal.h"

#include <string.h>

static const double persistence_s = 10, pause_s = 0.1;

static int recover(const struct session *session, struct error *error)
{
    int packages[MAX_SOCKETS], result = 0;
    for (int i = journal_list(session->sysroot, packages); i-- > 0;) {
        double found_w;
        struct error failure;
        if (lease_recover(session->sysroot, packages[i], &found_w, &failure) == RESTORE_FAILED)
            result =
                error_set(error, "cannot put back a cap that a dead job left: %s", failure.text);
    }
    return result;
}

static int acquire(struct session *session, const struct keeper_request *request, double *watts,
                   struct error *error)
{
    if (!memchr(request->backend, '\0', sizeof request->backend) || request->package < 0 ||
        !(request->floor_share > 0 && request->floor_share <= 1))
        return error_set(error, "the keeper got a garbled request");
    for (int i = 0; i < MAX_SOCKETS; i++) {
        if (session->sockets[i].lease)
            continue;
        struct lease *lease = lease_acquire(session->sysroot, request->backend, request->package,
                                            request->floor_share, error);
        if (!lease)
            return -1;
        session->sockets[i].package = request->package;
        session->sockets[i].lease = lease;
        *watts = lease_found_watts(lease);
        return 0;
    }
    return error_set(error, "the keeper holds %d sockets already", MAX_SOCKETS);
}

static int release(struct lease **lease, struct error *error)
{
    if (lease_restore(*lease, error) == RESTORE_FAILED)
        return -1;
    lease_destroy(*lease);
    *lease = NULL;
    return 0;
}

static int serve(struct session *session, const struct keeper_request *request, double *watts,
                 struct error *error)
{
    if (request->verb == KEEPER_RECOVER)
        return recover(session, error);
    if (request->verb == KEEPER_ACQUIRE)
        return acquire(session, request, watts, error);

    for (int i = 0; i < MAX_SOCKETS; i++) {
        struct lease **lease = &session->sockets[i].lease;
        if (!*lease || session->sockets[i].package != request->package)
            continue;
        if (request->verb == KEEPER_RELEASE)
            return release(lease, error);
        if (request->verb != KEEPER_SET)
            return error_set(error, "the keeper got a garbled request");
        int result = lease_set(*lease, request->watts, error);
        *watts = lease_held_watts(*lease);
        return result;
    }
    return error_set(error, "the keeper has no lease on socket %d", request->package);
}

struct keeper_reply session_answer(struct session *session, const struct keeper_request *request)
{
    struct keeper_reply reply = {0};
    if (serve(session, request, &reply.watts, &reply.failure) == 0)
        reply.failure = (struct error){0};
    return reply;
}

void session_end(struct session *session)
{
    const double deadline = clock_now() + persistence_s;
    for (bool again = true; again && clock_now() < deadline;) {
        again = false;
        for (int i = 0; i < MAX_SOCKETS; i++) {
            struct error error;
            if (session->sockets[i].lease && release(&session->sockets[i].lease, &error) < 0)
                again |= device_failure_may_pass();
        }
        if (again)
            clock_sleep(pause_s);
    }
    for (int i = 0; i < MAX_SOCKETS; i++)
        lease_destroy(session->sockets[i].lease);
}
