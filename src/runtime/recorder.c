#include "runtime/recorder.h"

#include "runtime/describe.h"

/* A killed job loses a tenth of its run or five minutes, unless it has too many nodes for that. */
static constexpr double least_intervals = 10;
static constexpr double share_lost = 0.1;
static constexpr double longest_period_s = 300;
static constexpr double job_snapshots_per_s = 10;

static double snapshot_period(const struct job *job)
{
    const double own_s = fmax(least_intervals * job->settings.interval_s,
                              fmin(share_lost * job_elapsed(job), longest_period_s));
    return fmax(own_s, describe_node_count(job) / job_snapshots_per_s);
}

void recorder_open(struct recorder *recorder, const struct watch *watch,
                   const struct governor *governor)
{
    const struct job *job = watch->job;
    recorder->watch = watch;
    recorder->governor = governor;
    for (int s = 0; s < job->topology.socket_count; s++)
        recorder->histories[s] = history_create(job->settings.interval_s / 2);
    /* The nodes take turns. */
    const double turn = (double)job->launch->first_rank / job->launch->world_size;
    recorder->taking_snapshot.due = clock_now() + least_intervals * job->settings.interval_s +
                                    turn * describe_node_count(job) / job_snapshots_per_s;
    scribe_open(&recorder->scribe, job);
}

#define MEAN_BETWEEN(before, now, figure)                                                          \
    (((now)->sum.figure - (before)->sum.figure) /                                                  \
     ((now)->seconds.figure - (before)->seconds.figure))

void recorder_note(struct recorder *recorder)
{
    for (int s = 0; s < MAX_SOCKETS; s++) {
        if (!recorder->histories[s])
            continue;
        const struct sample_mean *now = &recorder->watch->totals[s];
        struct sample_mean *before = &recorder->recorded[s];
        const struct stretch stretch = {
            .power_w = MEAN_BETWEEN(before, now, power_w),
            .cap_w = MEAN_BETWEEN(before, now, cap_w),
            .mpi_share = MEAN_BETWEEN(before, now, mpi_share),
            .reason = recorder->governor->throttles[s].reason.text,
            .phase = recorder->governor->state ? recorder->governor->decision.phase : 0,
        };
        history_add(recorder->histories[s], &stretch, recorder->watch->looked_at);
        *before = *now;
    }
}

void recorder_snapshot(struct recorder *recorder)
{
    if (!chore_begin(&recorder->taking_snapshot) || !scribe_is_ready(&recorder->scribe))
        return;
    json_t *part = describe_run(recorder->watch, recorder->governor, recorder->histories, false);
    if (part)
        scribe_write(&recorder->scribe, part);
    json_decref(part);
    chore_end(&recorder->taking_snapshot, snapshot_period(recorder->watch->job));
}

void recorder_submit(struct recorder *recorder)
{
    json_t *part = describe_run(recorder->watch, recorder->governor, recorder->histories, true);
    scribe_finish(&recorder->scribe);
    if (part)
        publication_submit(&recorder->scribe.publication, part);
    json_decref(part);
}

void recorder_close(struct recorder *recorder)
{
    publication_close(&recorder->scribe.publication);
    for (int s = 0; s < MAX_SOCKETS; s++)
        history_destroy(recorder->histories[s]);
}
