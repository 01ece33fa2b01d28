/*
 * large_job NODES HOURS REPORT: hands in made-up parts of a job through the runtime's own code, and
 * times the merge. Each node has 128 ranks, two sockets, all counters, and every phase and reason.
 */
#include "base/random.h"
#include "report/publication.h"
#include "report/report.h"
#include "runtime/describe.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>

enum { RANKS = 128, SOCKETS = 2, STRETCHES = 112, PHASES = 8 };

static const char *const reasons[] = {
    "reference window",        "the deepest cap within the budget",
    "the cap that saves most", "held back until more budget is earned",
    "measuring a new phase",   "no cap saves energy",
};

static struct node_rank ranks[RANKS];
static struct launch launch = {.job = "large", .rank_count = RANKS, .ranks = ranks};
static struct job job = {.launch = &launch,
                         .topology = {.socket_count = SOCKETS, .simulated = true}};
static struct watch watch = {.job = &job, .meter_name = "made up"};
static struct governor governor;
static struct timeline timelines[SOCKETS];

static struct history *make_up_socket(int s, double bias_w, struct random *random)
{
    struct history *history = history_create(0.5);
    if (!history)
        abort();
    const double stretch_s = watch.looked_at / STRETCHES;
    timelines[s] = (struct timeline){};
    watch.totals[s] = (struct sample_mean){};
    struct sample sample = {.calls_per_s = random_between(random, 1e3, 1e4)};
    for (int c = 0; c < COUNTER_COUNT; c++)
        sample.counters[c] = random_between(random, 1e8, 1e11);
    for (int i = 0; i < STRETCHES; i++) {
        const int phase = i * PHASES / STRETCHES, reason = i % 7 ? 1 + phase % 5 : 0;
        sample.cap_w = reason ? 115 + phase * 37 % 70 : 200;
        sample.power_w = fmin(sample.cap_w, 165 + bias_w) - random_between(random, 0, 5);
        sample.mpi_share = random_between(random, 0.1, 0.3);
        sample_mean_add(&watch.totals[s], &sample, stretch_s);
        const struct stretch stretch = {sample.power_w, sample.cap_w, sample.mpi_share,
                                        reasons[reason], phase + 1};
        history_add(history, &stretch, watch.looked_at * (i + 1) / STRETCHES);
        timeline_add(&timelines[s],
                     (struct cap_change){i * stretch_s, sample.cap_w, stretch.reason});
    }
    governor.throttles[s] = (struct throttle){.leased = true,
                                              .ever_lowered = true,
                                              .found_w = 200,
                                              .reason = {"the deepest cap within the budget"},
                                              .timeline = &timelines[s]};
    job.topology.sockets[s].package = s;
    job.placement.rank_counts[s] = RANKS / SOCKETS;
    return history;
}

static json_t *make_up_part(int node)
{
    struct random random = {node};
    launch.first_rank = node * RANKS;
    for (int r = 0; r < RANKS; r++) {
        ranks[r].world_rank = launch.first_rank + r;
        watch.mpi_s[r] =
            watch.looked_at * random_between(&random, 0.1, 0.3 + 0.1 * sin(node / 300.0));
    }
    struct history *histories[MAX_SOCKETS] = {};
    for (int s = 0; s < SOCKETS; s++)
        histories[s] = make_up_socket(s, 20 * cos(node / 300.0), &random);
    const double saving = random_between(&random, 10, 14), slowdown = random_between(&random, 2, 4);
    governor.outcome = (struct outcome){{saving, saving - 1, saving + 1, 1e7},
                                        {saving - 4, saving - 5, saving - 3, 1e7},
                                        {slowdown, slowdown - 1, slowdown + 1, 1e5},
                                        "Capped within the budget."};
    json_t *part = describe_run(&watch, &governor, histories, true);
    json_object_set_new(json_element(part, "nodes", 0), "host", json_sprintf("node%04d", node));
    for (int s = 0; s < SOCKETS; s++)
        history_destroy(histories[s]);
    return part;
}

static double seconds_between(struct timeval from, struct timeval to)
{
    return (double)(to.tv_sec - from.tv_sec) + 1e-6 * (double)(to.tv_usec - from.tv_usec);
}

static void print_costs(const char *report, double began, const struct rusage *before)
{
    struct stat status;
    struct rusage after;
    if (stat(report, &status) < 0 || getrusage(RUSAGE_SELF, &after) < 0)
        exit(1);
    const double in_place = (double)status.st_ctim.tv_sec + 1e-9 * (double)status.st_ctim.tv_nsec;
    printf("merged in %.2f s; parts removed %.2f s later\n", in_place - began,
           clock_wall() - in_place);
    printf("that took %.2f s of CPU and %.2f s in the kernel, with %ld page faults, in %ld MB\n",
           seconds_between(before->ru_utime, after.ru_utime),
           seconds_between(before->ru_stime, after.ru_stime), after.ru_minflt - before->ru_minflt,
           after.ru_maxrss / 1024);
}

int main(int argc, char **argv)
{
    const int nodes = argc == 4 ? atoi(argv[1]) : 0;
    if (nodes < 2) {
        say("usage: large_job NODES HOURS REPORT");
        return 2;
    }
    settings_default(&job.settings);
    clock_gettime(CLOCK_MONOTONIC, &launch.started);
    watch.looked_at = 3600 * atof(argv[2]);
    launch.world_size = nodes * RANKS;

    struct publication publication;
    for (int node = 0; node < nodes; node++)
        publication_open(&publication, argv[3], ".", launch.job, node * RANKS, false);
    for (int node = 0; node < nodes; node++) {
        json_t *part = make_up_part(node);
        publication.first_rank = launch.first_rank;
        struct rusage before;
        getrusage(RUSAGE_SELF, &before);
        const double began = clock_wall();
        publication_submit(&publication, part);
        if (node == nodes - 1)
            print_costs(publication.report.text, began, &before);
        json_decref(part);
    }
    return 0;
}
