#include "harness/presentation.h"

#include "base/common.h"
#include "table/writer.h"

static const char *origin(const json_t *results)
{
    return json_is_true(json_object_get(results, "simulated"))   ? "simulated"
           : json_is_true(json_object_get(results, "estimated")) ? "estimated"
                                                                 : "measured";
}

static const struct figure {
    const char *key, *middle, *column;
} figures[] = {{"energy_j", "mean", "energy_j"},
               {"elapsed_s", "mean", "elapsed_s"},
               {"saving", "percent", "saving_percent"},
               {"slowdown", "percent", "slowdown_percent"},
               {"edp_saving", "percent", "edp_saving_percent"}};

static void write_cell(struct table_writer *writer, const json_t *cell)
{
    table_write_text(writer, json_text_at(cell, "variant"));
    table_write_number(writer, json_measurement(cell, "runs"));
    table_write_number(writer, json_measurement(cell, "failed"));
    for (int f = 0; f < COUNT_OF(figures); f++) {
        const json_t *figure = json_object_get(cell, figures[f].key);
        table_write_number(writer, json_measurement(figure, figures[f].middle));
        table_write_number(writer, json_measurement(figure, "low"));
        table_write_number(writer, json_measurement(figure, "high"));
    }
}

void results_write_csv(const json_t *results, FILE *out)
{
    struct table_writer writer = {.out = out};
    const json_t *application, *cell;
    size_t a, v;
    fputs("origin,application,variant,runs,failed", out);
    for (int f = 0; f < COUNT_OF(figures); f++)
        fprintf(out, ",%1$s,%1$s_low,%1$s_high", figures[f].column);
    table_end_row(&writer);
    json_array_foreach (json_object_get(results, "applications"), a, application) {
        json_array_foreach (json_object_get(application, "results"), v, cell) {
            table_write_text(&writer, origin(results));
            table_write_text(&writer, json_text_at(application, "name"));
            write_cell(&writer, cell);
            table_end_row(&writer);
        }
    }
}

void results_write_runs_csv(const json_t *results, FILE *out)
{
    static const char *const keys[] = {"application", "variant",   "repeat",        "status",
                                       "energy_j",    "elapsed_s", "application_s", "mean_cap_w",
                                       "found_cap_w", "ranks",     "nodes",         "host",
                                       "ended",       "detail",    "report"};
    struct table_writer writer = {.out = out};
    const json_t *run;
    size_t i;
    table_write_text(&writer, "origin");
    for (int k = 0; k < COUNT_OF(keys); k++)
        table_write_text(&writer, keys[k]);
    table_end_row(&writer);
    json_array_foreach (json_object_get(results, "runs"), i, run) {
        table_write_text(&writer, origin(results));
        for (int k = 0; k < COUNT_OF(keys); k++) {
            if (json_is_string(json_object_get(run, keys[k])))
                table_write_text(&writer, json_text_at(run, keys[k]));
            else
                table_write_number(&writer, json_measurement(run, keys[k]));
        }
        table_end_row(&writer);
    }
}
