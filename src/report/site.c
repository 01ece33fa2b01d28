#include "report/site.h"

#include "base/common.h"
#include "base/file.h"
#include "report/report.h"

#include <math.h>
#include <time.h>

enum { SLOWEST_JOBS = 10 };
static constexpr double joules_per_kwh = 3.6e6;

static json_t *day_of(double wall_s)
{
    char text[32];
    struct tm parts;
    if (!(wall_s > 0 && wall_s < 1e11))
        return json_null();
    strftime(text, sizeof text, "%F", localtime_r(&(time_t){(time_t)wall_s}, &parts));
    return json_string(text);
}

/* What a job would have used on top, had it not saved `percent`. */
static json_t *saved(double energy, double percent)
{
    return json_measured(percent < 100 ? energy * percent / (100 - percent) : NAN);
}

json_t *site_job(const json_t *report, const char *path)
{
    static const char *const kept[] = {"application", "job",       "policy",   "budget_percent",
                                       "ranks",       "elapsed_s", "finished", "simulated",
                                       "estimated",   "saving",    "slowdown"};
    const double nodes = json_array_size(json_object_get(report, "nodes"));
    const double kwh = json_measurement(report, "energy_j") / joules_per_kwh;
    const struct estimate saving = report_outcome(report).saving;
    json_t *job =
        json_pack("{so so so so so s{so so so}}", "file", json_text(path), "day",
                  day_of(json_measurement(report, "started")), "nodes", json_rounded(nodes),
                  "node_hours", json_measured(nodes * json_measurement(report, "elapsed_s") / 3600),
                  "energy_kwh", json_measured(kwh), "saved", "kwh", saved(kwh, saving.percent),
                  "low", saved(kwh, saving.low), "high", saved(kwh, saving.high));
    for (int i = 0; i < COUNT_OF(kept); i++)
        json_object_set(job, kept[i], json_object_get(report, kept[i]));
    return job;
}

static void add_job(json_t *total, const json_t *job)
{
    const json_t *own = json_object_get(job, "saved");
    const double slowdown = report_outcome(job).slowdown.percent;
    json_add(total, "jobs", 1);
    json_add(total, "unfinished", json_is_false(json_object_get(job, "finished")));
    json_add(total, "over_budget", slowdown > json_measurement(job, "budget_percent"));
    json_add(total, "node_hours", json_measurement(job, "node_hours"));
    json_add(total, "energy_kwh", json_measurement(job, "energy_kwh"));
    json_add(total, "jobs_with_saving", isfinite(json_measurement(own, "kwh")));
    if (isfinite(json_measurement(own, "kwh"))) {
        json_t *sum = json_entry(total, "saved");
        json_add(sum, "kwh", json_measurement(own, "kwh"));
        json_add(sum, "low", json_measurement(own, "low"));
        json_add(sum, "high", json_measurement(own, "high"));
        json_add(sum, "beside_kwh", json_measurement(job, "energy_kwh"));
    }
    if (isfinite(slowdown) &&
        !(slowdown <= json_measurement(json_object_get(total, "worst_slowdown"), "percent"))) {
        json_object_set(total, "worst_slowdown", json_object_get(job, "slowdown"));
        json_object_set(total, "worst_job", json_object_get(job, "job"));
    }
    if (json_is_true(json_object_get(job, "estimated")))
        json_object_set(total, "estimated", json_true());
}

static json_t *share_saved(const json_t *sum, const char *key)
{
    const double kwh = json_measurement(sum, key);
    return json_measured(100 * kwh / (kwh + json_measurement(sum, "beside_kwh")));
}

/* One total for each value under `key`; with "", one for all. */
static json_t *total_by(const json_t *jobs, const char *key)
{
    json_t *groups = json_object(), *job, *total;
    size_t i;
    json_array_foreach (jobs, i, job) {
        const bool simulated = json_is_true(json_object_get(job, "simulated"));
        total = json_entry(groups, path_format("%d %s", simulated, json_text_at(job, key)).text);
        json_object_set(total, key, json_object_get(job, key));
        json_object_set(total, "simulated", json_boolean(simulated));
        add_job(total, job);
    }
    json_t *totals = json_values(groups);
    json_decref(groups);
    json_array_foreach (totals, i, total) {
        const json_t *sum = json_object_get(total, "saved");
        if (sum)
            json_object_set_new(total, "saving",
                                json_pack("{so so so}", "percent", share_saved(sum, "kwh"), "low",
                                          share_saved(sum, "low"), "high",
                                          share_saved(sum, "high")));
    }
    json_sort(totals, "energy_kwh", DESCENDING);
    return totals;
}

static json_t *slowest(const json_t *jobs)
{
    json_t *slowed = json_array(), *job;
    size_t i;
    json_array_foreach (jobs, i, job) {
        const double percent = report_outcome(job).slowdown.percent;
        if (!isfinite(percent))
            continue;
        json_object_set_new(job, "slowdown_percent", json_real(percent));
        json_array_append(slowed, job);
        json_sort(slowed, "slowdown_percent", DESCENDING);
        json_array_remove(slowed, SLOWEST_JOBS);
    }
    return slowed;
}

json_t *site_total(json_t *jobs)
{
    return json_pack("{ss so so so so sO}", "kind", "site", "totals", total_by(jobs, ""),
                     "applications", total_by(jobs, "application"), "days", total_by(jobs, "day"),
                     "slowest", slowest(jobs), "jobs", jobs);
}
