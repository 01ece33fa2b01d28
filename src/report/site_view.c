#include "report/summary.h"
#include "report/view.h"

#include <math.h>

static void introduce(const json_t *site, FILE *out)
{
    const json_t *total;
    size_t i;
    json_array_foreach (json_object_get(site, "totals"), i, total) {
        const json_t *saved = json_object_get(total, "saved");
        const json_t *worst = json_object_get(total, "worst_slowdown");
        const double kwh = json_measurement(total, "energy_kwh");
        listing_line(out, "Jobs: %.0f, in %.1f node hours%s", json_measurement(total, "jobs"),
                     json_measurement(total, "node_hours"), summary_caveat(total));
        if (isfinite(kwh))
            listing_line(out, "  used            %s in the sockets",
                         summary_energy(3.6e6 * kwh).text);
        if (saved)
            listing_line(out, "  saved           %s, or %.1f%% in the %.0f that measured it",
                         summary_energy(3.6e6 * json_measurement(saved, "kwh")).text,
                         json_measurement(json_object_get(total, "saving"), "percent"),
                         json_measurement(total, "jobs_with_saving"));
        if (worst)
            listing_line(out, "  worst slowdown  %.1f%% (%.1f to %.1f), in job %s",
                         json_measurement(worst, "percent"), json_measurement(worst, "low"),
                         json_measurement(worst, "high"), json_text_at(total, "worst_job"));
    }
}

static const struct column applications[] = {
    {"application", "application", 0},
    {"jobs", "jobs", 0},
    {"node_hours", "node hours", 2},
    {"energy_kwh", "used, kWh", 3},
    {"saved.kwh", "saved, kWh", 3},
    {"saving.percent", "saving, %", 1},
    {.key = "saving.low"},
    {.key = "saving.high"},
    {.key = "jobs_with_saving"},
    {"worst_slowdown.percent", "worst slowdown, %", 1},
    {.key = "worst_job"},
    {.key = "over_budget"},
    {.key = "unfinished"},
    {"simulated", "simulated", 0},
    {"estimated", "estimated", 0},
    {},
};

static const struct column jobs[] = {
    {.key = "job"},
    {"application", "application", 0},
    {.key = "day"},
    {.key = "policy"},
    {"nodes", "nodes", 0},
    {.key = "ranks"},
    {.key = "elapsed_s"},
    {.key = "energy_kwh"},
    {.key = "saved.kwh"},
    ESTIMATE_COLUMNS("saving"),
    {"slowdown.percent", "slowdown, %", 1},
    {.key = "slowdown.low"},
    {.key = "slowdown.high"},
    {"budget_percent", "budget, %", 1},
    {.key = "finished"},
    {"simulated", "simulated", 0},
    {.key = "estimated"},
    {"file", "file", 0},
    {},
};

static const struct view_table tables[] = {
    {"applications", "By application", .columns = applications},
    {"slowest", "The jobs that were slowed most", .columns = jobs},
    {"jobs", .columns = jobs},
    {},
};

const struct view site_view = {"site", introduce, .tables = tables};
