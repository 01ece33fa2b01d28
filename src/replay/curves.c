/* Workloads from a CSV file of runs under caps. */
#include "replay/workload.h"

#include "table/table.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CURVES = 1000, NAME_COLUMNS = 2, FIGURES = 3, SPELLINGS = 3 };

/* The first spelling that the file has is used; an error names the last. */
static const char *const figure_columns[FIGURES][SPELLINGS] = {
    {"cap_per_socket_w", "cap", "cap_w"},
    {"time_per_iteration_ms", "time", "time_s"},
    {"pkg_power_per_socket_w", "power", "power_w"},
};
static const char *const name_columns[NAME_COLUMNS] = {"app", "campaign"};

/* Between the runs of one curve; a larger ratio is a mistake of units, and would never finish. */
static constexpr double most_slowing = 100;

struct source {
    struct table *table;
    const double *figures[FIGURES];
    const struct labels *labels[NAME_COLUMNS];
};

static int find_columns(struct source *source, struct error *error)
{
    struct table *table = source->table;
    for (int f = 0; f < FIGURES; f++) {
        int column = -1;
        for (int i = 0; i < SPELLINGS - 1 && column < 0; i++)
            column = table_find(table, figure_columns[f][i]);
        if (column < 0)
            column = table_require(table, figure_columns[f][SPELLINGS - 1], error);
        if (column < 0)
            return -1;
        source->figures[f] = table_numbers(table, column, error);
        if (!source->figures[f])
            return -1;
        for (int row = 0; row < table_rows(table); row++)
            if (!(source->figures[f][row] >= 1e-9 && source->figures[f][row] <= 1e9)) {
                error_set(error, "%s:%d: %s must be a positive number, 1e9 at most",
                          table_path(table), table_line(table, row), table_name(table, column));
                return -1;
            }
    }
    for (int n = 0; n < NAME_COLUMNS; n++) {
        int column = table_find(table, name_columns[n]);
        if (column >= 0 && !(source->labels[n] = table_labels(table, column, error)))
            return -1;
    }
    return 0;
}

static bool is_same_curve(const struct source *source, int a, int b)
{
    for (int n = 0; n < NAME_COLUMNS; n++)
        if (source->labels[n] && source->labels[n]->of_row[a] != source->labels[n]->of_row[b])
            return false;
    return true;
}

/* A name ends up in a Markdown table on a terminal, where it must stay text. */
static void name_curve(const struct source *source, int row, char name[WORKLOAD_NAME_SIZE])
{
    const struct labels *app = source->labels[0], *campaign = source->labels[1];
    snprintf(name, WORKLOAD_NAME_SIZE, "%s%s%s", app ? app->names[app->of_row[row]] : "curve",
             campaign ? "/" : "", campaign ? campaign->names[campaign->of_row[row]] : "");
    for (char *letter = name; *letter; letter++)
        if (iscntrl((unsigned char)*letter) || strchr("|<[`", *letter))
            *letter = '_';
}

/* Makes a workload of the rows like `first`, and marks them as taken. */
static int read_curve(const struct source *source, int first, bool *taken,
                      struct sweep_point *points, struct workload *workload, struct error *error)
{
    int count = 0;
    bool varied = false;
    for (int row = first; row < table_rows(source->table); row++) {
        if (!taken[row] && is_same_curve(source, first, row)) {
            taken[row] = true;
            points[count++] = (struct sweep_point){source->figures[0][row], source->figures[1][row],
                                                   source->figures[2][row]};
            varied |= source->figures[0][row] != source->figures[0][first];
        }
    }
    char name[WORKLOAD_NAME_SIZE];
    name_curve(source, first, name);
    const char *path = table_path(source->table);
    int line = table_line(source->table, first);
    if (!varied)
        return error_set(error, "%s:%d: %s needs runs at two caps or more", path, line, name);
    struct sweep sweep;
    sweep_from_points(&sweep, points, count);
    if (sweep.time[0] > most_slowing)
        return error_set(error, "%s:%d: the times of %s differ more than %g-fold", path, line, name,
                         most_slowing);
    workload_from_sweep(workload, name, &sweep);
    return 0;
}

static int read_curves(const struct source *source, struct workload *workloads, struct error *error)
{
    int rows = table_rows(source->table), count = 0;
    bool *taken = calloc(rows, sizeof *taken);
    struct sweep_point *points = calloc(rows, sizeof *points);
    if (!taken || !points || !workloads)
        count = error_set(error, "%s: out of memory", table_path(source->table));
    for (int row = 0; taken && points && workloads && row < rows && count >= 0; row++) {
        if (taken[row])
            continue;
        if (count == MAX_CURVES)
            count =
                error_set(error, "%s has more than %d curves", table_path(source->table), count);
        else if (read_curve(source, row, taken, points, &workloads[count++], error) < 0)
            count = -1;
    }
    free(taken);
    free(points);
    return count;
}

struct workload *workloads_read(const char *path, int *count, struct error *error)
{
    struct source source = {.table = table_read(path, error)};
    if (!source.table)
        return nullptr;
    struct workload *workloads = calloc(MAX_CURVES, sizeof *workloads);
    if (find_columns(&source, error) < 0 || (*count = read_curves(&source, workloads, error)) < 0) {
        free(workloads);
        workloads = nullptr;
    }
    table_destroy(source.table);
    return workloads;
}
