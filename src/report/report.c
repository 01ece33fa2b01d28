#include "report/report.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static double first_rank(const json_t *node)
{
    return json_measurement(node, "first_rank");
}

bool report_lacks(const json_t *report, const json_t *part)
{
    const json_t *newcomer = json_array_get(json_object_get(part, "nodes"), 0), *node;
    size_t i;
    json_array_foreach (json_object_get(report, "nodes"), i, node)
        if (first_rank(node) == first_rank(newcomer))
            return false;
    return strcmp(json_text_at(report, "job"), json_text_at(part, "job")) == 0 &&
           json_measurement(report, "ranks_seen") + json_measurement(part, "ranks_seen") <=
               json_measurement(report, "ranks");
}

void report_add(json_t *report, const json_t *part)
{
    json_array_extend(json_object_get(report, "nodes"), json_object_get(part, "nodes"));
}

static json_t *pack_estimate(struct estimate estimate)
{
    if (isnan(estimate.percent))
        return json_null();
    return json_pack("{so so so so}", "percent", json_measured(estimate.percent), "low",
                     json_measured(estimate.low), "high", json_measured(estimate.high), "weight",
                     json_measured(estimate.weight));
}

void report_put_outcome(json_t *object, const struct outcome *outcome)
{
    json_object_set_new(object, "saving", pack_estimate(outcome->saving));
    json_object_set_new(object, "node_saving", pack_estimate(outcome->node_saving));
    json_object_set_new(object, "slowdown", pack_estimate(outcome->slowdown));
    json_object_set_new(object, "status", json_text(outcome->status));
}

static struct estimate unpack_estimate(const json_t *object, const char *key)
{
    const json_t *estimate = json_object_get(object, key);
    return (struct estimate){json_measurement(estimate, "percent"),
                             json_measurement(estimate, "low"), json_measurement(estimate, "high"),
                             fmax(0, json_measurement(estimate, "weight"))};
}

struct outcome report_outcome(const json_t *object)
{
    struct outcome outcome = {unpack_estimate(object, "saving"),
                              unpack_estimate(object, "node_saving"),
                              unpack_estimate(object, "slowdown"), ""};
    snprintf(outcome.status, sizeof outcome.status, "%s", json_text_at(object, "status"));
    return outcome;
}

static void total_outcomes(json_t *report, const json_t *nodes)
{
    struct outcome total = outcome_missing();
    bool any = false;
    const json_t *node;
    size_t i;
    json_array_foreach (nodes, i, node) {
        const struct outcome own = report_outcome(node);
        total = outcome_combine(&total, &own);
        any |= json_object_get(node, "saving") != nullptr;
    }
    if (any)
        report_put_outcome(report, &total);
}

/* Containers that share no /dev/shm pass for a node each, yet all read the same meters. */
static double total_energy_j(const json_t *nodes)
{
    json_t *counted = json_object();
    const json_t *node;
    double energy_j = 0;
    size_t i;
    json_array_foreach (nodes, i, node) {
        const char *boot_id = json_text_at(node, "boot_id");
        if (!json_object_get(counted, boot_id))
            energy_j += json_measurement(node, "energy_j");
        if (boot_id[0])
            json_object_set_new(counted, boot_id, json_true());
    }
    json_decref(counted);
    return energy_j;
}

void report_total(json_t *report)
{
    json_t *nodes = json_object_get(report, "nodes"), *node;
    json_sort(nodes, "first_rank", ASCENDING);
    double ranks = 0, elapsed_s = 0, waiting_ranks = 0;
    bool simulated = false, estimated = false, finished = true;
    size_t i;
    json_array_foreach (nodes, i, node) {
        ranks += json_measurement(node, "ranks");
        elapsed_s = fmax(elapsed_s, json_measurement(node, "elapsed_s"));
        waiting_ranks += json_measurement(node, "mpi_share") * json_measurement(node, "ranks");
        simulated |= json_is_true(json_object_get(node, "simulated"));
        finished &= !json_is_false(json_object_get(node, "finished"));
        estimated |= json_is_true(json_object_get(node, "estimated"));
    }
    json_object_set_new(report, "ranks_seen", json_integer(llround(ranks)));
    json_object_set_new(report, "finished", json_boolean(finished));
    json_object_set_new(report, "elapsed_s", json_measured(elapsed_s));
    json_object_set_new(report, "energy_j", json_measured(total_energy_j(nodes)));
    json_object_set_new(report, "mpi_share", json_measured(waiting_ranks / ranks));
    json_object_set_new(report, "simulated", json_boolean(simulated));
    json_object_set_new(report, "estimated", json_boolean(estimated));
    total_outcomes(report, nodes);

    /* Last, so that whoever opens the file sees the job's figures first. */
    json_incref(nodes);
    json_object_del(report, "nodes");
    json_object_set_new(report, "nodes", nodes);
}
