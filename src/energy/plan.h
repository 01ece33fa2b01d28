/* What a user asks of the energy models, and the columns that this comes to. */
#pragma once

#include "model/zones.h"
#include "table/table.h"

#include <stdint.h>

enum { MAX_TRACES = 64, COLUMN_NAME_SIZE = 256 };

/* In place of a feature's index: none, and the weighted sum of two that the paper calls L. */
enum { NO_FEATURE = -1, COMBINED_FEATURE = -2 };

/* Names of columns. All but the target may be null. */
struct wishes {
    const char *target;
    const char *pair[2], *combined[2];
    const char *candidates; /* with commas between */
    const char *seconds;    /* by which counts and the target are divided */
    const char *node;       /* tells the traces within a file apart */
    const char *group;      /* tells the applications apart */
    int blocks;             /* if not 0, so many runs of rows stand for applications */
    bool quantiles;
    uint64_t seed;
};

struct plan {
    struct wishes wishes;
    int width; /* the number of features; in the arrays, the target follows them */
    const char *columns[MAX_AXIS_INPUTS + 1];
    bool divided[MAX_AXIS_INPUTS + 1];                 /* by the seconds */
    char names[MAX_AXIS_INPUTS + 1][COLUMN_NAME_SIZE]; /* which then end in _per_s */
    int pair[2];                                       /* NO_FEATURE until it is chosen */
    int combined[2];                                   /* NO_FEATURE if there is no L */
};

/* Settles the columns, and says on stderr which it leaves out. The tables must outlive the plan. */
int plan_settle(struct plan *plan, const struct wishes *wishes, struct table *const *tables,
                int table_count, struct error *error);

const char *plan_name(const struct plan *plan, int feature);
