#include "harness/presentation.h"

#include "base/common.h"
#include "base/error.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

/* In percentage points. A wider interval says nothing, at great length. */
static constexpr double widest_shown = 200;

static const char *const changes[] = {"saving", "slowdown", "edp_saving"};

struct widths {
    int name, columns[COUNT_OF(changes)];
};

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

static struct error format_change(const json_t *row, int column)
{
    const json_t *change = json_object_get(row, changes[column]);
    const double percent = json_measurement(change, "percent");
    const double low = json_measurement(change, "low"), high = json_measurement(change, "high");
    struct error cell = {"      -"};
    if (!isnan(percent))
        error_set(&cell, "%+6.1f%%", percent);
    if (high - low > widest_shown)
        error_set(&cell, "%s (too noisy)", cell.text);
    else if (!isnan(low))
        error_set(&cell, "%s (%.1f to %.1f)", cell.text, low, high);
    return cell;
}

static void widen(struct widths *widths, const json_t *rows, const char *name_key)
{
    const json_t *row;
    size_t i;
    json_array_foreach (rows, i, row) {
        widths->name = MAX(widths->name, print_text(json_text_at(row, name_key), nullptr));
        for (int c = 0; c < COUNT_OF(changes); c++)
            widths->columns[c] = MAX(widths->columns[c], (int)strlen(format_change(row, c).text));
    }
}

static void print_row(const json_t *row, const char *name_key, const struct widths *widths,
                      FILE *out)
{
    fputs("  ", out);
    int gap = widths->name - print_text(json_text_at(row, name_key), out);
    for (int c = 0; c < COUNT_OF(changes); c++) {
        fprintf(out, "%*s", gap + 1, "");
        gap = widths->columns[c] - fprintf(out, "%s", format_change(row, c).text);
    }
    if (json_measurement(row, "failed") > 0)
        fprintf(out, "%*s%.0f did not pass", gap + 2, "", json_measurement(row, "failed"));
    putc('\n', out);
}

static void print_application(const json_t *application, const struct widths *widths, FILE *out)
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
    for (size_t v = 1; v < json_array_size(cells); v++)
        print_row(json_array_get(cells, v), "variant", widths, out);
}

void results_print(const json_t *results, FILE *out)
{
    const json_t *applications = json_object_get(results, "applications");
    const json_t *variants = json_object_get(results, "variants"), *member;
    const double repeats = json_measurement(results, "repeats");
    struct widths widths = {0, {16, 16, 16}};
    size_t i;
    widen(&widths, variants, "name");
    json_array_foreach (applications, i, member)
        widen(&widths, json_object_get(member, "results"), "variant");

    print_text(json_text_at(results, "suite"), out);
    fprintf(out, "%s: %.0f repeat%s, 95%% confidence intervals\n\n",
            json_is_true(json_object_get(results, "simulated")) ? " (simulated)" : "", repeats,
            repeats == 1 ? "" : "s");
    fprintf(out, "%*s%-*s%-*s%s\n", widths.name + 4, "", widths.columns[0] + 1, "energy saved",
            widths.columns[1] + 1, "slowdown", "energy-delay saved");
    json_array_foreach (applications, i, member)
        print_application(member, &widths, out);
    if (json_array_size(applications) > 1) {
        fputs("All applications\n", out);
        for (i = 1; (member = json_array_get(variants, i)); i++)
            print_row(member, "name", &widths, out);
    }
    putc('\n', out);
    print_text(json_text_at(results, "verdict"), out);
    putc('\n', out);
}
