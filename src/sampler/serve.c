#include "sampler/serve.h"

#include "base/clock.h"
#include "base/companion.h"
#include "sampler/pace.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

enum { GRACE_S = 3 };

static pthread_mutex_t exit_deferred = PTHREAD_MUTEX_INITIALIZER;
static int stop_signals;

void serve_defer_exit()
{
    pthread_mutex_lock(&exit_deferred);
}

void serve_allow_exit()
{
    pthread_mutex_unlock(&exit_deferred);
}

void serve_send_failure(const struct error *failure)
{
    struct sampler_ready ready = {};
    snprintf(ready.failure.text, sizeof ready.failure.text, "%s", failure->text);
    companion_send(COMPANION_CONNECTION, &ready, sizeof ready);
}

/* Has a thread of its own, because a back end may be asleep or stuck inside a library. */
static void *watch_for_the_end(void *)
{
    struct pollfd ends[] = {{.fd = COMPANION_CONNECTION, .events = POLLRDHUP},
                            {.fd = stop_signals, .events = POLLIN}};
    clock_poll_until(ends, COUNT_OF(ends), INFINITY);
    shutdown(COMPANION_CONNECTION, SHUT_RDWR);
    pthread_mutex_timedlock(&exit_deferred, &(struct timespec){(time_t)clock_wall() + GRACE_S, 0});
    _exit(EXIT_SUCCESS);
}

static int start_watching(struct error *error)
{
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGTERM);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &stops, nullptr);
    /* A scheduler sends the last two to every process of a job, to warn the application. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGUSR1, SIG_IGN);
    signal(SIGUSR2, SIG_IGN);

    pthread_t watcher;
    stop_signals = signalfd(-1, &stops, SFD_CLOEXEC);
    if (stop_signals < 0 || (errno = pthread_create(&watcher, nullptr, watch_for_the_end, nullptr)))
        return error_errno(error, "cannot watch for the end of the job");
    pthread_detach(watcher);
    return 0;
}

static int receive_start(struct sampler_start *start, struct error *error)
{
    if (companion_receive(COMPANION_CONNECTION, start, sizeof *start, INFINITY) < 0 ||
        start->protocol != SAMPLER_PROTOCOL)
        return error_set(error, "the sampler and the library are of different versions");
    int sockets = start->topology.socket_count;
    bool sound = start->interval_s > 0 && sockets >= 1 && sockets <= MAX_SOCKETS &&
                 start->rank_count >= 1 && start->rank_count <= MAX_NODE_RANKS;
    for (int rank = 0; sound && rank < start->rank_count; rank++)
        sound = start->ranks[rank].sockets >> sockets == 0;
    return sound ? 0 : error_set(error, "the job's interval, sockets or ranks are out of range");
}

static int answer(const struct backend *backend, struct pace *pace, uint32_t sequence,
                  struct error *error)
{
    struct sampler_reading reading;
    sampler_reading_clear(&reading);
    reading.sequence = sequence;
    bool due = pace_is_due(pace);
    double began = backend->cost_clock();
    if (due && backend->read(&reading, error) < 0)
        return -1;
    double cost_s = backend->cost_clock() - began;

    /* Not timed: the client that this wakes may take our CPU. */
    companion_send(COMPANION_CONNECTION, &reading, sizeof reading);
    if (!due)
        return 0;

    began = backend->cost_clock();
    if (backend->advance(error) < 0)
        return -1;
    double share = pace_note(pace, cost_s + backend->cost_clock() - began);
    int thinned = share < 1 ? backend->thin(share, error) : 0;
    if (thinned > 0)
        pace->stride = 1;
    return thinned < 0 ? -1 : 0;
}

static int answer_reads(const struct backend *backend, double interval_s, struct error *error)
{
    struct sampler_ready ready = {};
    snprintf(ready.source, sizeof ready.source, "%s", backend->name);
    companion_send(COMPANION_CONNECTION, &ready, sizeof ready);

    struct pace pace = pace_for_interval(interval_s);
    struct sampler_read request;
    while (companion_receive(COMPANION_CONNECTION, &request, sizeof request, INFINITY) == 0)
        if (answer(backend, &pace, request.sequence, error) < 0)
            return -1;
    return 0;
}

int serve(const struct backend *backend, int argc, char *argv[])
{
    if (argc != 2 || fcntl(COMPANION_CONNECTION, F_SETFD, FD_CLOEXEC) < 0) {
        say("the %s sampler loads; it is for libpcap_mpi.so to start", backend->name);
        return 2;
    }
    static struct sampler_start start;
    struct error error;
    bool failed = start_watching(&error) < 0 || receive_start(&start, &error) < 0 ||
                  backend->open(&start, argv[1], &error) < 0 ||
                  answer_reads(backend, start.interval_s, &error) < 0;
    /* The counters are free before the client hears of it, and tries the next source. */
    backend->close();
    if (failed)
        serve_send_failure(&error);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
