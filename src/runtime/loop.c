#include "runtime/loop.h"

#include "runtime/rows.h"

/* Looks sample a meter that has only spot readings, and notice a pause. */
static const double longest_look_s = 0.5, looks_in_short_interval = 4;

struct loop {
    struct job *job;
    struct watch *watch;
    struct governor *governor;
    struct recorder *recorder;
    double interval_ends; /* see clock_now */
    struct chore following_threads;
    struct rows rows;
};

/* Nodes whose intervals end together on the wall clock act together, with no messages. */
static double next_interval_end(double interval_s)
{
    const double wall_s = clock_wall();
    return clock_now() + (floor(wall_s / interval_s + 0.5) + 1) * interval_s - wall_s;
}

static double next_look(const struct loop *loop)
{
    const double interval_s = loop->job->settings.interval_s;
    const double step_s =
        interval_s /
        (interval_s > longest_look_s ? ceil(interval_s / longest_look_s) : looks_in_short_interval);
    double steps_left = fmax(0, ceil((loop->interval_ends - clock_now()) / step_s - 1.5));
    double look = loop->interval_ends - steps_left * step_s;
    const struct tenancy *tenancy = &loop->governor->tenancy;
    return loop->governor->policy && !tenancy->known ? fmin(look, tenancy->looking.due) : look;
}

static void look(struct loop *loop)
{
    double caps_w[MAX_SOCKETS];
    for (int s = 0; s < MAX_SOCKETS; s++)
        caps_w[s] = loop->governor->throttles[s].cap_w;
    watch_look(loop->watch, caps_w);
    recorder_note(loop->recorder);
}

static void follow_threads(struct loop *loop)
{
    struct job *job = loop->job;
    if (!chore_begin(&loop->following_threads))
        return;
    bool spread = placement_follow_threads(&job->placement, job->launch, &job->topology);
    chore_end(&loop->following_threads, 0);
    if (spread) {
        governor_take_sockets(loop->governor);
        watch_start_sampler(loop->watch);
    }
}

/* Counters are a bonus, unless the user named a source. */
static void check_counters(struct loop *loop)
{
    struct sampler *sampler = loop->watch->sampler;
    const enum counter_source wanted = loop->job->settings.counters;
    if (sampler && sampler_await(sampler, 0) == SAMPLER_FAILED && sampler_failure(sampler) &&
        wanted != COUNTERS_AUTO && wanted != COUNTERS_NONE)
        job_warn(loop->job, "there are no counters", sampler_failure(sampler));
}

static void end_interval(struct loop *loop)
{
    struct observation observation = {0};
    watch_end_interval(loop->watch, &observation);
    governor_decide(loop->governor, &observation);
    governor_enforce(loop->governor, loop->watch->paused);
    governor_verify(loop->governor, &observation);
    rows_review(&loop->rows, loop->job, loop->governor);
    check_counters(loop);
    follow_threads(loop);
    recorder_snapshot(loop->recorder);
    loop->interval_ends = next_interval_end(loop->job->settings.interval_s);
}

void loop_run(struct job *job, struct watch *watch, struct governor *governor,
              struct recorder *recorder)
{
    struct loop loop = {job, watch, governor, recorder,
                        .interval_ends = next_interval_end(job->settings.interval_s)};
    for (;;) {
        struct pollfd news[] = {
            {.fd = job->launch->ranks_done, .events = POLLIN},
            {.fd = governor->keeper ? keeper_descriptor(governor->keeper) : -1, .events = POLLIN},
        };
        clock_poll_until(news, COUNT_OF(news), next_look(&loop));
        look(&loop);
        if (news[0].revents)
            break;
        if (news[1].revents)
            governor_stand_down(governor, "the keeper died");
        if (clock_now() >= loop.interval_ends)
            end_interval(&loop);
        else
            governor_enforce(governor, watch->paused);
    }
    struct observation last;
    watch_end_interval(watch, &last);
}
