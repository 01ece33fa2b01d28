/* The rows of one node, without gaps. */
#pragma once

#include "energy/plan.h"

/* With more applications than this, several are left out at a time. */
enum { MAX_TRACE_FOLDS = 10 };

struct trace {
    char name[COLUMN_NAME_SIZE];
    bool simulated;
    int rows, width;
    const double *columns[MAX_AXIS_INPUTS + 1]; /* the features, then the target */
    double *copies[MAX_AXIS_INPUTS + 1];        /* of those that the table does not have as such */
    double low[MAX_AXIS_INPUTS + 1], high[MAX_AXIS_INPUTS + 1];
    int fold_count; /* below 2 if there is nothing to leave out */
    uint8_t *folds; /* of each row */
};

struct traces {
    int count;
    struct trace list[MAX_TRACES];
};

/* Adds the traces of a table, which must outlive them, and says on stderr which rows it leaves out.
 */
int traces_add(struct traces *traces, struct table *table, const struct plan *plan,
               struct error *error);

/* Needed even after a failure. */
void traces_free(struct traces *traces);

static inline void trace_row(const struct trace *trace, int row, double *values)
{
    for (int i = 0; i <= trace->width; i++)
        values[i] = trace->columns[i][row];
}

static inline double trace_span(const struct trace *trace, int column)
{
    return trace->high[column] - trace->low[column];
}
