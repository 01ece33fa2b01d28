/* What a predicted cap would have cost, read from the curves that were measured with each row. */
#pragma once

#include "table/table.h"

enum { MAX_CURVE_POINTS = 128 };

/* Columns label_found_cap_w, label_time_<P> and label_power_<P>, at P percent of the cap found. */
struct curves {
    int count; /* 0 if the table has none, or the target is no cap */
    const double *found_w;
    struct curve_point {
        double share;
        const double *time, *power; /* relative to uncapped */
    } points[MAX_CURVE_POINTS];
};

int curves_find(struct curves *curves, const struct table *table, const char *target,
                struct error *error);

/* All are fractions of the uncapped figure, but for the regret. */
struct cost {
    double saving;
    double regret;    /* energy beyond that of the best cap within the budget; never below 0 */
    double overshoot; /* time beyond the budget */
};

/* Snaps the cap to the nearest that was measured, as a job does. False if the row has no curve. */
bool curves_cost(const struct curves *curves, int table_row, double cap_w, double budget,
                 struct cost *cost);
