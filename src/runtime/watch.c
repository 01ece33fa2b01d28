#include "runtime/watch.h"

#include "base/clock.h"

#include <math.h>
#include <string.h>

static constexpr double longest_counter_read_s = 0.05;
static constexpr double node_meter_period_s = 0.9;

static void open_estimator(struct watch *watch)
{
    struct job *job = watch->job;
    struct error error;
    const struct path path = job_path(job, job->settings.power_model.text);
    if (!(watch->estimator = estimator_create(path.text, &job->topology, &error))) {
        job_warn(job, "energy is not estimated", error.text);
        return;
    }
    watch->meter_name = "model";
    watch->meter_failure = (struct error){""};
}

int watch_open(struct watch *watch, struct job *job, struct error *error)
{
    watch->job = job;
    for (int s = 0; s < job->topology.socket_count; s++) {
        struct error failure;
        if (meter_find(&watch->meters[s], job->settings.sysroot.text,
                       job->topology.sockets[s].package, clock_now(), &failure) < 0)
            watch->meter_failure = failure;
        else
            watch->meter_name = watch->meters[s].backend->name;
    }
    if (watch->meter_failure.text[0] && job->settings.power_model.text[0])
        open_estimator(watch);
    watch->reader = board_reader_create(job->launch->board);
    return watch->reader ? 0 : error_errno(error, "cannot read the board");
}

void watch_close(struct watch *watch)
{
    if (watch->sampler)
        sampler_destroy(watch->sampler);
    estimator_destroy(watch->estimator);
    board_reader_destroy(watch->reader);
}

static bool is_estimated(const struct watch *watch, int socket)
{
    return watch->estimator && !watch->meters[socket].backend;
}

void watch_start_sampler(struct watch *watch)
{
    const struct job *job = watch->job;
    struct sampler_start *start = &watch->sampler_start;
    if (watch->sampler)
        sampler_destroy(watch->sampler);
    start->protocol = SAMPLER_PROTOCOL;
    start->source = job->settings.counters;
    start->interval_s = job->settings.interval_s;
    for (int s = 0; s < job->topology.socket_count; s++)
        watch->estimated |= is_estimated(watch, s);
    start->extra_sets = watch->estimated && estimator_needs_extra_sets(watch->estimator);
    start->topology = job->topology;
    start->rank_count = job->launch->rank_count;
    for (int r = 0; r < start->rank_count; r++)
        start->ranks[r] =
            (struct sampled_rank){job->launch->ranks[r].pid, job->placement.sockets_of[r]};
    watch->sampler = sampler_create(start, job->settings.sysroot.text, job->launch->environment);
}

static void add_ranks(struct watch *watch, int socket, const struct activity *activities,
                      double seconds, struct sample *sample)
{
    const struct job *job = watch->job;
    const int ranks = job->placement.rank_counts[socket];
    if (ranks == 0)
        return;
    double share = 0, call_age = 0, mark_age = 0;
    uint64_t calls = 0, polls = 0, marks = 0;
    for (int r = 0; r < job->launch->rank_count; r++) {
        if (job->placement.sockets_of[r] >> socket & 1) {
            share += activities[r].mpi_share;
            calls += activities[r].calls[CALL_BLOCKS] + activities[r].calls[CALL_POSTS];
            polls += activities[r].calls[CALL_POLLS];
            marks += activities[r].marks;
            call_age += activities[r].call_age;
            mark_age += activities[r].mark_age;
        }
    }
    sample->mpi_share = share / ranks;
    sample->calls_per_s = (double)calls / ranks / seconds;
    sample->polls_per_s = (double)polls / ranks / seconds;
    sample->marks_per_s = (double)marks / ranks / seconds;
    watch->call_age_s[socket] = call_age / ranks * seconds;
    watch->mark_age_s[socket] = mark_age / ranks * seconds;
}

static void tally_ranks(struct watch *watch, const struct activity *activities, double seconds)
{
    watch->paused = false;
    for (int r = 0; r < watch->job->launch->rank_count; r++) {
        watch->paused |= activities[r].paused;
        watch->interval_mpi_s[r] += activities[r].mpi_share * seconds;
        watch->mpi_s[r] += activities[r].mpi_share * seconds;
        watch->marks += activities[r].marks;
        for (int kind = 0; kind < CALL_CLASS_COUNT; kind++)
            watch->calls[kind] += activities[r].calls[kind];
    }
}

static void add_power(struct sample_mean *mean, double watts, double seconds)
{
    struct sample sample = sample_missing();
    sample.power_w = watts;
    sample_mean_add(mean, &sample, seconds);
}

static void read_meter(struct watch *watch, int socket, double seconds)
{
    struct meter *meter = &watch->meters[socket];
    const double now = clock_now(), watts = meter_read(meter, now);
    const double covered_s = watch->uncounted_s[socket] + seconds;
    add_power(&watch->interval[socket], watts, covered_s);
    add_power(&watch->totals[socket], watts, covered_s);
    const bool lags = meter->backend && meter->backend->read_energy && meter->counted_at != now;
    watch->uncounted_s[socket] = lags ? covered_s : 0;
    /* The totals must keep up with the looks, so they get each estimate an interval late. */
    if (watch->estimates_w[socket] > 0)
        add_power(&watch->totals[socket], watch->estimates_w[socket], seconds);
}

struct glance watch_look(struct watch *watch, const double caps_w[MAX_SOCKETS])
{
    const struct job *job = watch->job;
    const struct activity *activities = board_reader_look(watch->reader);
    const double elapsed_s = job_elapsed(job), seconds = elapsed_s - watch->looked_at;
    watch->looked_at = elapsed_s;
    board_prompt_timing(job->launch->board);
    tally_ranks(watch, activities, seconds);

    struct glance glance = {.duration_s = seconds};
    const double weight = 1.0 / __builtin_popcount(job->placement.used);
    for (int s = 0; s < job->topology.socket_count; s++) {
        struct sample sample = sample_missing();
        add_ranks(watch, s, activities, seconds, &sample);
        sample.cap_w = caps_w[s];
        sample_mean_add(&watch->interval[s], &sample, seconds);
        sample_mean_add(&watch->totals[s], &sample, seconds);
        if (sample.calls_per_s >= 0) {
            glance.calls += weight * sample.calls_per_s * seconds;
            glance.marks += weight * sample.marks_per_s * seconds;
            glance.call_age_s += weight * watch->call_age_s[s];
            glance.mark_age_s += weight * watch->mark_age_s[s];
        }
    }
    return glance;
}

void watch_read_meters(struct watch *watch)
{
    for (int s = 0; s < watch->job->topology.socket_count; s++)
        read_meter(watch, s, watch->looked_at - watch->metered_at);
    watch->metered_at = watch->looked_at;
    /* A failed source gives way to the next one here. */
    if (watch->sampler)
        sampler_await(watch->sampler, 0);
}

static double least_mpi_seconds(const struct watch *watch, int socket)
{
    double least = NAN;
    for (int r = 0; r < watch->job->launch->rank_count; r++)
        if (watch->job->placement.sockets_of[r] >> socket & 1)
            least = fmin(least, watch->interval_mpi_s[r]);
    return least;
}

/* A node meter may be slow to read, and the rest of the node changes slowly. */
static double node_power(struct watch *watch, const struct observation *observation)
{
    double sockets_w = 0;
    for (int s = 0; s < watch->job->topology.socket_count; s++)
        sockets_w += observation->sockets[s].power_w;
    if (watch->job->node_meter.name && chore_begin(&watch->reading_node_meter)) {
        watch->rest_of_node_w = node_meter_read(&watch->job->node_meter) - sockets_w;
        chore_end(&watch->reading_node_meter, node_meter_period_s);
    }
    return watch->rest_of_node_w > 0 ? sockets_w + watch->rest_of_node_w : NAN;
}

/* A model that learnt from these rows would take the estimates for measurements. */
static void withhold_rows(struct job *job)
{
    if (job->settings.rows.text[0])
        job_warn(job, "the training rows are not saved", "power is only estimated");
    job->settings.rows.text[0] = '\0';
}

static void estimate_power(struct watch *watch, int socket, struct sample *interval)
{
    withhold_rows(watch->job);
    struct sample seen = *interval;
    /* No source counts on a socket that has no ranks, so it is taken to be idle. */
    for (int c = 0; c < COUNTER_COUNT && !watch->job->placement.rank_counts[socket]; c++)
        seen.counters[c] = 0;
    struct error why_not = {""};
    interval->power_w = estimator_watts(watch->estimator, socket, &seen, &why_not);
    if (watch->sampler && sampler_await(watch->sampler, 0) == SAMPLER_FAILED &&
        isnan(interval->power_w))
        error_set(&why_not, "the power model has no counters to go by");
    if (why_not.text[0])
        job_warn(watch->job, "the estimate of energy has gaps", why_not.text);

    /* The first estimate stands for the time in which the event sets had their first turns. */
    if (watch->estimates_w[socket] == 0 && !isnan(interval->power_w))
        add_power(&watch->totals[socket], interval->power_w, watch->looked_at);
    if (!isnan(interval->power_w) || why_not.text[0])
        watch->estimates_w[socket] = interval->power_w;
}

void watch_end_interval(struct watch *watch, struct observation *observation)
{
    const struct job *job = watch->job;
    observation->wall_s = clock_wall();
    observation->duration_s = watch->looked_at - watch->interval_began;
    watch->interval_began = watch->looked_at;

    struct sampler_reading reading;
    if (watch->sampler)
        sampler_read(watch->sampler, &reading,
                     clock_now() + fmin(longest_counter_read_s, job->settings.interval_s / 4));
    for (int s = 0; s < job->topology.socket_count; s++) {
        struct sample whole = sample_missing(); /* the figures that only a whole interval has */
        whole.least_mpi_share = least_mpi_seconds(watch, s) / observation->duration_s;
        if (watch->sampler)
            memcpy(whole.counters, reading.rates[s], sizeof whole.counters);
        sample_mean_add(&watch->interval[s], &whole, observation->duration_s);
        sample_mean_add(&watch->totals[s], &whole, observation->duration_s);
        observation->sockets[s] = sample_mean_get(&watch->interval[s]);
        if (is_estimated(watch, s))
            estimate_power(watch, s, &observation->sockets[s]);
        observation->call_age_s[s] = watch->call_age_s[s];
        observation->mark_age_s[s] = watch->mark_age_s[s];
        watch->interval[s] = (struct sample_mean){};
    }
    observation->node_power_w = node_power(watch, observation);
    memset(watch->interval_mpi_s, 0, job->launch->rank_count * sizeof *watch->interval_mpi_s);
}
