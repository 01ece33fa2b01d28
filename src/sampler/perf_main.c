/* pcap-mpi-sampler-perf: counts the job's own ranks through perf_event, without privileges. */
#include "base/clock.h"
#include "sampler/perf_rank.h"
#include "sampler/process.h"
#include "sampler/rank_sample.h"
#include "sampler/serve.h"

#include <errno.h>
#include <math.h>
#include <sys/resource.h>
#include <unistd.h>

/* More ranks would add to the cost, and little to the estimate. */
enum { MAX_FOLLOWED = 128 };

struct followed {
    int rank;
    struct perf_rank *counters;
};

static const struct sampler_start *job;
static struct events events;
static int active_set;
static double counting_since;

static struct followed followed[MAX_FOLLOWED];
static int followed_count;
static bool ended[MAX_NODE_RANKS];

/* For a read: how many ranks of each team still run, and how many of them were measured. */
struct census {
    int alive[MAX_TEAMS], measured[MAX_TEAMS];
};

/* Returns why the last rank that was passed over could not be followed. */
static int follow_ranks()
{
    int order[MAX_NODE_RANKS];
    rank_sample_order(job, order);
    int cause = ESRCH;
    int spare = dup(STDIN_FILENO); /* keeps one descriptor for reading /proc */
    for (int i = 0; followed_count < MAX_FOLLOWED && i < job->rank_count; i++) {
        int rank = order[i];
        struct perf_rank *counters = perf_rank_create(job->ranks[rank].pid, &events);
        if (counters) {
            followed[followed_count++] = (struct followed){rank, counters};
            continue;
        }
        cause = errno;
        if (cause == EMFILE || cause == ENFILE)
            break;
        ended[rank] = process_has_ended(job->ranks[rank].pid);
    }
    if (spare >= 0)
        close(spare);
    return cause;
}

static void keep_first(int count)
{
    while (followed_count > count)
        perf_rank_destroy(followed[--followed_count].counters);
}

static void enable_active_set(bool enabled)
{
    for (int i = 0; i < followed_count; i++)
        perf_rank_enable(followed[i].counters, active_set, enabled);
}

static int open_counters(const struct sampler_start *start, const char *sysroot,
                         struct error *error)
{
    job = start;
    if (events_load(&events, "perf_event", &job->topology.processor, sysroot, error) < 0)
        return -1;
    if (!start->extra_sets)
        events_remove_extra_sets(&events);
    if (perf_try_events(&events, error) < 0)
        return -1;
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    errno = follow_ranks();
    if (followed_count == 0)
        return error_errno(error, "cannot follow any rank%s",
                           errno == EMFILE ? " within the hard limit of 'ulimit -n'" : "");
    counting_since = clock_now();
    enable_active_set(true);
    return 0;
}

/* When a followed rank has ended, others may have too, and must not be made up by scaling. */
static void note_ends()
{
    for (int rank = 0; rank < job->rank_count; rank++)
        ended[rank] = ended[rank] || process_has_ended(job->ranks[rank].pid);
}

/* The part of a rank's events that goes to each socket. */
static void share_out(const struct sampled_rank *rank, bool locate, double shares[MAX_SOCKETS])
{
    int threads[MAX_SOCKETS] = {}, total = 0;
    int choices = __builtin_popcount(rank->sockets);
    if (locate && choices > 1)
        process_locate(rank->pid, &job->topology, threads);
    for (int socket = 0; socket < MAX_SOCKETS; socket++)
        total += rank->sockets >> socket & 1 ? threads[socket] : 0;
    for (int socket = 0; socket < MAX_SOCKETS; socket++)
        shares[socket] = !(rank->sockets >> socket & 1) ? 0
                         : total                        ? (double)threads[socket] / total
                                                        : 1.0 / choices;
}

/* A socket has an estimate if a rank runs there, and no team that may is wholly unmeasured. */
static bool is_estimated(const struct census *census, int socket)
{
    bool used = false;
    for (int team = 0; team < MAX_TEAMS; team++) {
        if (team >> socket & 1 && census->alive[team] > 0) {
            if (census->measured[team] == 0)
                return false;
            used = true;
        }
    }
    return used;
}

static void measure(struct perf_tally tallies[], bool measured[], struct census *census)
{
    for (int i = 0; i < followed_count; i++) {
        int rank = followed[i].rank;
        measured[i] = perf_rank_read(followed[i].counters, active_set, &tallies[i]) == 0 &&
                      !isnan(perf_tally_estimate(&tallies[i], 0));
        if (!ended[rank] && tallies[i].enabled_ns == 0 && process_has_ended(job->ranks[rank].pid))
            note_ends();
    }
    *census = (struct census){};
    for (int rank = 0; rank < job->rank_count; rank++)
        census->alive[job->ranks[rank].sockets] += !ended[rank];
    for (int i = 0; i < followed_count; i++) {
        measured[i] &= !ended[followed[i].rank];
        census->measured[job->ranks[followed[i].rank].sockets] += measured[i];
    }
}

static int read_counters(struct sampler_reading *reading, struct error *)
{
    static struct perf_tally tallies[MAX_FOLLOWED];
    bool measured[MAX_FOLLOWED] = {};
    struct census census;
    double seconds = clock_now() - counting_since;
    counting_since += seconds;
    /* Stopped first, or what is counted until the change of set would go to the set's next turn. */
    if (events.set_count > 1)
        enable_active_set(false);
    measure(tallies, measured, &census);

    const struct event_set *set = &events.sets[active_set];
    double rates[MAX_SOCKETS][MAX_SET_TERMS] = {};
    for (int i = 0; i < followed_count; i++) {
        if (!measured[i])
            continue;
        const struct sampled_rank *rank = &job->ranks[followed[i].rank];
        double scale = (double)census.alive[rank->sockets] / census.measured[rank->sockets];
        double shares[MAX_SOCKETS];
        share_out(rank, scale == 1, shares); /* where a few run says little about the rest */
        for (int socket = 0; socket < job->topology.socket_count; socket++)
            for (int term = 0; term < set->term_count; term++)
                rates[socket][term] +=
                    perf_tally_estimate(&tallies[i], term) * scale * shares[socket] / seconds;
    }
    for (int socket = 0; socket < job->topology.socket_count; socket++)
        if (is_estimated(&census, socket))
            event_set_sum(set, rates[socket], reading->rates[socket]);
    return 0;
}

/* We change the sets, not the kernel, which would interrupt every rank at each timer tick for it.
 */
static int advance(struct error *)
{
    if (events.set_count > 1) {
        active_set = (active_set + 1) % events.set_count;
        counting_since = clock_now();
        enable_active_set(true);
    }
    return 0;
}

static int thin(double share, struct error *)
{
    /* Every team keeps a member. */
    bool seen[MAX_TEAMS] = {};
    int count = (int)(followed_count * share);
    for (int i = 0; i < followed_count; i++) {
        bool *team_seen = &seen[job->ranks[followed[i].rank].sockets];
        if (!*team_seen && i >= count)
            count = i + 1;
        *team_seen = true;
    }
    bool thinner = count < followed_count;
    keep_first(count);
    return thinner;
}

static void close_counters()
{
    keep_first(0);
}

int main(int argc, char *argv[])
{
    static const struct backend backend = {
        .name = "perf_event",
        .cost_clock = clock_thread_cpu,
        .open = open_counters,
        .read = read_counters,
        .advance = advance,
        .thin = thin,
        .close = close_counters,
    };
    return serve(&backend, argc, argv);
}
