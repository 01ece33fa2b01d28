#include "replay/run.h"

#include "replay/node.h"

#include <stdlib.h>

/* Each node has one of three clocks, which lie within this of each other. */
enum { CLOCKS = 3 };
static const double clock_skew_s = 0.05;

struct run {
    const struct job *job;
    const struct driver *driver;
    struct node *nodes;
    int node_count, clock_count;
    double slowest[CLOCKS][MAX_STAGES]; /* the most work in an iteration among a clock's nodes */
    struct stretch stretches[CLOCKS];   /* what each clock's running interval has seen */
    double now, last_call;
    int slice;
    double slice_done, iteration_done;
};

static int current_stage(const struct run *run)
{
    const struct job *job = run->job;
    return job->slices[run->slice < job->slice_count ? run->slice : job->slice_count - 1].stage;
}

static double iteration_time(const struct run *run, const struct slice *slice)
{
    double work = 0;
    for (int clock = 0; clock < run->clock_count; clock++)
        work = fmax(work, run->slowest[clock][slice->stage]);
    return slice->cost * job_iteration(run->job, slice->stage, work);
}

/* Lets the job run until a time, or to its end. */
static void advance(struct run *run, double until)
{
    while (run->slice < run->job->slice_count && run->now < until) {
        const struct slice *slice = &run->job->slices[run->slice];
        double each = iteration_time(run, slice), left = slice->iterations - run->slice_done;
        bool finishes = left * each <= until - run->now;
        double iterations = finishes ? left : (until - run->now) / each;
        run->now = finishes ? run->now + iterations * each : until;
        run->slice_done = finishes ? 0 : run->slice_done + iterations;
        run->slice += finishes;

        double ended = floor(run->iteration_done + iterations);
        run->iteration_done += iterations - ended;
        if (ended > 0)
            run->last_call = run->now - run->iteration_done * each;
        for (int clock = 0; clock < run->clock_count; clock++) {
            struct stretch *stretch = &run->stretches[clock];
            stretch->time[slice->stage] += iterations * each;
            stretch->costed[slice->stage] += iterations * slice->cost;
            stretch->iterations += iterations;
            stretch->ended += slice->silent ? 0 : ended;
            stretch->cost = slice->cost;
            stretch->iteration = each;
        }
    }
}

/* Ends the running interval on the nodes of one clock, and starts their next. */
static void tick(struct run *run, int clock, double wall_s, bool first)
{
    struct stretch *stretch = &run->stretches[clock];
    stretch->stage = current_stage(run);
    stretch->wall_s = wall_s;
    stretch->call_age = run->now - run->last_call;
    stretch->iteration_done = run->iteration_done;
    double *slowest = run->slowest[clock];
    for (int stage = 0; stage < MAX_STAGES; stage++)
        slowest[stage] = 0;
    for (int n = clock; n < run->node_count; n += run->clock_count) {
        if (!first)
            node_end_interval(&run->nodes[n], stretch);
        node_start_interval(&run->nodes[n], slowest);
    }
    *stretch = (struct stretch){0};
}

static void play(struct run *run)
{
    double interval_s = run->job->workload.conditions.interval_s;
    struct random random = {~run->job->seed};
    double first_tick = round(random_between(&random, 1.7e9, 1.8e9) / interval_s);
    double first_end = random_between(&random, 0.5, 1.5);
    double skew = fmin(clock_skew_s / interval_s, 0.5) / (CLOCKS - 1);
    for (int clock = 0; clock < run->clock_count; clock++)
        tick(run, clock, 0, true);
    for (int interval = 0; run->slice < run->job->slice_count; interval++) {
        for (int clock = 0; clock < run->clock_count; clock++) {
            double jitter = random_between(&random, 0, 0.005);
            advance(run, first_end + interval + clock * skew + jitter);
            tick(run, clock, (first_tick + interval + jitter) * interval_s, false);
        }
    }
}

int run_job(const struct job *job, const struct driver *driver, struct result *result,
            struct error *error)
{
    int node_count = job->workload.conditions.nodes, started = 0;
    struct run run = {job,
                      driver,
                      calloc(node_count, sizeof *run.nodes),
                      node_count,
                      node_count < CLOCKS ? node_count : CLOCKS,
                      .now = 0};
    while (run.nodes && started < node_count &&
           node_start(&run.nodes[started], job, driver, started) == 0)
        started++;
    if (started == node_count)
        play(&run);

    *result = (struct result){run.now, .outcome = outcome_missing()};
    for (int n = 0; n < started; n++)
        node_finish(&run.nodes[n], result);
    result->node_energy = result->socket_energy + node_count * job->rest_w * run.now;
    free(run.nodes);
    return started == node_count ? 0 : error_set(error, "out of memory for %d nodes", node_count);
}
