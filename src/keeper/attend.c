#include "keeper/attend.h"

#include "base/clock.h"
#include "base/companion.h"
#include "base/settings.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Kernels before 5.3 have no pidfd; there we ask this often whether the client lives. */
static constexpr double roll_call_s = 0.25;

/* The root keeper rests between a client's requests, so that none can fill a CPU or the log. */
static constexpr double request_gap_s = 0.001;
static constexpr double failure_gap_s = 0.1;

enum { CONNECTION, CLIENT_EXIT, SIGNALS, WATCHED_COUNT };

void attend_block_signals()
{
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_BLOCK, &signals, nullptr);
}

int attend_watch_signals(int other)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGHUP);
    if (other)
        sigaddset(&signals, other);
    return signalfd(-1, &signals, SFD_CLOEXEC);
}

void attend_bid_farewell(int connection, const char *cause)
{
    struct keeper_reply reply = {.cause = EPIPE, .last = true};
    snprintf(reply.failure.text, sizeof reply.failure.text, "%s", cause);
    companion_send(connection, &reply, sizeof reply);
}

/* Returns whether the session goes on. If we end it, `cause` says why. */
static bool answer(struct session *session, int connection, struct error *cause)
{
    struct keeper_request request;
    if (companion_receive(connection, &request, sizeof request, 0) < 0) {
        if (errno != EBADMSG)
            return false;
        request = (struct keeper_request){}; /* of no protocol */
    }
    const struct keeper_reply reply = session_answer(session, request);
    if (reply.last) {
        *cause = reply.failure;
        return false;
    }
    if (request.verb != KEEPER_RENEW && companion_send(connection, &reply, sizeof reply) < 0)
        return false;
    if (session->warden)
        clock_sleep(reply.failure.text[0] ? failure_gap_s : request_gap_s);
    return true;
}

/* The connection alone would not do: a child that the client forked keeps it open. */
static bool has_gone(const struct pollfd watched[], pid_t client)
{
    return watched[CLIENT_EXIT].revents || (kill(client, 0) < 0 && errno == ESRCH);
}

static void converse(struct session *session, struct pollfd watched[], pid_t client,
                     struct error *cause)
{
    static struct settings settings;
    struct error fault; /* It leaves the default in force, and the warden refuses leases for it. */
    settings_load_site(&settings, session->sysroot, &fault);
    const double lease_s = settings.site.lease_s;
    double lapses = clock_now() + lease_s;
    double round = session->warden ? clock_now() + WARDEN_ROUND_S : INFINITY;
    for (;;) {
        const double roll_call = watched[CLIENT_EXIT].fd < 0 ? clock_now() + roll_call_s : INFINITY;
        if (clock_poll_until(watched, WATCHED_COUNT, fmin(fmin(lapses, round), roll_call)) < 0 ||
            has_gone(watched, client))
            return;
        if (watched[SIGNALS].revents) {
            error_set(cause, "the keeper was told to stop");
            return;
        }
        if (watched[CONNECTION].revents) {
            if (!answer(session, watched[CONNECTION].fd, cause))
                return;
            lapses = clock_now() + lease_s;
        } else if (clock_now() >= lapses) {
            error_set(cause, "the lease lapsed, as the job stood still for %g s", lease_s);
            return;
        }
        if (clock_now() >= round) {
            if (warden_review(session->warden, &fault) < 0) {
                *cause = fault;
                return;
            }
            round = clock_now() + WARDEN_ROUND_S;
        }
    }
}

int attend(struct session *session, int connection, pid_t client)
{
    /* Slurm sends SIGTSTP to a job that it suspends, and soon after freezes it, with its keeper. */
    struct pollfd watched[WATCHED_COUNT] = {
        [CONNECTION] = {.fd = connection, .events = POLLIN},
        [CLIENT_EXIT] = {.fd = (int)syscall(SYS_pidfd_open, client, 0), .events = POLLIN},
        [SIGNALS] = {.fd = attend_watch_signals(SIGTSTP), .events = POLLIN},
    };
    struct error cause = {""};
    converse(session, watched, client, &cause);
    if (cause.text[0] && session->warden)
        warden_note_revocation(session->warden, cause.text);
    int result = session_end(session);
    /* Without a farewell, the client tries the restoring again. */
    if (cause.text[0] && result == 0)
        attend_bid_farewell(connection, cause.text);
    for (int i = 0; i < WATCHED_COUNT; i++)
        close(watched[i].fd);
    return result;
}
