#include "runtime/loop.h"

#include "runtime/rows.h"

/* A round samples a meter that has only spot readings, and notices a pause. */
static constexpr double longest_round_s = 0.5;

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

/* Each look is a round as well, unless the interval is long and the policy wants more looks. */
static double look_period(const struct loop *loop)
{
    const double interval_s = loop->job->settings.interval_s;
    const struct policy_ops *policy = loop->governor->policy;
    const bool often = interval_s <= longest_round_s || (policy && policy->glance);
    return interval_s / fmax(ceil(interval_s / longest_round_s), often ? GLANCES_IN_INTERVAL : 1);
}

static bool awaits_neighbours(const struct loop *loop)
{
    return loop->governor->policy && !loop->governor->tenancy.known;
}

static double next_look(const struct loop *loop)
{
    const double period_s = look_period(loop);
    double looks_left = fmax(0, ceil((loop->interval_ends - clock_now()) / period_s - 1.5));
    double look = loop->interval_ends - looks_left * period_s;
    return awaits_neighbours(loop) ? fmin(look, loop->governor->tenancy.looking.due) : look;
}

static bool is_round_due(const struct loop *loop)
{
    const double since_s = loop->watch->looked_at - loop->watch->metered_at;
    return loop->job->settings.interval_s <= longest_round_s || awaits_neighbours(loop) ||
           since_s + look_period(loop) > 1.1 * longest_round_s;
}

static struct glance look(struct loop *loop)
{
    double caps_w[MAX_SOCKETS];
    for (int s = 0; s < MAX_SOCKETS; s++)
        caps_w[s] = loop->governor->throttles[s].cap_w;
    return watch_look(loop->watch, caps_w);
}

static void take_readings(struct loop *loop)
{
    watch_read_meters(loop->watch);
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

static void decide(struct loop *loop, bool cut_short)
{
    struct observation observation = {.cut_short = cut_short};
    take_readings(loop);
    watch_end_interval(loop->watch, &observation);
    governor_decide(loop->governor, &observation);
    governor_enforce(loop->governor, loop->watch->paused);
    governor_verify(loop->governor, &observation);
}

static void end_interval(struct loop *loop)
{
    decide(loop, false);
    rows_review(&loop->rows, loop->job, loop->governor);
    check_counters(loop);
    follow_threads(loop);
    recorder_snapshot(loop->recorder);
    loop->interval_ends = next_interval_end(loop->job->settings.interval_s);
}

static void act_on(struct loop *loop, const struct glance *glance)
{
    const double left_s = loop->interval_ends - clock_now();
    if (left_s <= 0) {
        end_interval(loop);
    } else if (governor_glance(loop->governor, glance) && left_s > look_period(loop) / 2) {
        decide(loop, true);
    } else if (is_round_due(loop)) {
        take_readings(loop);
        governor_enforce(loop->governor, loop->watch->paused);
    }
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
        const struct glance glance = look(&loop);
        if (news[0].revents)
            break;
        if (news[1].revents)
            governor_stand_down(governor, "the keeper died");
        act_on(&loop, &glance);
    }
    take_readings(&loop);
    struct observation last;
    watch_end_interval(watch, &last);
}
