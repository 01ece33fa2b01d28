#include "runtime/describe.h"

#include "model/features.h"
#include "report/report.h"

#include <errno.h>
#include <sys/utsname.h>

/* Short gaps in the readings are bridged at the mean power; longer ones leave energy unknown. */
static const double least_coverage = 0.9;

static void put(json_t *object, const char *key, json_t *value)
{
    json_object_set_new(object, key, value);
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

static json_t *describe_timeline(const struct throttle *throttle)
{
    json_t *timeline = json_array();
    for (long i = 0; i < throttle->change_count && i < MAX_CAP_CHANGES; i++) {
        const struct cap_change *change = &throttle->changes[i];
        json_array_append_new(
            timeline, json_pack("{so so ss}", "t_s", json_measured(change->elapsed_s), "cap_w",
                                json_measured(change->cap_w), "reason", change->reason));
    }
    return timeline;
}

static json_t *describe_socket(const struct job *job, const struct watch *watch,
                               const struct governor *governor, int s)
{
    const struct throttle *throttle = &governor->throttles[s];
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
    put(socket, "cap_changes", json_integer(throttle->change_count));
    put(socket, "timeline", describe_timeline(throttle));
    return socket;
}

static void describe_means(json_t *node, const struct watch *watch, const struct governor *governor)
{
    const struct cap_backend *caps =
        governor->throttles[0].readable ? governor->throttles[0].cap.backend : NULL;
    put(node, "caps", json_text(caps ? caps->name : NULL));
    put(node, "meter", json_text(watch->meter_name));
    put(node, "node_meter", json_text(watch->job->node_meter.name));
    put(node, "counters", json_text(watch->sampler ? sampler_source(watch->sampler) : NULL));
    put(node, "counters_failure",
        json_text(watch->sampler ? sampler_failure(watch->sampler) : NULL));
    put(node, "model", json_text(governor->model ? cap_model_path(governor->model) : NULL));
    put(node, "model_simulated",
        governor->model ? json_boolean(cap_model_info(governor->model)->simulated) : json_null());
}

static void describe_mpi(json_t *node, const struct job *job, const struct watch *watch)
{
    double mpi_s = 0;
    for (int r = 0; r < job->launch->rank_count; r++)
        mpi_s += watch->mpi_s[r];
    put(node, "mpi_share", json_measured(mpi_s / job->launch->rank_count / watch->looked_at));
    put(node, "mpi_calls",
        json_pack("{sI sI sI}", "blocking", (json_int_t)watch->calls[CALL_BLOCKS], "polling",
                  (json_int_t)watch->calls[CALL_POLLS], "posting",
                  (json_int_t)watch->calls[CALL_POSTS]));
    put(node, "progress_marks", json_integer((json_int_t)watch->marks));
}

static json_t *describe_node(const struct job *job, const struct watch *watch,
                             const struct governor *governor)
{
    const struct launch *launch = job->launch;
    struct utsname system;
    uname(&system);
    json_t *node = json_object(), *sockets = json_array();
    double energy_j = job->topology.socket_count ? 0 : NAN;
    for (int s = 0; s < job->topology.socket_count; s++) {
        json_array_append_new(sockets, describe_socket(job, watch, governor, s));
        energy_j += socket_energy(watch, s);
    }
    put(node, "host", json_text(system.nodename));
    put(node, "cpu", json_text(job->topology.processor.name));
    put(node, "simulated", json_boolean(job->topology.simulated));
    put(node, "ranks", json_integer(launch->rank_count));
    put(node, "first_rank", json_integer(launch->first_rank));
    put(node, "leader_rank", json_integer(launch->ranks[launch->leader].world_rank));
    put(node, "warning", json_text(job->warning.text));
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

json_t *describe_run(const struct job *job, const struct watch *watch,
                     const struct governor *governor)
{
    json_t *report = json_pack(
        "{si ss ss so sI ss si s[o]}", "format", REPORT_FORMAT, "version", PCAP_MPI_VERSION, "job",
        job->launch->job, "application", json_text(program_invocation_short_name), "started",
        (json_int_t)(clock_wall() - job_elapsed(job)), "policy",
        settings_policy_name(job->settings.policy), "ranks", job->launch->world_size, "nodes",
        describe_node(job, watch, governor));
    if (report)
        report_total(report);
    return report;
}
