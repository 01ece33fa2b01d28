#include "report/curve.h"
#include "report/job_rows.h"
#include "report/report.h"
#include "report/summary.h"
#include "report/view.h"

#include <math.h>

static void print_estimate(const char *name, struct estimate estimate, const char *remark,
                           FILE *out)
{
    if (!isnan(estimate.percent))
        listing_line(out, "  %-12s%5.1f%%  (%.1f to %.1f)  %s", name, estimate.percent,
                     estimate.low, estimate.high, remark);
}

static void print_outcome(const json_t *report, FILE *out)
{
    const struct outcome outcome = report_outcome(report);
    char budget[64] = "";
    if (json_is_number(json_object_get(report, "budget_percent")))
        snprintf(budget, sizeof budget, "of a budget of %g%%",
                 json_measurement(report, "budget_percent"));
    print_estimate("saving", outcome.saving, "of the sockets' energy", out);
    print_estimate("node saving", outcome.node_saving, "of the whole nodes' energy", out);
    print_estimate("slowdown", outcome.slowdown, budget, out);
    if (outcome.status[0])
        listing_line(out, "  %s", outcome.status);
    else if (isnan(outcome.saving.percent))
        listing_line(out, "  Saving and slowdown are not measured: only policy auto does that.");
}

static void print_power(const json_t *report, FILE *out)
{
    static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    enum { WIDTH = 60 };
    double watts[WIDTH], peak_w = 0;
    if (report_power_curve(report, watts, WIDTH) < 0)
        return;
    for (int i = 0; i < WIDTH; i++)
        peak_w = fmax(peak_w, watts[i]);
    fprintf(out, "  %-12s", "power");
    for (int i = 0; i < WIDTH; i++)
        fputs(watts[i] > 0 && isfinite(peak_w) ? bars[lround(7 * (watts[i] / peak_w))] : " ", out);
    fprintf(out, "  up to %.0f W\n", peak_w);
}

static void print_waiting(const json_t *report, FILE *out)
{
    json_t *ranks = job_rank_rows(report);
    json_sort(ranks, "mpi_percent", ASCENDING);
    const size_t count = json_array_size(ranks);
    const json_t *least = json_array_get(ranks, 0), *most = json_array_get(ranks, count - 1);
    if (count > 1)
        fprintf(out, "  %-12sfrom %.0f%% (rank %.0f) to %.0f%% (rank %.0f)\n", "in MPI",
                json_measurement(least, "mpi_percent"), json_measurement(least, "rank"),
                json_measurement(most, "mpi_percent"), json_measurement(most, "rank"));
    json_decref(ranks);
}

static void introduce(const json_t *report, FILE *out)
{
    listing_line(out, "%s, job %s, policy %s%s", json_text_at(report, "application"),
                 json_text_at(report, "job"), json_text_at(report, "policy"),
                 summary_caveat(report));
    if (json_is_false(json_object_get(report, "finished")))
        listing_line(out,
                     "  Unfinished: the job was killed or still runs. This is its last snapshot.");
    print_outcome(report, out);
    putc('\n', out);
    listing_line(out, "  %s", summary_totals(report).text);
    print_power(report, out);
    print_waiting(report, out);
}

static json_t *warning_rows(const json_t *report)
{
    json_t *rows = json_array(), *node;
    size_t i;
    json_array_foreach (json_object_get(report, "nodes"), i, node)
        if (*json_text_at(node, "warning"))
            json_array_append(rows, node);
    return rows;
}

static const struct column sockets[] = {
    {"host", "host", 0},
    {"socket", "socket", 0},
    {"ranks", "ranks", 0},
    {"mode", "mode", 0},
    {"found_cap_w", "cap found, W", 0},
    {"mean_cap_w", "mean cap, W", 0},
    {"mean_power_w", "mean power, W", 0},
    {.key = "energy_j"},
    {.key = "elapsed_s"},
    {"cap_changes", "changes", 0},
    {.key = "reason"},
    ESTIMATE_COLUMNS("saving"),
    ESTIMATE_COLUMNS("slowdown"),
    {.key = "finished"},
    ORIGIN_COLUMNS,
    {},
};

static const struct column reasons[] = {
    {"reason", "reason", 0},
    {"time_percent", "time, %", 1},
    {"mean_cap_w", "mean cap, W", 0},
    {"mean_power_w", "mean power, W", 0},
    ORIGIN_COLUMNS,
    {},
};

static const struct column phases[] = {
    {"host", "host", 0},
    {"socket", "socket", 0},
    {"phase", "phase", 0},
    {"seconds", "seconds", 1},
    {"mean_cap_w", "mean cap, W", 0},
    {"mean_power_w", "mean power, W", 0},
    {"mpi_percent", "in MPI, %", 0},
    ORIGIN_COLUMNS,
    {},
};

static const struct column history[] = {
    {.key = "host"},  {.key = "socket"},
    {.key = "t_s"},   {.key = "power_w"},
    {.key = "cap_w"}, {.key = "mpi_percent"},
    {.key = "phase"}, {.key = "reason"},
    ORIGIN_COLUMNS,   {},
};

static const struct column ranks[] = {
    {.key = "host"}, {.key = "rank"}, {.key = "mpi_percent"}, ORIGIN_COLUMNS, {}};

static const struct column warnings[] = {{"host", "host", 0}, {"warning", "warning", 0}, {}};

static const struct view_table tables[] = {
    {"sockets", "Sockets", sockets, job_socket_rows},
    {"reasons", "Why each cap was chosen", reasons, job_reason_rows},
    {"phases", "Phases", phases, job_phase_rows},
    {"warnings", "Warnings", warnings, warning_rows},
    {"history", nullptr, history, job_history_rows},
    {"ranks", nullptr, ranks, job_rank_rows},
    {},
};

const struct view job_view = {"job", introduce, .tables = tables};
