#include "energy/terminal.h"

#include "energy/fit.h"
#include "report/json.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { SHOWN_PAIRS = 5, CELL_WIDTH = 6, MAP_WIDTH = GRID_SIDE * (CELL_WIDTH + 1) };

static const char *const titles[FORM_COUNT] = {"MZ", "GL", "LZ", "LRG"};

struct map {
    char title[MAP_WIDTH + 1];
    const json_t *values;
    int decimals;
    double hottest;
};

struct name {
    char text[COLUMN_NAME_SIZE];
};

/* A name from a user's file, with nothing in it that a terminal would obey. */
static struct name plain(const json_t *string)
{
    struct name name;
    snprintf(name.text, sizeof name.text, "%s",
             json_is_string(string) ? json_string_value(string) : "");
    for (char *letter = name.text; *letter; letter++)
        *letter = iscntrl((unsigned char)*letter) ? '?' : *letter;
    return name;
}

static struct name name_at(const json_t *object, const char *key, size_t index)
{
    return plain(json_array_get(json_object_get(object, key), index));
}

static double number_at(const json_t *object, const char *key, size_t index)
{
    return json_number_value(json_array_get(json_object_get(object, key), index));
}

static const json_t *model_of(const json_t *owner, int form)
{
    return json_object_get(json_object_get(owner, "models"), form_names[form]);
}

static void print_ranking(const json_t *result)
{
    const json_t *ranking = json_object_get(result, "ranking");
    printf("\nPairs of features, by the mean RMSE_G of their linear model\n");
    for (size_t i = 0; i < SHOWN_PAIRS && i < json_array_size(ranking); i++) {
        const json_t *pair = json_array_get(ranking, i);
        printf("  %zu. %6.2f  %s, %s\n", i + 1, json_measurement(pair, "rmse_g"),
               name_at(pair, "features", 0).text, name_at(pair, "features", 1).text);
    }
}

static void print_heading(const char *title)
{
    printf("\n%-20s", title);
    for (int form = 0; form < FORM_COUNT; form++)
        printf("%10s", titles[form]);
    putchar('\n');
}

/* A figure, or a list of zones, for each model; nothing if there is none. */
static void print_row(const char *title, const json_t *owner, const char *key)
{
    if (json_is_null(json_object_get(model_of(owner, 0), key)))
        return;
    printf("  %-18s", title);
    for (int form = 0; form < FORM_COUNT; form++) {
        const json_t *value = json_object_get(model_of(owner, form), key);
        char cell[32] = "";
        int length = 0;
        if (json_is_number(value))
            snprintf(cell, sizeof cell, "%.1f", json_number_value(value));
        for (size_t i = 0; i < json_array_size(value); i++)
            length += sprintf(cell + length, "%s%.0f", i ? "," : "",
                              json_number_value(json_array_get(value, i)));
        printf(" %9s", cell);
    }
    putchar('\n');
}

static double highest(const json_t *values)
{
    double most = 0;
    for (size_t i = 0; i < json_array_size(values); i++)
        most = fmax(most, json_number_value(json_array_get(values, i)));
    return most;
}

static void print_cell(const struct map *map, int zone, bool colour)
{
    static const int backgrounds[] = {230, 229, 222, 215, 209, 203};
    static const char marks[] = " .:+*#";
    const json_t *value = json_array_get(map->values, zone);
    if (!json_is_number(value)) {
        printf("%*s ", CELL_WIDTH, "-");
        return;
    }
    const double number = json_number_value(value);
    const int heat = map->hottest > 0 ? (int)lround(number / map->hottest * 5) : 0;
    char text[32];
    if (snprintf(text, sizeof text, "%*.*f", CELL_WIDTH, map->decimals, number) > CELL_WIDTH)
        snprintf(text, sizeof text, "%*.0e", CELL_WIDTH, number);
    if (colour)
        printf("\033[38;5;16;48;5;%dm%s \033[0m", backgrounds[heat], text);
    else
        printf("%s%c", text, marks[heat]);
}

static void print_maps(const struct map maps[2], bool colour)
{
    printf("\n  %-*s    %s\n", MAP_WIDTH, maps[0].title, maps[1].title);
    for (int row = GRID_SIDE; row-- > 0; putchar('\n')) {
        for (int m = 0; m < 2; m++) {
            fputs(m ? "   |" : " |", stdout);
            for (int column = 0; column < GRID_SIDE; column++)
                print_cell(&maps[m], column + GRID_SIDE * row, colour);
        }
    }
}

/* The models share a scale, so that their maps compare. */
static void print_heat_maps(const json_t *trace, bool colour)
{
    const json_t *points = json_object_get(trace, "points");
    print_maps((struct map[]){{"Points", points, 0, highest(points)},
                              {"Mean, scaled", json_object_get(trace, "mean_scaled"), 3, 1}},
               colour);
    static const char *const keys[] = {"rmse_z", "rmse_z_star"};
    struct map maps[2] = {{.decimals = 1}, {.decimals = 1}};
    for (int form = 0; form < FORM_LRG; form++)
        for (int m = 0; m < 2; m++)
            maps[m].hottest =
                fmax(maps[m].hottest, highest(json_object_get(model_of(trace, form), keys[m])));
    for (int form = 0; form < FORM_LRG; form++) {
        for (int m = 0; m < 2; m++) {
            snprintf(maps[m].title, sizeof maps[m].title, "%s: RMSE_Z%s", titles[form],
                     m ? "*" : "");
            maps[m].values = json_object_get(model_of(trace, form), keys[m]);
        }
        print_maps(maps, colour);
    }
}

static void print_formula(const json_t *formula, const json_t *result, const char *names)
{
    printf("%.5g", json_measurement(formula, "constant"));
    for (size_t i = 0; i < json_array_size(json_object_get(formula, "slopes")); i++) {
        const double slope = number_at(formula, "slopes", i);
        if (slope != 0)
            printf(" %c %.4g %s", slope < 0 ? '-' : '+', fabs(slope),
                   name_at(result, names, i).text);
    }
}

static void print_formulas(const json_t *result, const json_t *trace)
{
    const json_t *combined = json_object_get(trace, "combined");
    printf("\nCoefficients, in the units of the columns\n");
    if (json_is_object(combined))
        printf("  L     = %.4g %s %+.4g %s (scaled: %.3f, %.3f)\n",
               number_at(combined, "weights", 0), name_at(combined, "features", 0).text,
               number_at(combined, "weights", 1), name_at(combined, "features", 1).text,
               number_at(combined, "scaled_weights", 0), number_at(combined, "scaled_weights", 1));
    fputs("  GL    = ", stdout);
    print_formula(json_object_get(model_of(trace, FORM_GL), "coefficients"), result, "features");
    fputs("\n  LRG   = ", stdout);
    print_formula(json_object_get(model_of(trace, FORM_LRG), "coefficients"), result, "candidates");
    const json_t *planes = json_object_get(model_of(trace, FORM_LZ), "coefficients");
    for (int zone = 0; zone < ZONE_COUNT; zone++) {
        const double rows = number_at(trace, "training_points", zone);
        if (rows > 0) {
            printf("\n  LZ %-2d = ", zone);
            print_formula(json_array_get(planes, zone), result, "features");
            fputs(rows < LEAST_ZONE_ROWS ? " (thin: the slopes of GL)" : "", stdout);
        }
    }
    putchar('\n');
}

static void print_trace(const json_t *result, const json_t *trace, bool colour)
{
    printf("\n== %s: %.0f rows, from %.5g to %.5g\n", plain(json_object_get(trace, "name")).text,
           json_measurement(trace, "rows"), number_at(trace, "range", 0),
           number_at(trace, "range", 1));
    print_heading("Errors, in %");
    print_row("RMSE_G", trace, "rmse_g");
    print_row("mean RMSE_Z", trace, "mean_rmse_z");
    print_row("best zones", trace, "best_zones");
    print_row("worst zones", trace, "worst_zones");
    print_row("RMSE_G, held out", trace, "held_out_rmse_g");

    printf("\nZone 0 is at the bottom left, and zone 3 at the bottom right\n");
    for (int a = 0; a < 2; a++) {
        const json_t *edges = json_array_get(json_object_get(trace, "edges"), a);
        printf("  %s, %s:", a ? "upwards" : "across", name_at(result, "features", a).text);
        for (int edge = 0; edge <= GRID_SIDE; edge++)
            printf("%s %.4g", edge ? " |" : "", json_number_value(json_array_get(edges, edge)));
        putchar('\n');
    }
    print_heat_maps(trace, colour);
    print_formulas(result, trace);
}

static void print_transfers(const json_t *transfers)
{
    if (json_array_size(transfers))
        print_heading("== On another node");
    for (size_t i = 0; i < json_array_size(transfers); i++) {
        const json_t *transfer = json_array_get(transfers, i);
        printf("from %s to %s\n", plain(json_object_get(transfer, "from")).text,
               plain(json_object_get(transfer, "to")).text);
        print_row("RMSE_G", transfer, "rmse_g");
        print_row("RMSE_G, rescaled", transfer, "rescaled_rmse_g");
    }
}

static void print_verdict(const json_t *result, const char *caveat)
{
    const bool held_out = strcmp(json_text_at(result, "validation"), "held_out") == 0;
    int best = 0;
    while (best < FORM_LRG && strcmp(form_names[best], json_text_at(result, "best")) != 0)
        best++;
    printf("\n%s wins, with an RMSE_G of %.1f%%%s on %s.\n", titles[best],
           json_measurement(model_of(result, best), held_out ? "held_out_rmse_g" : "rmse_g"),
           caveat, held_out ? "what was held out" : "the test rows of each zone");
    if (!held_out)
        puts("Zones can do worse on unseen applications; --group or --blocks tests for that.");
}

void energy_print(const json_t *result, bool colour)
{
    const char *caveat = json_is_true(json_object_get(result, "simulated")) ? " (simulated)" : "";
    const json_t *traces = json_object_get(result, "traces");
    printf("%s%s by zones of %s and %s, with %s edges\n",
           plain(json_object_get(result, "target")).text, caveat,
           name_at(result, "features", 0).text, name_at(result, "features", 1).text,
           json_text_at(result, "edges"));
    print_ranking(result);
    for (size_t t = 0; t < json_array_size(traces); t++)
        print_trace(result, json_array_get(traces, t), colour);
    print_transfers(json_object_get(result, "transfers"));
    print_verdict(result, caveat);
}
