#include "replay/run.h"

#include "replay/node.h"

#include <stdlib.h>
#include <string.h>

/* Each node has one of three clocks, which lie within this of each other. */
enum { CLOCKS = 3 };
static constexpr double clock_skew_s = 0.05;

struct run {
    const struct job *job;
    const struct driver *driver;
    struct node *nodes;
    int node_count, clock_count;
    double slowest[CLOCKS][MAX_STAGES];   /* the most work in an iteration among a clock's nodes */
    struct moment moment, looked[CLOCKS]; /* the present, and when each clock last looked */
    double last_call;
    int slice;
    double slice_done;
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

static bool is_over(const struct run *run)
{
    return run->slice == run->job->slice_count;
}

/* Lets the job run until a time, or to its end. */
static void advance(struct run *run, double until)
{
    struct moment *moment = &run->moment;
    while (!is_over(run) && moment->now < until) {
        const struct slice *slice = &run->job->slices[run->slice];
        double each = iteration_time(run, slice), left = slice->iterations - run->slice_done;
        bool finishes = left * each <= until - moment->now;
        double iterations = finishes ? left : (until - moment->now) / each;
        moment->now = finishes ? moment->now + iterations * each : until;
        run->slice_done = finishes ? 0 : run->slice_done + iterations;
        run->slice += finishes;

        double ended = floor(moment->iteration_done + iterations);
        moment->iteration_done += iterations - ended;
        if (ended > 0)
            run->last_call = moment->now - moment->iteration_done * each;
        moment->so_far.time[slice->stage] += iterations * each;
        moment->so_far.costed[slice->stage] += iterations * slice->cost;
        moment->so_far.iterations += iterations;
        moment->so_far.ended += slice->silent ? 0 : ended;
        moment->cost = slice->cost;
        moment->iteration = each;
    }
    moment->stage = current_stage(run);
    moment->call_age = moment->now - run->last_call;
}

static double *forget_slowest(struct run *run, int clock)
{
    return memset(run->slowest[clock], 0, sizeof run->slowest[clock]);
}

/* Ends the running interval on the nodes of one clock, and starts their next. */
static void tick(struct run *run, int clock)
{
    double *slowest = forget_slowest(run, clock);
    for (int n = clock; n < run->node_count; n += run->clock_count) {
        if (run->moment.now > 0)
            node_end_interval(&run->nodes[n], &run->moment);
        node_start_interval(&run->nodes[n]);
        node_hold_up(&run->nodes[n], slowest);
    }
}

static void glance(struct run *run, int clock)
{
    const struct policy_ops *policy = run->driver->policy;
    if (!policy || !policy->glance || is_over(run))
        return;
    struct glance view =
        node_view(&run->job->workload.conditions, &run->looked[clock], &run->moment);
    bool changed = false;
    for (int n = clock; n < run->node_count; n += run->clock_count)
        changed |= node_glance(&run->nodes[n], &view, &run->moment);
    if (!changed)
        return;
    double *slowest = forget_slowest(run, clock);
    for (int n = clock; n < run->node_count; n += run->clock_count)
        node_hold_up(&run->nodes[n], slowest);
}

/* `time` and `wall` are in intervals. Each clock gets there a little later than the one before. */
static void look(struct run *run, struct random *random, double time, double wall,
                 void (*act)(struct run *, int clock))
{
    double interval_s = run->job->workload.conditions.interval_s;
    double skew = fmin(clock_skew_s / interval_s, 0.5) / (CLOCKS - 1);
    for (int clock = 0; clock < run->clock_count; clock++) {
        double jitter = random_between(random, 0, 0.005);
        advance(run, time + clock * skew + jitter);
        run->moment.wall_s = (wall + jitter) * interval_s;
        act(run, clock);
        run->looked[clock] = run->moment;
    }
}

static void play(struct run *run)
{
    double interval_s = run->job->workload.conditions.interval_s;
    struct random random = {~run->job->seed};
    double first_tick = round(random_between(&random, 1.7e9, 1.8e9) / interval_s);
    double first_end = random_between(&random, 0.5, 1.5);
    for (int clock = 0; clock < run->clock_count; clock++)
        tick(run, clock);
    for (int interval = 0; !is_over(run); interval++) {
        for (int left = interval ? GLANCES_IN_INTERVAL - 1 : 0; left >= 0; left--) {
            double time = interval - (double)left / GLANCES_IN_INTERVAL;
            look(run, &random, first_end + time, first_tick + time, left ? glance : tick);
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
                      .slice = 0};
    while (run.nodes && started < node_count &&
           node_start(&run.nodes[started], job, driver, started) == 0)
        started++;
    if (started == node_count)
        play(&run);

    *result = (struct result){run.moment.now, .outcome = outcome_missing()};
    for (int n = 0; n < started; n++)
        node_finish(&run.nodes[n], result);
    result->node_energy = result->socket_energy + node_count * job->rest_w * run.moment.now;
    free(run.nodes);
    return started == node_count ? 0 : error_set(error, "out of memory for %d nodes", node_count);
}
