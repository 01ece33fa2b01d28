#include "cli/report_views.h"

#include "base/common.h"
#include "energy/terminal.h"
#include "harness/presentation.h"
#include "learn/evaluation.h"
#include "report/summary.h"

#include <string.h>

/* One row for each member of `list` in each of an evaluation's tests. */
static json_t *rows_of_tests(const json_t *evaluation, const char *list)
{
    json_t *rows = json_array(), *test, *value;
    const char *test_name, *name;
    json_object_foreach ((json_t *)evaluation, test_name, test)
        json_object_foreach (json_object_get(test, list), name, value) {
            json_t *row =
                json_is_object(value) ? json_copy(value) : json_pack("{sO}", "mae_added", value);
            json_object_set_new(row, "test", json_string(test_name));
            json_object_set_new(row, "name", json_string(name));
            json_object_set(row, "simulated", json_object_get(evaluation, "simulated"));
            json_array_append_new(rows, row);
        }
    return rows;
}

static json_t *application_rows(const json_t *evaluation)
{
    return rows_of_tests(evaluation, "applications");
}

static json_t *importance_rows(const json_t *evaluation)
{
    return rows_of_tests(evaluation, "importance");
}

static const struct column applications[] = {
    {.key = "test"},
    {.key = "name"},
    {.key = "rows"},
    {.key = "mae"},
    {.key = "saving_percent"},
    {.key = "regret_percent"},
    {.key = "overshoot_rows_percent"},
    {.key = "simulated"},
    {},
};

static const struct column importance[] = {
    {.key = "test"}, {.key = "name"}, {.key = "mae_added"}, {.key = "simulated"}, {}};

static const struct view_table evaluation_tables[] = {
    {"applications", nullptr, applications, application_rows},
    {"importance", nullptr, importance, importance_rows},
    {},
};

static json_t *zone_rows(const json_t *result)
{
    json_t *rows = json_array(), *trace, *points, *model;
    const char *name;
    size_t t, zone;
    json_array_foreach (json_object_get(result, "traces"), t, trace)
        json_object_foreach (json_object_get(trace, "models"), name, model)
            json_array_foreach (json_object_get(trace, "points"), zone, points)
                json_array_append_new(rows,
                                      json_pack("{sO? ss si sO sO? sO? sO? sO?}", "trace",
                                                json_object_get(trace, "name"), "model", name,
                                                "zone", (int)zone, "points", points, "mean",
                                                json_element(trace, "mean", zone), "rmse_z",
                                                json_element(model, "rmse_z", zone), "rmse_z_star",
                                                json_element(model, "rmse_z_star", zone),
                                                "simulated", json_object_get(result, "simulated")));
    return rows;
}

static const struct column zones[] = {
    {.key = "trace"},       {.key = "model"},     {.key = "zone"},
    {.key = "points"},      {.key = "mean"},      {.key = "rmse_z"},
    {.key = "rmse_z_star"}, {.key = "simulated"}, {},
};

static const struct view_table energy_tables[] = {{"zones", nullptr, zones, zone_rows}, {}};

static void introduce_energy(const json_t *result, FILE *out)
{
    (void)out; /* It is stdout. */
    energy_print(result, false);
}

static void introduce_file(const json_t *result, FILE *out)
{
    listing_line(out, "%s%s", json_text_at(result, "file"), summary_caveat(result));
}

static const struct column trials[] = {
    {"mae", "MAE", 4}, {"recipe", "recipe", 0}, {.key = "simulated"}, {}};
static const struct view_table tuning_tables[] = {{"rows", "Recipes", .columns = trials}, {}};

static const struct column members[] = {{"application", "application", 0},
                                        {"cluster", "cluster", 0},
                                        {"rows", "rows", 0},
                                        {.key = "simulated"},
                                        {}};
static const struct view_table cluster_tables[] = {
    {"rows", "Clusters; -1 is noise", .columns = members}, {}};

const struct view *report_view_of(const json_t *result)
{
    static const struct view benchmark = {"benchmark", results_print,
                                          .write_csv = results_write_csv};
    static const struct view forest = {"forest", evaluation_print, .tables = evaluation_tables};
    static const struct view network = {"mlp", evaluation_print, .tables = evaluation_tables};
    static const struct view energy = {"energy", introduce_energy, .tables = energy_tables};
    static const struct view tuning = {"tuning", introduce_file, .tables = tuning_tables};
    static const struct view clusters = {"clusters", introduce_file, .tables = cluster_tables};
    static const struct view *const views[] = {&job_view, &site_view, &benchmark, &forest,
                                               &network,  &energy,    &tuning,    &clusters};
    for (int i = 0; i < COUNT_OF(views); i++)
        if (strcmp(views[i]->kind, json_text_at(result, "kind")) == 0)
            return views[i];
    return nullptr;
}
