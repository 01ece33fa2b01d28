#include "energy/trace.h"

#include "energy/order.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* More rows than zones, so that some zone has one to spare for the test. */
enum { LEAST_ROWS = 20 };

/* What a model file can hold. */
static constexpr double largest_number = 1e37;

struct source {
    struct table *table;
    const struct plan *plan;
    const double *columns[MAX_AXIS_INPUTS + 2], *seconds; /* which also follow the target */
    const struct labels *nodes, *groups, *origins;        /* each may be null */
    bool *has_gap;                                        /* by row of the table */
    int *chosen;                                          /* the rows of the trace in hand */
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
    const char *origin = table_find(table, "origin") < 0 ? nullptr : "origin";
    for (int i = 0; i <= source->plan->width; i++)
        if (find_numbers(table, source->plan->columns[i], &source->columns[i], error) < 0)
            return -1;
    if ((wishes->seconds && find_numbers(table, wishes->seconds, &source->seconds, error) < 0) ||
        find_labels(table, wishes->node, &source->nodes, error) < 0 ||
        find_labels(table, wishes->group, &source->groups, error) < 0)
        return -1;
    source->columns[source->plan->width + 1] = source->seconds;
    return find_labels(table, origin, &source->origins, error);
}

/* Marks the rows that lack any number, and tells of the column that lacks most. */
static void find_gaps(struct source *source)
{
    const struct plan *plan = source->plan;
    const int rows = table_rows(source->table), count = plan->width + 1 + !!source->seconds;
    int total = 0, most = 0, worst = 0;
    for (int i = 0; i < count; i++) {
        int gaps = 0;
        for (int row = 0; row < rows; row++)
            gaps += isnan(source->columns[i][row]) != 0;
        for (int row = 0; gaps && row < rows; row++) {
            total += !source->has_gap[row] && isnan(source->columns[i][row]);
            source->has_gap[row] |= isnan(source->columns[i][row]);
        }
        worst = gaps > most ? i : worst;
        most = gaps > most ? gaps : most;
    }
    if (!total)
        return;
    int first = 0;
    while (!isnan(source->columns[worst][first]))
        first++;
    say("%s: %d of %d rows have an empty cell, as column '%s' has on line %d; they are left out",
        table_path(source->table), total, rows,
        worst > plan->width ? plan->wishes.seconds : plan->columns[worst],
        table_line(source->table, first));
}

static int copy_column(struct trace *trace, const struct source *source, int i, struct error *error)
{
    double *copy = trace->copies[i] = bytes_allocate(trace->rows * sizeof *copy);
    if (!(trace->columns[i] = copy))
        return error_errno(error, "%s", trace->name);
    for (int row = 0; row < trace->rows; row++) {
        const int from = source->chosen[row];
        const double seconds = source->plan->divided[i] ? source->seconds[from] : 1;
        if (seconds <= 0)
            return error_set(error, "%s: line %d: '%s' must be above 0", table_path(source->table),
                             table_line(source->table, from), source->plan->wishes.seconds);
        copy[row] = source->columns[i][from] / seconds;
    }
    return 0;
}

static int take_column(struct trace *trace, const struct source *source, int i, struct error *error)
{
    if (trace->rows == table_rows(source->table) && !source->plan->divided[i])
        trace->columns[i] = source->columns[i];
    else if (copy_column(trace, source, i, error) < 0)
        return -1;
    const double *values = trace->columns[i];
    find_range(values, nullptr, trace->rows, &trace->low[i], &trace->high[i]);
    for (int row = 0; fmax(-trace->low[i], trace->high[i]) > largest_number; row++)
        if (fabs(values[row]) > largest_number)
            return error_set(error, "%s: line %d: %g in column '%s' is beyond the limit of %g",
                             table_path(source->table),
                             table_line(source->table, source->chosen[row]), values[row],
                             source->plan->names[i], largest_number);
    return 0;
}

/* Applications are dealt to the folds in the order in which they appear. */
static int deal_folds(struct trace *trace, const struct source *source, struct error *error)
{
    const int blocks = source->plan->wishes.blocks;
    if (!blocks && !source->groups)
        return 0;
    int *numbers = calloc(blocks ? blocks : source->groups->count, sizeof *numbers), seen = 0;
    if (!numbers || !(trace->folds = bytes_allocate(trace->rows))) {
        free(numbers);
        return error_errno(error, "%s", trace->name);
    }
    for (int row = 0; row < trace->rows; row++) {
        int *number = &numbers[blocks ? (long)row * blocks / trace->rows
                                      : source->groups->of_row[source->chosen[row]]];
        *number = *number ? *number : ++seen;
        trace->folds[row] = (*number - 1) % MAX_TRACE_FOLDS;
    }
    trace->fold_count = seen < MAX_TRACE_FOLDS ? seen : MAX_TRACE_FOLDS;
    free(numbers);
    return 0;
}

static bool is_simulated(const struct trace *trace, const struct source *source)
{
    const struct labels *origins = source->origins;
    for (int row = 0; origins && row < trace->rows; row++)
        if (strcasecmp(origins->names[origins->of_row[source->chosen[row]]], "simulated") == 0)
            return true;
    return false;
}

static int fill(struct trace *trace, struct source *source, int node, struct error *error)
{
    const struct plan *plan = source->plan;
    snprintf(trace->name, sizeof trace->name, "%s",
             source->nodes ? source->nodes->names[node] : table_path(source->table));
    trace->width = plan->width;
    for (int row = 0, rows = table_rows(source->table); row < rows; row++)
        if (!source->has_gap[row] && (!source->nodes || source->nodes->of_row[row] == node))
            source->chosen[trace->rows++] = row;
    if (trace->rows < LEAST_ROWS)
        return error_set(error, "'%s' has %d whole row%s, and zones need at least %d", trace->name,
                         trace->rows, trace->rows == 1 ? "" : "s", LEAST_ROWS);
    for (int i = 0; i <= trace->width; i++)
        if (take_column(trace, source, i, error) < 0)
            return -1;
    if (trace_span(trace, trace->width) == 0)
        return error_set(error, "'%s' is the same in all rows of '%s', so there is nothing to fit",
                         plan->names[plan->width], trace->name);
    trace->simulated = is_simulated(trace, source);
    return deal_folds(trace, source, error);
}

int traces_add(struct traces *traces, struct table *table, const struct plan *plan,
               struct error *error)
{
    struct source source = {.table = table, .plan = plan};
    if (find_columns(&source, error) < 0)
        return -1;
    const int count = source.nodes ? source.nodes->count : 1;
    if (traces->count + count > MAX_TRACES)
        return error_set(error, "%s: there are more than %d traces", table_path(table), MAX_TRACES);
    source.has_gap = calloc(table_rows(table), sizeof *source.has_gap);
    source.chosen = bytes_allocate(table_rows(table) * sizeof *source.chosen);
    int result = 0;
    if (source.has_gap && source.chosen) {
        find_gaps(&source);
        for (int node = 0; node < count && result == 0; node++)
            result = fill(&traces->list[traces->count++], &source, node, error);
    } else {
        result = error_errno(error, "%s", table_path(table));
    }
    free(source.has_gap);
    free(source.chosen);
    return result;
}

void traces_free(struct traces *traces)
{
    for (struct trace *trace = traces->list; trace < traces->list + traces->count; trace++) {
        for (int i = 0; i <= trace->width; i++)
            free(trace->copies[i]);
        free(trace->folds);
    }
}
