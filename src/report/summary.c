#include "report/summary.h"

#include "report/report.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const char *plural(double count)
{
    return count == 1 ? "" : "s";
}

const char *summary_caveat(const json_t *report)
{
    static const char *const caveats[2][2] = {{"", " (estimated)"},
                                              {" (simulated)", " (simulated, estimated)"}};
    return caveats[json_is_true(json_object_get(report, "simulated"))]
                  [json_is_true(json_object_get(report, "estimated"))];
}

/* The node with rank 0 has said its warning already; the others kept theirs for now. */
static bool print_warning(const json_t *nodes)
{
    const json_t *first = json_array_get(nodes, 0), *example = nullptr, *node;
    const char *said =
        json_measurement(first, "first_rank") == 0 ? json_text_at(first, "warning") : "";
    size_t i, count = 0;
    json_array_foreach (nodes, i, node) {
        const char *warning = json_text_at(node, "warning");
        if (*warning && strcmp(warning, said) != 0 && count++ == 0)
            example = node;
    }
    if (count > 1)
        say("%s: %s (%zu nodes have warnings)", json_text_at(example, "host"),
            json_text_at(example, "warning"), count);
    else if (count == 1)
        say("%s: %s", json_text_at(example, "host"), json_text_at(example, "warning"));
    return *said || count > 0;
}

struct phrase summary_energy(double joules)
{
    const bool large = fabs(joules) >= 3.6e6;
    struct phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%.2f %s", joules / (large ? 3.6e6 : 1e3),
             large ? "kWh" : "kJ");
    return phrase;
}

struct phrase summary_totals(const json_t *report)
{
    const double nodes = (double)json_array_size(json_object_get(report, "nodes"));
    const double ranks = json_measurement(report, "ranks");
    const double seen = json_measurement(report, "ranks_seen");
    const double energy_j = json_measurement(report, "energy_j");
    const double elapsed_s = json_measurement(report, "elapsed_s");
    char some[32] = "", energy[80] = "energy not measured";
    if (seen < ranks)
        snprintf(some, sizeof some, "%.0f of ", seen);
    if (isfinite(energy_j))
        snprintf(energy, sizeof energy, "%.24s in the sockets at %.0f W",
                 summary_energy(energy_j).text, energy_j / elapsed_s);
    struct phrase phrase;
    snprintf(phrase.text, sizeof phrase.text,
             "%s%.0f rank%s on %.0f node%s, %.1f s, %.0f%% of it in MPI, %s", some, ranks,
             plural(ranks), nodes, plural(nodes), elapsed_s,
             100 * json_measurement(report, "mpi_share"), energy);
    return phrase;
}

/* Returns whether any socket was capped. */
static bool print_caps(const json_t *report, const json_t *nodes)
{
    int sockets = 0, capped = 0;
    double mean_w = 0, found_w = 0;
    const char *why_not = nullptr;
    const json_t *node, *socket;
    size_t i, j;
    json_array_foreach (nodes, i, node) {
        json_array_foreach (json_object_get(node, "sockets"), j, socket) {
            sockets++;
            if (json_is_true(json_object_get(socket, "capped"))) {
                capped++;
                mean_w += json_measurement(socket, "mean_cap_w");
                found_w += json_measurement(socket, "found_cap_w");
            } else if (!why_not && json_measurement(socket, "ranks") > 0 &&
                       !*json_text_at(node, "warning")) {
                why_not = json_text_at(socket, "reason");
            }
        }
    }
    const char *policy = json_text_at(report, "policy");
    if (capped)
        say("policy %s capped %d of %d socket%s, to %.0f W on average from %.0f W%s", policy,
            capped, sockets, plural(sockets), mean_w / capped, found_w / capped,
            summary_caveat(report));
    else if (why_not)
        say("policy %s capped nothing: %s", policy,
            *json_text_at(report, "status") ? json_text_at(report, "status") : why_not);
    return capped;
}

static void print_outcome(const json_t *report)
{
    const struct outcome outcome = report_outcome(report);
    const struct estimate saving = outcome.saving, slowdown = outcome.slowdown;
    if (!isnan(saving.percent) && !isnan(slowdown.percent))
        say("saved %.1f%% of the sockets' energy (%.1f to %.1f), and ran %.1f%% slower (%.1f to "
            "%.1f)%s",
            saving.percent, saving.low, saving.high, slowdown.percent, slowdown.low, slowdown.high,
            summary_caveat(report));
}

void summary_print(const json_t *report, const char *path)
{
    const json_t *nodes = json_object_get(report, "nodes");
    /* Where we could neither cap nor measure, the warning is all that is worth the user's time. */
    if (print_warning(nodes) && !json_is_string(json_object_get(json_array_get(nodes, 0), "meter")))
        return;
    say("%s%s", summary_totals(report).text, summary_caveat(report));
    if (print_caps(report, nodes))
        print_outcome(report);
    if (path)
        say("report: %s", path);
}
