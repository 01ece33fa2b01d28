#include "sampler/client.h"

#include "base/clock.h"
#include "base/companion.h"
#include "base/installation.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

/* A sampler has hung if it is silent for this many intervals, within these bounds. */
static constexpr double patience_intervals = 30;
static constexpr double least_patience_s = 6;
static constexpr double most_patience_s = 30;

/* In the order in which they are tried. The service has no program. */
static const struct source {
    const char *name;
    enum counter_source kind;
    const char *program;
} sources[] = {
    {"sampler service", COUNTERS_AUTO, nullptr},
    {"likwid", COUNTERS_LIKWID, "pcap-mpi-sampler-likwid"},
    {"perf_event", COUNTERS_PERF_EVENT, "pcap-mpi-sampler-perf"},
};

struct sampler {
    const struct sampler_start *start;
    char *const *environment;
    struct path sysroot;
    enum sampler_state state;
    const struct source *source;
    int connection;
    uint32_t sequence;
    bool answer_due; /* to the read of that sequence */
    double asked_at;
    struct sampler_ready ready;
    char failures[COUNT_OF(sources) * (sizeof(struct error) + 32)];
};

static void note_failure(struct sampler *sampler, const char *reason)
{
    size_t length = strlen(sampler->failures);
    snprintf(sampler->failures + length, sizeof sampler->failures - length, "%s%s: %.*s",
             length ? "; " : "", sampler->source->name, (int)sizeof(struct error) - 1, reason);
    for (char *letter = sampler->failures; *letter; letter++)
        if ((unsigned char)*letter < ' ')
            *letter = ' ';
}

/* Goes through /proc, because sun_path is too short for many a sysroot. */
static int connect_service(const char *path, struct error *error)
{
    int file = file_open(path, O_PATH);
    const int type = SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK;
    int connection = file < 0 ? -1 : file_above_stdio(socket(AF_UNIX, type, 0));
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d", file);
    if (connection < 0 || connect(connection, (struct sockaddr *)&address, sizeof address) < 0) {
        error_errno(error, "cannot connect to %s", path);
        if (connection >= 0)
            close(connection);
        connection = -1;
    }
    if (file >= 0)
        close(file);
    return connection;
}

static int start_program(const struct sampler *sampler, struct error *error)
{
    const char *argv[] = {sampler->source->program, sampler->sysroot.text, nullptr};
    int connection = companion_start(argv, sampler->environment, error);
    if (connection < 0 && errno == ENOENT && sampler->source->kind == COUNTERS_LIKWID)
        return error_set(error, "pcap-mpi was built without LIKWID");
    return connection;
}

/* A send that fails shows later, as a connection that has closed or stays silent. */
static void ask(struct sampler *sampler, const void *message, size_t size)
{
    companion_send(sampler->connection, message, size);
    sampler->asked_at = clock_now();
}

static bool try_source(struct sampler *sampler, const struct source *source)
{
    struct error error;
    sampler->source = source;
    sampler->connection =
        source->program
            ? start_program(sampler, &error)
            : connect_service(path_format("%s" SAMPLER_SERVICE, sampler->sysroot.text).text,
                              &error);
    if (sampler->connection < 0) {
        note_failure(sampler, error.text);
        return false;
    }
    sampler->state = SAMPLER_STARTING;
    sampler->answer_due = false;
    ask(sampler, sampler->start, sizeof *sampler->start);
    return true;
}

static void try_programs_after(struct sampler *sampler, const struct source *last)
{
    enum counter_source wanted = sampler->start->source;
    for (const struct source *next = last + 1; next < sources + COUNT_OF(sources); next++)
        if ((wanted == COUNTERS_AUTO || wanted == next->kind) && try_source(sampler, next))
            return;
}

/* The service stays connected: that is how it knows that the job still runs. */
static void give_up_source(struct sampler *sampler, const char *reason)
{
    note_failure(sampler, reason);
    sampler->state = SAMPLER_FAILED;
    if (sampler->source->program) {
        close(sampler->connection);
        sampler->connection = -1;
        try_programs_after(sampler, sampler->source);
    }
}

static double patience_s(const struct sampler *sampler)
{
    return fmin(fmax(patience_intervals * sampler->start->interval_s, least_patience_s),
                most_patience_s);
}

static void give_up_for_errno(struct sampler *sampler, int cause)
{
    struct error reason;
    if (cause == ETIMEDOUT)
        error_set(&reason, "no answer in %.0f s", patience_s(sampler));
    else if (cause == EBADMSG)
        error_set(&reason, "a garbled answer; is the sampler of another version of pcap-mpi?");
    else if (sampler->state == SAMPLER_STARTING && sampler->source->program)
        error_set(&reason, "the sampler ended as it started; run %s to see if it can load",
                  installation_companion(sampler->source->program).text);
    else
        error_set(&reason, "the sampler has crashed or was killed");
    give_up_source(sampler, reason.text);
}

union answer {
    struct sampler_ready ready;
    struct sampler_reading reading;
};

/* False if there is no answer yet, or if the source has been given up. */
static bool receive(struct sampler *sampler, union answer *answer, size_t size, double deadline)
{
    double limit = sampler->asked_at + patience_s(sampler);
    memset(answer, 0, sizeof *answer);
    bool whole = companion_receive(sampler->connection, answer, size, fmin(deadline, limit)) == 0;
    int cause = whole ? 0 : errno;

    /* A sampler that cannot go on says why, also in place of a reading. */
    bool may_be_failure = size == sizeof answer->ready ? whole : cause == EBADMSG;
    if (may_be_failure && !answer->ready.source[0]) {
        const char *reason = answer->ready.failure.text;
        give_up_source(sampler, *reason ? reason : "no counters");
        return false;
    }
    if (cause && (cause != ETIMEDOUT || clock_now() >= limit))
        give_up_for_errno(sampler, cause);
    return whole;
}

struct sampler *sampler_create(const struct sampler_start *start, const char *sysroot,
                               char *const environment[])
{
    struct sampler *sampler = malloc(sizeof *sampler);
    if (!sampler)
        return nullptr;
    *sampler = (struct sampler){
        .start = start,
        .environment = environment,
        .sysroot = path_format("%s", sysroot),
        .state = SAMPLER_FAILED,
        .connection = -1,
    };
    struct stat service;
    bool served = stat(path_format("%s" SAMPLER_SERVICE, sysroot).text, &service) == 0 &&
                  S_ISSOCK(service.st_mode);
    /* A dead service leaves its socket behind. Real counters don't fit a simulated node, though. */
    if (!served || (!try_source(sampler, sources) && !start->topology.simulated))
        try_programs_after(sampler, sources);
    return sampler;
}

void sampler_destroy(struct sampler *sampler)
{
    if (sampler && sampler->connection >= 0) {
        shutdown(sampler->connection, SHUT_RDWR); /* a forked child may hold a copy */
        close(sampler->connection);
    }
    free(sampler);
}

enum sampler_state sampler_await(struct sampler *sampler, double deadline)
{
    while (sampler->state == SAMPLER_STARTING) {
        union answer answer;
        if (receive(sampler, &answer, sizeof answer.ready, deadline)) {
            sampler->ready = answer.ready;
            sampler->ready.source[sizeof answer.ready.source - 1] = '\0';
            sampler->state = SAMPLER_READY;
        } else if (clock_now() >= deadline) {
            break;
        }
    }
    return sampler->state;
}

static bool is_sound(const struct sampler *sampler, const struct sampler_reading *reading)
{
    for (int socket = 0; socket < sampler->start->topology.socket_count; socket++)
        for (int counter = 0; counter < COUNTER_COUNT; counter++)
            if (reading->rates[socket][counter] < 0 || isinf(reading->rates[socket][counter]))
                return false;
    return reading->sequence == sampler->sequence;
}

static bool receive_reading(struct sampler *sampler, union answer *answer, double deadline)
{
    if (!receive(sampler, answer, sizeof answer->reading, deadline))
        return false;
    sampler->answer_due = false;
    if (is_sound(sampler, &answer->reading))
        return true;
    give_up_for_errno(sampler, EBADMSG);
    return false;
}

void sampler_read(struct sampler *sampler, struct sampler_reading *reading, double deadline)
{
    sampler_reading_clear(reading);
    if (sampler->state != SAMPLER_READY) {
        sampler_await(sampler, 0);
        return;
    }
    /* A late answer is dropped before the next question, so a slow sampler gets no backlog. */
    union answer answer;
    if (sampler->answer_due && !receive_reading(sampler, &answer, deadline))
        return;
    ask(sampler, &(struct sampler_read){++sampler->sequence}, sizeof(struct sampler_read));
    sampler->answer_due = true;
    if (receive_reading(sampler, &answer, deadline))
        *reading = answer.reading;
}

const char *sampler_source(const struct sampler *sampler)
{
    return sampler->ready.source[0] ? sampler->ready.source : nullptr;
}

const char *sampler_failure(const struct sampler *sampler)
{
    return sampler->failures[0] ? sampler->failures : nullptr;
}
