#include "keeper/session.h"

#include "base/clock.h"
#include "keeper/journal.h"

#include <errno.h>
#include <math.h>
#include <string.h>

static constexpr double persistence_s = 10;
static constexpr double pause_s = 0.1;
static constexpr double lock_period_s = 0.005;

static bool is_well_formed(const struct keeper_request *request)
{
    if (request->verb >= KEEPER_VERB_COUNT || request->patience_ms > KEEPER_MOST_PATIENCE_MS ||
        request->package < 0 || request->package > UINT16_MAX) /* HSMP would drop the high bits. */
        return false;
    if (request->verb == KEEPER_ACQUIRE)
        return memchr(request->backend, '\0', sizeof request->backend) &&
               request->floor_share > 0 && request->floor_share <= 1;
    return request->verb != KEEPER_SET || !isnan(request->watts);
}

static bool wait_for_lock(double deadline)
{
    if (clock_now() >= deadline)
        return false;
    clock_sleep(lock_period_s);
    return true;
}

static int recover(const struct session *session, double patience_s, struct error *error)
{
    const double deadline = clock_now() + patience_s;
    int packages[MAX_SOCKETS], result = 0;
    for (int i = journal_list(session->sysroot, packages); i-- > 0;) {
        double found_w;
        struct error failure;
        enum restoration outcome;
        do
            outcome = lease_recover(session->sysroot, packages[i], &found_w, &failure);
        while (outcome == RESTORE_IN_USE && wait_for_lock(deadline));
        if (outcome == RESTORE_FAILED)
            result =
                error_set(error, "cannot put back a cap that a dead job left: %s", failure.text);
        if (outcome == RESTORE_DONE && session->warden)
            warden_note_recovery(session->warden, packages[i], found_w);
    }
    return result;
}

static int acquire(struct session *session, struct keeper_request *request, double *watts,
                   struct error *error)
{
    int vacant = 0;
    while (vacant < MAX_SOCKETS && session->sockets[vacant].lease)
        vacant++;
    if (vacant == MAX_SOCKETS)
        return error_set(error, "the keeper holds %d sockets already", MAX_SOCKETS);
    if (session->warden && warden_admit(session->warden, request, error) < 0)
        return -1;
    const double deadline = clock_now() + request->patience_ms / 1e3;
    struct lease *lease;
    do
        lease = lease_acquire(session->sysroot, request->backend, request->package,
                              request->floor_share, error);
    while (!lease && errno == EWOULDBLOCK && wait_for_lock(deadline));
    if (!lease)
        return -1;
    session->sockets[vacant].package = request->package;
    session->sockets[vacant].lease = lease;
    *watts = lease_found_watts(lease);
    if (session->warden)
        warden_note_lease(session->warden, request->package, *watts);
    return 0;
}

static int set(struct session *session, int held, double asked_w, double *watts,
               struct error *error)
{
    const int package = session->sockets[held].package;
    if (session->warden)
        warden_pace(session->warden, package);
    if (lease_set(session->sockets[held].lease, asked_w, error) < 0)
        return -1;
    *watts = lease_held_watts(session->sockets[held].lease);
    if (session->warden)
        warden_note_cap(session->warden, package, asked_w, *watts);
    return 0;
}

static int release(struct session *session, int held, struct error *error)
{
    enum restoration outcome = lease_restore(session->sockets[held].lease, error);
    if (outcome == RESTORE_FAILED)
        return -1;
    if (session->warden)
        warden_note_release(session->warden, session->sockets[held].package, outcome);
    lease_destroy(session->sockets[held].lease);
    session->sockets[held].lease = nullptr;
    return 0;
}

static int serve(struct session *session, struct keeper_request *request, double *watts,
                 struct error *error)
{
    if (request->verb == KEEPER_RENEW)
        return 0;
    if (request->verb == KEEPER_RECOVER)
        return recover(session, request->patience_ms / 1e3, error);
    if (request->verb == KEEPER_ACQUIRE)
        return acquire(session, request, watts, error);

    for (int i = 0; i < MAX_SOCKETS; i++) {
        if (!session->sockets[i].lease || session->sockets[i].package != request->package)
            continue;
        if (request->verb == KEEPER_RELEASE)
            return release(session, i, error);
        if (request->verb == KEEPER_SET)
            return set(session, i, request->watts, watts, error);
        return session->warden ? warden_measure(session->warden, request->package, watts, error)
                               : error_set(error, "only the root keeper measures power");
    }
    return error_set(error, "the keeper has no lease on socket %d", request->package);
}

struct keeper_reply session_answer(struct session *session, struct keeper_request request)
{
    struct keeper_reply reply = {};
    struct error failure;
    errno = 0;
    reply.last = request.protocol != KEEPER_PROTOCOL || !is_well_formed(&request);
    if (reply.last)
        error_set(&failure, "the keeper got a request that is garbled or from another release");
    else if (serve(session, &request, &reply.watts, &failure) == 0)
        return reply;
    reply.cause = errno;
    /* The text alone: what lies behind it is root's memory. */
    memcpy(reply.failure.text, failure.text, strlen(failure.text));
    if (session->warden && !reply.last)
        warden_note_refusal(session->warden, failure.text);
    return reply;
}

int session_end(struct session *session)
{
    const double deadline = clock_now() + persistence_s;
    struct error error;
    for (bool again = true; again && clock_now() < deadline;) {
        again = false;
        for (int i = 0; i < MAX_SOCKETS; i++)
            if (session->sockets[i].lease && release(session, i, &error) < 0)
                again |= device_failure_may_pass();
        if (again)
            clock_sleep(pause_s);
    }
    int result = 0;
    for (int i = 0; i < MAX_SOCKETS; i++) {
        result = session->sockets[i].lease ? -1 : result;
        lease_destroy(session->sockets[i].lease);
        session->sockets[i].lease = nullptr;
    }
    if (result < 0 && session->warden)
        warden_note_refusal(session->warden, error.text);
    return result;
}
