#include "harness/presentation.h"

#include "base/common.h"
#include "base/file.h"
#include "table/writer.h"

#include <math.h>

enum { COLUMN_WIDTH = 25 };

static const char *const changes[] = {"saving", "slowdown", "edp_saving"};

/* Prints text that must not steer the terminal. Returns its width; with no `out`, only that. */
static int print_text(const char *text, FILE *out)
{
    int width = 0;
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++) {
        width += (*byte & 0xc0) != 0x80;
        if (out)
            putc(*byte < ' ' || *byte == 0x7f ? '?' : *byte, out);
    }
    return width;
}

static void print_mean(const json_t *mean, int decimals, const char *unit, FILE *out)
{
    const double middle = json_measurement(mean, "mean");
    const double margin = json_measurement(mean, "high") - middle;
    fprintf(out, "%.*f", decimals, middle);
    if (!isnan(margin))
        fprintf(out, " +- %.*f", decimals, margin);
    fputs(unit, out);
}

static void print_row(const char *name, int name_width, const json_t *row, FILE *out)
{
    fputs("  ", out);
    int gap = name_width - print_text(name, out);
    for (int c = 0; c < COUNT_OF(changes); c++) {
        const json_t *change = json_object_get(row, changes[c]);
        const double percent = json_measurement(change, "percent");
        fprintf(out, "%*s", (gap > 0 ? gap : 0) + 1, "");
        gap = COLUMN_WIDTH - 1;
        gap -= isnan(percent) ? fprintf(out, "%7s", "-") : fprintf(out, "%+6.1f%%", percent);
        if (!isnan(json_measurement(change, "low")))
            gap -= fprintf(out, " (%.1f to %.1f)", json_measurement(change, "low"),
                           json_measurement(change, "high"));
    }
    if (json_measurement(row, "failed") > 0)
        fprintf(out, "%*s%.0f did not pass", (gap > 0 ? gap : 0) + 1, "",
                json_measurement(row, "failed"));
    putc('\n', out);
}

static void print_application(const json_t *application, int name_width, FILE *out)
{
    const json_t *cells = json_object_get(application, "results");
    const json_t *baseline = json_array_get(cells, 0);
    print_text(json_text_at(application, "name"), out);
    fputs(": uncapped ", out);
    if (json_measurement(baseline, "runs") > 0) {
        print_mean(json_object_get(baseline, "energy_j"), 0, " J in ", out);
        print_mean(json_object_get(baseline, "elapsed_s"), 2, " s", out);
    } else {
        fputs("not measured", out);
    }
    if (json_measurement(baseline, "failed") > 0)
        fprintf(out, "; %.0f did not pass", json_measurement(baseline, "failed"));
    putc('\n', out);
    for (size_t v = 1; v < json_array_size(cells); v++) {
        const json_t *cell = json_array_get(cells, v);
        print_row(json_text_at(cell, "variant"), name_width, cell, out);
    }
}

void results_print(const json_t *results, FILE *out)
{
    const json_t *applications = json_object_get(results, "applications");
    const json_t *variants = json_object_get(results, "variants"), *member;
    const double repeats = json_measurement(results, "repeats");
    int name_width = 0;
    size_t i;
    json_array_foreach (variants, i, member)
        name_width = (int)fmax(name_width, print_text(json_text_at(member, "name"), NULL));

    print_text(json_text_at(results, "suite"), out);
    fprintf(out, "%s: %.0f repeat%s, 95%% confidence intervals\n\n",
            json_is_true(json_object_get(results, "simulated")) ? " (simulated)" : "", repeats,
            repeats == 1 ? "" : "s");
    fprintf(out, "%*s%-*s%-*s%s\n", name_width + 4, "", COLUMN_WIDTH, "energy saved", COLUMN_WIDTH,
            "slowdown", "energy-delay saved");
    json_array_foreach (applications, i, member)
        print_application(member, name_width, out);
    if (json_array_size(applications) > 1) {
        fputs("All applications\n", out);
        for (i = 1; (member = json_array_get(variants, i)); i++)
            print_row(json_text_at(member, "name"), name_width, member, out);
    }
    putc('\n', out);
    print_text(json_text_at(results, "verdict"), out);
    putc('\n', out);
}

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
