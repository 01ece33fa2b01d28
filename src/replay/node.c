#include "replay/node.h"

/* The meter's noise, and how long it trails a change. */
static constexpr double meter_noise = 0.02;
static constexpr double meter_lag_s = 0.04;

static constexpr double calls_each_iteration = 3;

/* Instructions in an iteration's work, and in an interval of spinning. */
static constexpr double working_instructions = 1e9;
static constexpr double spinning_instructions = 3e11;

/* Close to normal, from one draw: with thousands of nodes this is the inner loop. */
static double quick_normal(struct random *random)
{
    uint64_t bits = random_bits(random);
    double sum = (bits & 0xffff) + (bits >> 16 & 0xffff) + (bits >> 32 & 0xffff) + (bits >> 48);
    return (sum / 0xffff - 2) * 1.7320508;
}

static double advise(const void *context, const struct sample *, struct error *)
{
    const struct node *node = context;
    return node->driver->advice_w[node->stage];
}

static void uncap(struct node *node)
{
    for (int s = 0; s < NODE_SOCKETS; s++)
        node->decision.sockets[s] = (struct choice){node->job->workload.found_w, "no policy"};
}

static void ask_policy(struct node *node, const struct observation *observation)
{
    const struct policy_ops *ops = node->driver->policy;
    struct error ignored;
    if (ops->decide(node->policy, observation, &node->decision, &ignored) < 0) {
        ops->destroy(node->policy);
        node->policy = nullptr;
        uncap(node);
    }
}

int node_start(struct node *node, const struct job *job, const struct driver *driver, int index)
{
    const struct workload *workload = &job->workload;
    struct random seeds = {job->seed + ((uint64_t)index << 32)};
    *node = (struct node){job, driver, NODE_SOCKETS * index, .luck = {random_bits(&seeds)}};
    node->meter_noise = (struct random){random_bits(&seeds)};
    uncap(node);
    if (!driver->policy)
        return 0;
    struct policy_setup setup = {driver->settings,
                                 {driver->advice_w ? advise : nullptr, node},
                                 NODE_SOCKETS,
                                 .alone = workload->conditions.nodes == 1};
    for (int s = 0; s < NODE_SOCKETS; s++)
        setup.ranges[s] = (struct cap_range){workload->floor_w, workload->found_w};
    node->policy = driver->policy->create(&setup);
    if (!node->policy)
        return -1;
    ask_policy(node, nullptr);
    return 0;
}

void node_finish(struct node *node, struct result *result)
{
    result->socket_energy += node->energy;
    if (!node->policy)
        return;
    const struct policy_ops *ops = node->driver->policy;
    if (ops->outcome) {
        struct outcome outcome = ops->outcome(node->policy);
        result->outcome = outcome_combine(&result->outcome, &outcome);
    }
    ops->destroy(node->policy);
}

static void apply_caps(struct node *node)
{
    const struct job *job = node->job;
    const double *caps_w = node->driver->caps_w;
    for (int s = 0; s < NODE_SOCKETS; s++) {
        int socket = node->first_socket + s;
        for (int stage = 0; stage < job->workload.stage_count; stage++) {
            double cap_w = caps_w ? caps_w[stage * job->socket_count + socket]
                                  : node->decision.sockets[s].cap_w;
            struct effort *effort = &node->sockets[s].efforts[stage];
            *effort = job_effort(job, stage, socket, cap_w);
            effort->work *= node->sockets[s].luck;
        }
    }
}

void node_start_interval(struct node *node)
{
    double own_noise = node->job->workload.conditions.own_noise;
    for (int s = 0; s < NODE_SOCKETS; s++)
        node->sockets[s].luck = 1 + own_noise * quick_normal(&node->luck);
    apply_caps(node);
}

void node_hold_up(const struct node *node, double slowest[MAX_STAGES])
{
    for (int s = 0; s < NODE_SOCKETS; s++) {
        for (int stage = 0; stage < node->job->workload.stage_count; stage++) {
            double work = node->sockets[s].efforts[stage].work;
            slowest[stage] = work > slowest[stage] ? work : slowest[stage];
        }
    }
}

static struct stretch stretch_between(const struct stretch *from, const struct stretch *to)
{
    struct stretch stretch = {.iterations = to->iterations - from->iterations,
                              .ended = to->ended - from->ended};
    for (int stage = 0; stage < MAX_STAGES; stage++) {
        stretch.time[stage] = to->time[stage] - from->time[stage];
        stretch.costed[stage] = to->costed[stage] - from->costed[stage];
    }
    return stretch;
}

/* What a socket did in an interval. */
struct activity {
    double time, work, energy;
};

static struct activity add_up(const struct node *node, int s, const struct stretch *stretch)
{
    struct activity sum = {};
    for (int stage = 0; stage < node->job->workload.stage_count; stage++) {
        const struct effort *effort = &node->sockets[s].efforts[stage];
        double work = effort->work * stretch->costed[stage];
        sum.time += stretch->time[stage];
        sum.work += work;
        sum.energy += work * effort->working_w + (stretch->time[stage] - work) * effort->waiting_w;
    }
    return sum;
}

/* A rank does its work at the start of each iteration, and its waiting at the end. */
static double waiting_share(struct node *node, int s, const struct moment *moment,
                            struct activity activity)
{
    struct node_socket *socket = &node->sockets[s];
    double work = socket->efforts[moment->stage].work * moment->cost;
    double ahead = fmin(moment->iteration_done * moment->iteration, work) -
                   moment->iteration_done * fmin(work, moment->iteration);
    double busy = (activity.work + ahead - socket->ahead) / activity.time;
    socket->ahead = ahead;
    return fmax(0, 1 - fmax(busy, 0) * (1 - s * node->job->workload.conditions.false_wait));
}

static double read_meter(struct node *node, int s, struct activity activity)
{
    struct node_socket *socket = &node->sockets[s];
    double power_w = activity.energy / activity.time, last_w = socket->last_w;
    double seconds = activity.time * node->job->workload.conditions.interval_s;
    double trailing = last_w > 0 ? fmin(meter_lag_s / seconds, 0.5) : 0;
    double error = meter_noise / sqrt(fmin(activity.time, 1)) * quick_normal(&node->meter_noise);
    socket->last_w = power_w;
    return (power_w + trailing * (last_w - power_w)) * (1 + error);
}

static double calls_seen(const struct conditions *conditions, double iterations_ended)
{
    return conditions->view == VIEW_COUNTERS ? 0 : calls_each_iteration * iterations_ended;
}

static double call_age_seen_s(const struct conditions *conditions, const struct moment *moment)
{
    return conditions->view == VIEW_TIMED_CALLS ? moment->call_age * conditions->interval_s : 0;
}

static void observe(struct node *node, int s, const struct stretch *stretch,
                    const struct moment *moment, struct activity activity,
                    struct observation *observation)
{
    const struct conditions *conditions = &node->job->workload.conditions;
    double seconds = activity.time * conditions->interval_s;
    struct sample *sample = &observation->sockets[s];
    *sample = sample_missing();
    sample->power_w = read_meter(node, s, activity);
    sample->cap_w = node->decision.sockets[s].cap_w;
    sample->mpi_share = sample->least_mpi_share = waiting_share(node, s, moment, activity);
    sample->calls_per_s = calls_seen(conditions, stretch->ended) / seconds;
    sample->polls_per_s = sample->marks_per_s = 0;
    observation->duration_s = seconds;
    observation->call_age_s[s] = call_age_seen_s(conditions, moment);
    observation->mark_age_s[s] = 0;
    if (conditions->view == VIEW_COUNTERS && node->intervals % 2)
        sample->counters[COUNTER_INSTRUCTIONS] =
            (working_instructions * stretch->iterations +
             spinning_instructions * (activity.time - activity.work)) /
            seconds;
}

static void trace(const struct node *node, const struct observation *observation, double iterations)
{
    FILE *out = node->driver->trace;
    if (node->before.iterations == 0)
        fputs("interval,stage,iterations,cap_0_w,cap_1_w,power_0_w,power_1_w,reason\n", out);
    const struct sample *sockets = observation->sockets;
    fprintf(out, "%ld,%d,%.3f,%.0f,%.0f,%.1f,%.1f,%s\n", node->intervals, node->stage, iterations,
            sockets[0].cap_w, sockets[1].cap_w, sockets[0].power_w, sockets[1].power_w,
            node->decision.sockets[0].reason);
}

static void decide(struct node *node, const struct moment *moment, bool cut_short)
{
    struct stretch stretch = stretch_between(&node->before, &moment->so_far);
    /* Only what a policy may read is set: clearing all of it would slow a large replay. */
    struct observation observation;
    observation.wall_s = moment->wall_s;
    observation.cut_short = cut_short;
    observation.node_power_w = NAN;
    bool observed = node->policy && stretch.iterations > 0;
    for (int s = 0; s < NODE_SOCKETS; s++) {
        struct activity activity = add_up(node, s, &stretch);
        node->energy += activity.energy;
        if (observed)
            observe(node, s, &stretch, moment, activity, &observation);
    }
    if (observed) {
        node->stage = moment->stage;
        if (node->driver->trace && node->first_socket == 0)
            trace(node, &observation, stretch.iterations);
        ask_policy(node, &observation);
    }
    node->before = moment->so_far;
}

struct glance node_view(const struct conditions *conditions, const struct moment *from,
                        const struct moment *to)
{
    return (struct glance){.duration_s = (to->now - from->now) * conditions->interval_s,
                           .calls = calls_seen(conditions, to->so_far.ended - from->so_far.ended),
                           .call_age_s = call_age_seen_s(conditions, to)};
}

bool node_glance(struct node *node, const struct glance *glance, const struct moment *moment)
{
    if (!node->policy || !node->driver->policy->glance(node->policy, glance))
        return false;
    decide(node, moment, true);
    apply_caps(node);
    return true;
}

void node_end_interval(struct node *node, const struct moment *moment)
{
    decide(node, moment, false);
    node->intervals++;
}
