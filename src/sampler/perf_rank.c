#include "sampler/perf_rank.h"

#include "base/clock.h"
#include "sampler/process.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { ATTEMPTS = 5, READ_ATTEMPTS = 20 };

static constexpr double read_pause_s = 50e-6;

struct group {
    int size;
    int files[MAX_SET_TERMS]; /* the first leads */
    struct perf_tally last;
};

struct perf_rank {
    int thread_count, set_count;
    struct group groups[]; /* by set, then by thread */
};

static int parse_event(const char *name, struct perf_event_attr *event)
{
    static const char *const types[] = {
        [PERF_TYPE_HARDWARE] = "hardware:",
        [PERF_TYPE_SOFTWARE] = "software:",
        [PERF_TYPE_RAW] = "raw:",
    };
    for (int type = 0; type < COUNT_OF(types); type++) {
        if (types[type] && strncmp(name, types[type], strlen(types[type])) == 0) {
            const char *code = name + strlen(types[type]);
            char *end;
            event->type = type;
            event->config = strtoull(code, &end, 0);
            return end > code && !*end ? 0 : -1;
        }
    }
    return -1;
}

static void close_group(struct group *group)
{
    int cause = errno;
    while (group->size > 0)
        close(group->files[--group->size]);
    errno = cause;
}

/* After a failure, the group holds the terms before the one that failed. */
static int open_group(struct group *group, const struct event_set *set, pid_t thread)
{
    for (; group->size < set->term_count; group->size++) {
        struct perf_event_attr event = {
            .size = sizeof event,
            .read_format =
                PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
            .disabled = group->size == 0,
            .inherit = 1,
            .exclude_kernel = 1,
            .exclude_hv = 1,
        };
        if (parse_event(set->terms[group->size].spellings[0], &event) < 0) {
            errno = EBADMSG;
            return -1;
        }
        group->files[group->size] =
            (int)syscall(SYS_perf_event_open, &event, thread, -1,
                         group->size ? group->files[0] : -1, PERF_FLAG_FD_CLOEXEC);
        if (group->files[group->size] < 0)
            return -1;
    }
    return 0;
}

int perf_try_events(struct events *events, struct error *error)
{
    int cause = 0;
    for (struct event_set *set = events->sets; set < events->sets + events->set_count; set++) {
        struct group group = {};
        while (open_group(&group, set, 0) < 0) {
            cause = errno;
            int refused = group.size;
            close_group(&group);
            if (cause == EBADMSG)
                return error_set(error, "the event %s is not raw:N, hardware:N or software:N",
                                 set->terms[refused].spellings[0]);
            event_set_reject(set, refused);
        }
        close_group(&group);
    }
    events_remove_empty_sets(events);
    if (events->set_count > 0)
        return 0;
    errno = cause;
    if (cause == EACCES || cause == EPERM)
        return error_set(error, "not permitted; it needs 'sysctl kernel.perf_event_paranoid=2' or "
                                "lower, and a container must allow perf_event_open");
    if (cause == ENOENT || cause == EOPNOTSUPP || cause == ENODEV)
        return error_set(error, "the kernel offers no hardware counters; a virtual machine needs "
                                "a virtual PMU");
    return error_errno(error, "the kernel refuses every event");
}

static struct group *group_of(struct perf_rank *rank, int set, int thread)
{
    return &rank->groups[set * rank->thread_count + thread];
}

void perf_rank_destroy(struct perf_rank *rank)
{
    for (int i = 0; rank && i < rank->set_count * rank->thread_count; i++)
        close_group(&rank->groups[i]);
    free(rank);
}

static struct perf_rank *open_threads(const struct threads *threads, const struct events *events)
{
    struct perf_rank *rank =
        calloc(1, sizeof *rank + sizeof(struct group) * threads->count * events->set_count);
    if (!rank)
        return nullptr;
    rank->thread_count = threads->count;
    rank->set_count = events->set_count;
    for (int set = 0; set < events->set_count; set++) {
        for (int thread = 0; thread < threads->count; thread++) {
            struct group *group = group_of(rank, set, thread);
            if (open_group(group, &events->sets[set], threads->ids[thread]) == 0)
                continue;
            close_group(group);
            if (errno != ESRCH) {
                perf_rank_destroy(rank);
                return nullptr;
            }
        }
    }
    return rank;
}

/* A thread born meanwhile may have inherited all, some or none of the events, so we begin again. */
struct perf_rank *perf_rank_create(pid_t process, const struct events *events)
{
    struct threads before, after;
    if (process_threads(process, &before) < 0)
        return nullptr;
    for (int attempt = 1;; attempt++) {
        struct perf_rank *rank = open_threads(&before, events);
        if (!rank || attempt == ATTEMPTS || process_threads(process, &after) < 0 ||
            (after.count == before.count &&
             memcmp(after.ids, before.ids, after.count * sizeof *after.ids) == 0))
            return rank;
        perf_rank_destroy(rank);
        before = after;
    }
}

void perf_rank_enable(struct perf_rank *rank, int set, bool enabled)
{
    for (int thread = 0; thread < rank->thread_count; thread++) {
        const struct group *group = group_of(rank, set, thread);
        if (group->size > 0)
            ioctl(group->files[0], enabled ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
    }
}

/* A total can step back for a moment, while a thread that exits hands its count to its parent. */
static uint64_t take_gain(uint64_t total, uint64_t *last)
{
    uint64_t gain = total > *last ? total - *last : 0;
    *last += gain;
    return gain;
}

/* The kernel refuses with ECHILD while a thread that exits takes its copy of the group apart. */
static bool read_group(const struct group *group, struct perf_tally *total)
{
    ssize_t size;
    for (int attempt = 1; (size = read(group->files[0], total, sizeof *total)) < 0 &&
                          errno == ECHILD && attempt < READ_ATTEMPTS;
         attempt++)
        clock_sleep(read_pause_s);
    return size > 0 && total->term_count == (uint64_t)group->size;
}

int perf_rank_read(struct perf_rank *rank, int set, struct perf_tally *tally)
{
    *tally = (struct perf_tally){};
    for (int thread = 0; thread < rank->thread_count; thread++) {
        struct group *group = group_of(rank, set, thread);
        struct perf_tally total;
        if (group->size == 0 || !read_group(group, &total))
            continue;
        tally->term_count = total.term_count;
        tally->enabled_ns += take_gain(total.enabled_ns, &group->last.enabled_ns);
        tally->running_ns += take_gain(total.running_ns, &group->last.running_ns);
        for (int term = 0; term < group->size; term++)
            tally->counts[term] += take_gain(total.counts[term], &group->last.counts[term]);
    }
    return tally->term_count ? 0 : -1;
}

double perf_tally_estimate(const struct perf_tally *tally, int term)
{
    if (tally->running_ns == 0)
        return tally->enabled_ns == 0 ? 0 : NAN; /* Threads that slept have truly done nothing. */
    return (double)tally->counts[term] * (double)tally->enabled_ns / (double)tally->running_ns;
}
