#include "keeper/service.h"

#include "base/clock.h"
#include "keeper/attend.h"
#include "keeper/listener.h"
#include "keeper/state.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* A job has one session a node. A place stays taken for a while, which also bounds the forks. */
enum { MAX_SESSIONS = 1024, MAX_USER_SESSIONS = 32 };
static constexpr double least_stay_s = 1;

static constexpr double metrics_period_s = 2;
static constexpr double first_retry_s = 1;
static constexpr double last_retry_s = 600;

struct place {
    pid_t worker; /* 0 once it has ended */
    uid_t user;
    double taken_until;
};

struct service {
    struct ledger *ledger;
    struct error fault; /* If set, every client is turned away with it. */
    int listener, signals;
    struct place places[MAX_SESSIONS];
    int worker_count;
    pid_t sweeper; /* which restores from journals that no worker holds */
    double sweep_due, retry_s, metrics_due;
};

/* If we are killed, the child gives its caps back. */
static pid_t fork_child(const struct service *service)
{
    const pid_t parent = getpid(), child = fork();
    if (child == 0) {
        close(service->listener);
        close(service->signals);
        if (prctl(PR_SET_PDEATHSIG, SIGTERM) < 0 || getppid() != parent)
            _exit(0);
    }
    return child;
}

static struct session start_session(const struct service *service, pid_t client, uid_t user)
{
    struct session session = {.sysroot = service->ledger->sysroot,
                              .warden = warden_create(service->ledger, client, user)};
    if (!session.warden)
        _exit(EXIT_FAILURE);
    return session;
}

[[noreturn]] static void exit_session(struct session *session, bool failed)
{
    warden_destroy(session->warden);
    _exit(failed ? EXIT_FAILURE : 0);
}

static void sweep(struct service *service)
{
    service->sweep_due = INFINITY;
    const pid_t child = fork_child(service);
    if (child == 0) {
        struct session session = start_session(service, getpid(), geteuid());
        const struct keeper_request request = {KEEPER_PROTOCOL, .verb = KEEPER_RECOVER};
        exit_session(&session, session_answer(&session, request).failure.text[0]);
    }
    if (child < 0)
        service->sweep_due = clock_now() + first_retry_s;
    else
        service->sweeper = child;
}

static struct place *find_place(struct service *service, uid_t user)
{
    const double now = clock_now();
    struct place *vacant = nullptr;
    int taken = 0;
    for (struct place *place = service->places; place < service->places + MAX_SESSIONS; place++) {
        if (place->worker || now < place->taken_until)
            taken += place->user == user;
        else
            vacant = place;
    }
    return taken < MAX_USER_SESSIONS ? vacant : nullptr;
}

static int start_worker(struct service *service, int connection, struct error *error)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) < 0 || peer.pid <= 0)
        return error_set(error, "the root keeper cannot tell who is calling");
    struct place *place = find_place(service, peer.uid);
    if (!place)
        return error_set(error, "the root keeper takes %d sessions a user and %d in all",
                         MAX_USER_SESSIONS, MAX_SESSIONS);
    const pid_t worker = fork_child(service);
    if (worker < 0)
        return error_errno(error, "the root keeper cannot start a session");
    if (worker == 0) {
        struct session session = start_session(service, peer.pid, peer.uid);
        exit_session(&session, attend(&session, connection, peer.pid) < 0);
    }
    *place = (struct place){worker, peer.uid, clock_now() + least_stay_s};
    service->worker_count++;
    service->metrics_due = fmin(service->metrics_due, clock_now() + metrics_period_s);
    return 0;
}

static void welcome(struct service *service)
{
    int connection = accept4(service->listener, nullptr, nullptr, SOCK_CLOEXEC);
    if (connection < 0)
        return;
    struct error refusal = service->fault;
    if (refusal.text[0] || start_worker(service, connection, &refusal) < 0) {
        attend_bid_farewell(connection, refusal.text);
        service->ledger->refusals++;
    }
    close(connection);
}

static void note_end(struct service *service, pid_t child, bool clean)
{
    if (child == service->sweeper) {
        service->sweeper = 0;
        service->retry_s =
            clean ? 0 : fmin(fmax(2 * service->retry_s, first_retry_s), last_retry_s);
    }
    for (struct place *place = service->places; place < service->places + MAX_SESSIONS; place++) {
        if (place->worker == child) {
            place->worker = 0;
            service->worker_count--;
            service->retry_s = clean ? service->retry_s : 0;
        }
    }
    ledger_settle(service->ledger, child);
    if (!clean)
        service->sweep_due = fmin(service->sweep_due, clock_now() + service->retry_s);
    service->metrics_due = 0;
}

static void reap(struct service *service, int options)
{
    int status;
    for (pid_t child; (child = waitpid(-1, &status, options)) > 0;)
        note_end(service, child, status == 0);
}

/* An idle node is left in peace. */
static void publish(struct service *service)
{
    struct error ignored; /* The file's age shows that it is stale. */
    ledger_publish(service->ledger, &ignored);
    service->metrics_due = service->worker_count ? clock_now() + metrics_period_s : INFINITY;
}

static void serve(struct service *service)
{
    for (;;) {
        struct pollfd news[] = {{.fd = service->signals, .events = POLLIN},
                                {.fd = service->listener, .events = POLLIN}};
        const double sweep_due = service->sweeper ? INFINITY : service->sweep_due;
        clock_poll_until(news, COUNT_OF(news), fmin(sweep_due, service->metrics_due));
        struct signalfd_siginfo signal;
        if (news[0].revents && read(service->signals, &signal, sizeof signal) > 0) {
            if (signal.ssi_signo != SIGCHLD)
                return;
            reap(service, WNOHANG);
        }
        if (news[1].revents)
            welcome(service);
        if (clock_now() >= sweep_due)
            sweep(service);
        if (clock_now() >= service->metrics_due)
            publish(service);
    }
}

int service_run(const char *sysroot, struct error *error)
{
    static struct service service;
    service.ledger = ledger_create(sysroot);
    service.signals = attend_watch_signals(SIGCHLD);
    if (!service.ledger || service.signals < 0)
        return error_errno(error, "cannot start the root keeper");
    if (state_make_directory(sysroot, error) < 0 ||
        (service.listener = listener_open(sysroot, error)) < 0)
        return -1;
    /* Were we to exit, clients would wait while systemd started us again and again. */
    if (state_check_private(sysroot, &service.fault) < 0 ||
        topology_load(&service.ledger->topology, sysroot, environ, &service.fault) < 0) {
        say("%s", service.fault.text);
        service.sweep_due = service.metrics_due = INFINITY;
    }
    serve(&service);

    listener_close(service.listener, sysroot);
    for (int i = 0; i < MAX_SESSIONS; i++)
        if (service.places[i].worker)
            kill(service.places[i].worker, SIGTERM);
    reap(&service, 0);
    if (!service.fault.text[0])
        publish(&service);
    return 0;
}
