#include "energy/trace.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* More rows than zones, so that some zone has one to spare for the test. */
enum { LEAST_ROWS = 20 };

/* What a model file can hold. */
static const double largest_number = 1e37;

struct source {
    struct table *table;
    const struct plan *plan;
    const double *columns[MAX_AXIS_INPUTS + 1], *seconds;
    const struct labels *nodes, *groups, *origins; /* each may be NULL */
    int gap_count, gap_row;
    const char *gap_column;
};

static int find_numbers(const struct table *table, const char *name, const double **numbers,
                        struct error *error)
{
    const int column = table_require(table, name, error);
    return column >= 0 && (*numbers = table_numbers(table, column, error)) ? 0 : -1;
}

static int find_labels(struct table *table, const char *name, const struct labels **labels,
                       struct error *error)
{
    if (!name)
        return 0;
    const int column = table_require(table, name, error);
    return column >= 0 && (*labels = table_labels(table, column, error)) ? 0 : -1;
}

static int find_columns(struct source *source, struct error *error)
{
    struct table *table = source->table;
    const struct wishes *wishes = &source->plan->wishes;
    const char *origin = table_find(table, "origin") < 0 ? NULL : "origin";
    for (int i = 0; i <= source->plan->width; i++)
        if (find_numbers(table, source->plan->columns[i], &source->columns[i], error) < 0)
            return -1;
    if ((wishes->seconds && find_numbers(table, wishes->seconds, &source->seconds, error) < 0) ||
        find_labels(table, wishes->node, &source->nodes, error) < 0 ||
        find_labels(table, wishes->group, &source->groups, error) < 0)
        return -1;
    return find_labels(table, origin, &source->origins, error);
}

/* Returns whether the row is whole, or -1. */
static int copy_row(struct source *source, int row, double *values, struct error *error)
{
    const struct plan *plan = source->plan;
    const struct table *table = source->table;
    if (source->seconds && source->seconds[row] <= 0)
        return error_set(error, "%s: line %d: '%s' must be above 0", table_path(table),
                         table_line(table, row), plan->wishes.seconds);
    for (int i = 0; i <= plan->width; i++) {
        const double number = source->columns[i][row];
        values[i] = source->seconds && plan->divided[i] ? number / source->seconds[row] : number;
        if (fabs(values[i]) <= largest_number)
            continue;
        if (!isnan(values[i]))
            return error_set(error, "%s: line %d: %g in column '%s' is beyond the limit of %g",
                             table_path(table), table_line(table, row), values[i], plan->names[i],
                             largest_number);
        if (source->gap_count++ == 0) {
            source->gap_row = row;
            source->gap_column = isnan(number) ? plan->columns[i] : plan->wishes.seconds;
        }
        return false;
    }
    return true;
}

static void take_in(struct trace *trace, const double *values)
{
    for (int i = 0; i <= trace->width; i++) {
        if (trace->rows == 0 || values[i] < trace->low[i])
            trace->low[i] = values[i];
        if (trace->rows == 0 || values[i] > trace->high[i])
            trace->high[i] = values[i];
    }
    trace->rows++;
}

/* `seen` has a zero for each group. They are dealt to the folds in the order of appearance. */
static int copy_rows(struct trace *trace, struct source *source, int node, int *seen,
                     struct error *error)
{
    int groups = 0;
    for (int row = 0, rows = table_rows(source->table); row < rows; row++) {
        if (source->nodes && source->nodes->of_row[row] != node)
            continue;
        double *values = trace->values + (size_t)trace->rows * (trace->width + 1);
        const int whole = copy_row(source, row, values, error);
        if (whole < 0)
            return -1;
        if (!whole)
            continue;
        int *number = &seen[source->groups ? source->groups->of_row[row] : 0];
        *number = *number ? *number : ++groups;
        trace->folds[trace->rows] = (*number - 1) % MAX_TRACE_FOLDS;
        if (source->origins && !trace->simulated)
            trace->simulated =
                strcasecmp(source->origins->names[source->origins->of_row[row]], "simulated") == 0;
        take_in(trace, values);
    }
    const int blocks = source->plan->wishes.blocks;
    for (int row = 0; blocks && row < trace->rows; row++)
        trace->folds[row] = (long)row * blocks / trace->rows;
    trace->fold_count = blocks ? blocks : groups < MAX_TRACE_FOLDS ? groups : MAX_TRACE_FOLDS;
    return 0;
}

static int fill(struct trace *trace, struct source *source, int node, struct error *error)
{
    size_t room = 0;
    for (int row = 0, rows = table_rows(source->table); row < rows; row++)
        room += !source->nodes || source->nodes->of_row[row] == node;
    snprintf(trace->name, sizeof trace->name, "%s",
             source->nodes ? source->nodes->names[node] : table_path(source->table));
    trace->width = source->plan->width;
    trace->values = bytes_allocate(room * (trace->width + 1) * sizeof *trace->values);
    trace->folds = bytes_allocate(room);
    int *seen = calloc(source->groups ? source->groups->count : 1, sizeof *seen);
    const int result = trace->values && trace->folds && seen
                           ? copy_rows(trace, source, node, seen, error)
                           : error_errno(error, "%s", trace->name);
    free(seen);
    return result;
}

static int check(const struct trace *trace, const struct plan *plan, struct error *error)
{
    if (trace->rows < LEAST_ROWS)
        return error_set(error, "'%s' has %d whole row%s, and zones need at least %d", trace->name,
                         trace->rows, trace->rows == 1 ? "" : "s", LEAST_ROWS);
    if (trace_span(trace, trace->width) == 0)
        return error_set(error, "'%s' is the same in all rows of '%s', so there is nothing to fit",
                         plan->names[plan->width], trace->name);
    return 0;
}

int traces_add(struct traces *traces, struct table *table, const struct plan *plan,
               struct error *error)
{
    struct source source = {.table = table, .plan = plan};
    if (find_columns(&source, error) < 0)
        return -1;
    const int first = traces->count, count = source.nodes ? source.nodes->count : 1;
    if (first + count > MAX_TRACES)
        return error_set(error, "%s: there are more than %d traces", table_path(table), MAX_TRACES);
    for (int node = 0; node < count; node++)
        if (fill(&traces->list[traces->count++], &source, node, error) < 0)
            return -1;
    if (source.gap_count)
        say("%s: %d of %d rows have an empty cell, as column '%s' has on line %d; they are left "
            "out",
            table_path(table), source.gap_count, table_rows(table), source.gap_column,
            table_line(table, source.gap_row));
    for (int t = first; t < traces->count; t++)
        if (check(&traces->list[t], plan, error) < 0)
            return -1;
    return 0;
}

void traces_free(struct traces *traces)
{
    for (int t = 0; t < traces->count; t++) {
        free(traces->list[t].values);
        free(traces->list[t].folds);
    }
}
