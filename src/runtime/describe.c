#include "runtime/describe.h"

#include "model/features.h"
#include "report/detail.h"
#include "report/report.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/utsname.h>

/* Short gaps in the readings are bridged at the mean power; longer ones leave energy unknown. */
static constexpr double least_coverage = 0.9;

static void put(json_t *object, const char *key, json_t *value)
{
    json_object_set_new(object, key, value);
}

double describe_node_count(const struct job *job)
{
    return (double)job->launch->world_size / job->launch->rank_count;
}

static struct detail detail(const struct job *job)
{
    return detail_for(describe_node_count(job), job->launch->first_rank);
}

static double socket_energy(const struct watch *watch, int socket)
{
    const struct sample_mean *total = &watch->totals[socket];
    if (total->seconds.power_w < least_coverage * watch->looked_at)
        return NAN;
    return sample_mean_get(total).power_w * watch->looked_at;
}

static json_t *describe_features(const struct sample *mean)
{
    double features[FEATURE_COUNT];
    features_compute(mean, features);
    json_t *object = json_object();
    for (int f = 0; f < FEATURE_COUNT; f++)
        put(object, feature_name(f), json_measured(features[f]));
    return object;
}

static json_t *describe_socket(const struct job *job, const struct watch *watch,
                               const struct governor *governor, const struct history *history,
                               int s)
{
    const struct throttle *throttle = &governor->throttles[s];
    const struct timeline *timeline = throttle->timeline;
    const struct tenancy *tenancy = &governor->tenancy;
    const struct sample mean = sample_mean_get(&watch->totals[s]);
    const bool shared = (tenancy->shared | tenancy->visited) >> s & 1;
    const int owner = job->placement.owners[s];

    json_t *socket = json_object();
    put(socket, "package", json_integer(job->topology.sockets[s].package));
    put(socket, "owner_rank", owner < 0 ? json_null() : json_integer(owner));
    put(socket, "ranks", json_integer(job->placement.rank_counts[s]));
    put(socket, "shared", tenancy->known ? json_boolean(shared) : json_null());
    put(socket, "mode",
        json_string(settings_policy_name(throttle->leased && !shared ? job->settings.policy
                                                                     : POLICY_MONITOR)));
    put(socket, "reason", json_text(throttle->reason.text));
    put(socket, "capped", json_boolean(throttle->ever_lowered));
    put(socket, "found_cap_w", json_measured(throttle->found_w));
    put(socket, "mean_cap_w", json_measured(mean.cap_w));
    put(socket, "mean_power_w", json_measured(mean.power_w));
    put(socket, "energy_j", json_measured(socket_energy(watch, s)));
    put(socket, "features", describe_features(&mean));
    put(socket, "cap_changes", json_integer(timeline ? timeline->count : 0));
    put(socket, "timeline",
        timeline ? timeline_describe(timeline, detail(job).cap_changes) : json_array());
    if (history)
        history_describe(history, detail(job).steps, socket);
    return socket;
}

static void describe_means(json_t *node, const struct watch *watch, const struct governor *governor)
{
    const struct cap_backend *caps =
        governor->throttles[0].readable ? governor->throttles[0].cap.backend : nullptr;
    put(node, "caps", json_text(caps ? caps->name : nullptr));
    put(node, "meter", json_text(watch->meter_name));
    put(node, "node_meter", json_text(watch->job->node_meter.name));
    put(node, "counters", json_text(watch->sampler ? sampler_source(watch->sampler) : nullptr));
    put(node, "counters_failure",
        json_text(watch->sampler ? sampler_failure(watch->sampler) : nullptr));
    put(node, "model", json_text(governor->model ? cap_model_path(governor->model) : nullptr));
    put(node, "model_simulated",
        governor->model ? json_boolean(cap_model_info(governor->model)->simulated) : json_null());
}

static json_t *describe_ranks(const struct job *job, const struct watch *watch)
{
    const struct launch *launch = job->launch;
    struct rank_time *ranks = calloc(launch->rank_count, sizeof *ranks);
    if (!ranks)
        return nullptr;
    for (int r = 0; r < launch->rank_count; r++)
        ranks[r] =
            (struct rank_time){launch->ranks[r].world_rank, watch->mpi_s[r] / watch->looked_at};
    json_t *times = detail_of_ranks(ranks, launch->rank_count, detail(job).ranks);
    free(ranks);
    return times;
}

static void describe_mpi(json_t *node, const struct job *job, const struct watch *watch)
{
    double mpi_s = 0;
    for (int r = 0; r < job->launch->rank_count; r++)
        mpi_s += watch->mpi_s[r];
    put(node, "mpi_share", json_measured(mpi_s / job->launch->rank_count / watch->looked_at));
    put(node, "by_rank", describe_ranks(job, watch));
    put(node, "mpi_calls",
        json_pack("{sI sI sI}", "blocking", (json_int_t)watch->calls[CALL_BLOCKS], "polling",
                  (json_int_t)watch->calls[CALL_POLLS], "posting",
                  (json_int_t)watch->calls[CALL_POSTS]));
    put(node, "progress_marks", json_integer((json_int_t)watch->marks));
}

/* It tells apart machines, where host names tell apart containers. */
static json_t *describe_boot(const struct job *job)
{
    char id[64] = "";
    file_read_text(
        path_format("%s/proc/sys/kernel/random/boot_id", job->settings.sysroot.text).text, id,
        sizeof id);
    return json_text(id);
}

static json_t *describe_node(const struct job *job, const struct watch *watch,
                             const struct governor *governor, struct history *const histories[],
                             bool finished)
{
    const struct launch *launch = job->launch;
    struct utsname system;
    uname(&system);
    json_t *node = json_object(), *sockets = json_array();
    double energy_j = job->topology.socket_count ? 0 : NAN;
    for (int s = 0; s < job->topology.socket_count; s++) {
        json_array_append_new(sockets, describe_socket(job, watch, governor, histories[s], s));
        energy_j += socket_energy(watch, s);
    }
    put(node, "host", json_text(system.nodename));
    put(node, "boot_id", describe_boot(job));
    put(node, "cpu", json_text(job->topology.processor.name));
    put(node, "simulated", json_boolean(job->topology.simulated));
    put(node, "ranks", json_integer(launch->rank_count));
    put(node, "first_rank", json_integer(launch->first_rank));
    put(node, "leader_rank", json_integer(launch->ranks[launch->leader].world_rank));
    put(node, "warning", json_text(job->warning.text));
    put(node, "finished", json_boolean(finished));
    put(node, "elapsed_s", json_measured(watch->looked_at));
    put(node, "energy_j", json_measured(energy_j));
    put(node, "estimated", json_boolean(watch->estimated));
    const struct outcome outcome = governor_outcome(governor);
    if (job->settings.policy == POLICY_AUTO)
        report_put_outcome(node, &outcome);
    describe_means(node, watch, governor);
    describe_mpi(node, job, watch);
    put(node, "helper_cpu_s", json_measured(clock_thread_cpu()));
    put(node, "sockets", sockets);
    return node;
}

json_t *describe_run(const struct watch *watch, const struct governor *governor,
                     struct history *const histories[MAX_SOCKETS], bool finished)
{
    const struct job *job = watch->job;
    const struct settings *settings = &job->settings;
    json_t *report = json_pack(
        "{si ss ss so sI ss so si s[o]}", "format", REPORT_FORMAT, "version", PCAP_MPI_VERSION,
        "job", job->launch->job, "application", json_text(program_invocation_short_name), "started",
        (json_int_t)(clock_wall() - job_elapsed(job)), "policy",
        settings_policy_name(settings->policy), "budget_percent",
        json_measured(settings->policy == POLICY_AUTO ? settings->slowdown_percent : NAN), "ranks",
        job->launch->world_size, "nodes", describe_node(job, watch, governor, histories, finished));
    if (report)
        report_total(report);
    return report;
}
