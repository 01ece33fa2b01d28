/* Lays the grid over a trace, and places each row on it. */
#pragma once

#include "energy/regression.h"
#include "energy/trace.h"

struct zoning {
    struct grid grid;
    double *at[2];  /* by axis and row */
    uint8_t *zones; /* by row */
};

/* A feature of the plan. The weights of L are those that best fit the target to its two parts. */
struct axis zoning_axis(const struct plan *plan, int feature, const struct moments *moments);

/* The grid is for the plan's pair in the rows `chosen` (null: all), whose `moments` these are. */
struct zoning *zoning_create(const struct plan *plan, const struct moments *moments,
                             const struct trace *trace, const bool *chosen, struct error *error);
void zoning_destroy(struct zoning *zoning);
