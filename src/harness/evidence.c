#include "harness/evidence.h"

#include "report/report.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

static int check_ranks(const json_t *report, const json_t *application, struct error *why)
{
    const double ranks = json_measurement(report, "ranks");
    const double seen = json_measurement(report, "ranks_seen");
    const double asked = json_measurement(application, "ranks");
    if (!isnan(asked) && ranks != asked)
        return error_set(why, "the job had %.0f ranks, not %.0f; does the launcher suit its MPI?",
                         ranks, asked);
    if (seen != ranks)
        return error_set(why,
                         "the report covers %.0f of %.0f ranks; do all nodes share its directory?",
                         seen, ranks);
    if (json_is_false(json_object_get(report, "finished")))
        return error_set(why, "the job did not reach MPI_Finalize");
    return 0;
}

/* A job that cannot cap runs on uncapped, which would pass for a policy that saves nothing. */
static int check_node(const json_t *node, const char *policy, struct error *why)
{
    const char *host = json_text_at(node, "host"), *warning = json_text_at(node, "warning");
    const json_t *socket;
    size_t i;
    if (!(json_measurement(node, "energy_j") > 0 && json_measurement(node, "elapsed_s") > 0))
        return error_set(why, "%s measured no energy; see 'pcap-mpi doctor', or try --simulate",
                         host);
    json_array_foreach (json_object_get(node, "sockets"), i, socket)
        if (json_measurement(socket, "ranks") > 0 &&
            strcmp(json_text_at(socket, "mode"), policy) != 0)
            return error_set(why, "policy %s was not in force on %s: %s", policy, host,
                             *warning ? warning : json_text_at(socket, "reason"));
    return 0;
}

static int check(const json_t *report, const json_t *application, const json_t *variant,
                 struct error *why)
{
    const json_t *node;
    size_t i;
    if (check_ranks(report, application, why) < 0)
        return -1;
    json_array_foreach (json_object_get(report, "nodes"), i, node)
        if (check_node(node, json_text_at(variant, "policy"), why) < 0)
            return -1;
    return 0;
}

static json_t *mean_of_sockets(const json_t *nodes, const char *key)
{
    double sum = 0, count = 0;
    const json_t *node, *socket;
    size_t i, j;
    json_array_foreach (nodes, i, node) {
        json_array_foreach (json_object_get(node, "sockets"), j, socket) {
            sum += json_measurement(socket, key);
            count++;
        }
    }
    return json_measured(sum / count);
}

static json_t *extract(const json_t *report)
{
    static const char *const of_job[] = {"energy_j",  "elapsed_s", "ranks",
                                         "simulated", "estimated", nullptr};
    const json_t *nodes = json_object_get(report, "nodes"), *first = json_array_get(nodes, 0);
    json_t *figures = json_pack(
        "{so so sI ss ss}", "mean_cap_w", mean_of_sockets(nodes, "mean_cap_w"), "found_cap_w",
        mean_of_sockets(nodes, "found_cap_w"), "nodes", (json_int_t)json_array_size(nodes), "host",
        json_text_at(first, "host"), "cpu", json_text_at(first, "cpu"));
    for (const char *const *key = of_job; *key; key++)
        json_object_set(figures, *key, json_object_get(report, *key));
    return figures;
}

json_t *evidence_read(const char *report_path, const json_t *application, const json_t *variant,
                      struct error *why)
{
    if (access(report_path, F_OK) < 0) {
        error_set(why,
                  "it left no report; is it a dynamically linked MPI program, and do the nodes "
                  "share this directory?");
        return nullptr;
    }
    json_t *report = report_load(report_path, why);
    json_t *figures =
        report && check(report, application, variant, why) == 0 ? extract(report) : nullptr;
    json_decref(report);
    return figures;
}
