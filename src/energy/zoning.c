#include "energy/zoning.h"

#include "energy/order.h"

#include <stdlib.h>
#include <string.h>

struct axis zoning_axis(const struct plan *plan, int feature, const struct moments *moments)
{
    if (feature != COMBINED_FEATURE)
        return axis_of(feature);
    const struct axis parts[] = {axis_of(plan->combined[0]), axis_of(plan->combined[1])};
    const struct regression regression = regression_fit(moments, parts, 2);
    struct axis axis = {};
    for (int i = 0; i < 2; i++)
        axis.weights[plan->combined[i]] = regression.slopes[i];
    return axis;
}

static void project(double *at, const struct axis *axis, const struct trace *trace)
{
    memset(at, 0, trace->rows * sizeof *at);
    for (int i = 0; i < trace->width; i++) {
        const double weight = axis->weights[i], *column = trace->columns[i];
        for (int row = 0; weight != 0 && row < trace->rows; row++)
            at[row] += weight * column[row];
    }
}

static void cut_evenly(double edges[GRID_SIDE + 1])
{
    for (int edge = 1; edge < GRID_SIDE; edge++)
        edges[edge] = edges[0] + (edges[GRID_SIDE] - edges[0]) * edge / GRID_SIDE;
}

static int cut_at_quantiles(double edges[GRID_SIDE + 1], const double *at, const bool *chosen,
                            int rows)
{
    double *values = bytes_allocate(rows * sizeof *values);
    if (!values)
        return -1;
    int count = 0;
    for (int row = 0; row < rows; row++) {
        values[count] = at[row];
        count += !chosen || chosen[row];
    }
    for (int edge = 1; edge < GRID_SIDE; edge++)
        edges[edge] = order_statistic(values, count, (edge * count - 1) / GRID_SIDE);
    free(values);
    return 0;
}

static int fill(struct zoning *zoning, const struct plan *plan, const struct moments *moments,
                const struct trace *trace, const bool *chosen)
{
    struct grid *grid = &zoning->grid;
    const int rows = trace->rows;
    grid->input_count = trace->width;
    for (int a = 0; a < 2; a++) {
        double *edges = grid->edges[a], *at = zoning->at[a] = bytes_allocate(rows * sizeof *at);
        if (!at)
            return -1;
        grid->axes[a] = zoning_axis(plan, plan->pair[a], moments);
        project(at, &grid->axes[a], trace);
        find_range(at, chosen, rows, &edges[0], &edges[GRID_SIDE]);
        if (!plan->wishes.quantiles)
            cut_evenly(edges);
        else if (cut_at_quantiles(edges, at, chosen, rows) < 0)
            return -1;
    }
    if (!(zoning->zones = bytes_allocate(rows)))
        return -1;
    for (int row = 0; row < rows; row++)
        zoning->zones[row] = grid_zone(grid, zoning->at[0][row], zoning->at[1][row]);
    return 0;
}

struct zoning *zoning_create(const struct plan *plan, const struct moments *moments,
                             const struct trace *trace, const bool *chosen, struct error *error)
{
    struct zoning *zoning = calloc(1, sizeof *zoning);
    if (zoning && fill(zoning, plan, moments, trace, chosen) == 0)
        return zoning;
    error_errno(error, "cannot cut %s into zones", trace->name);
    zoning_destroy(zoning);
    return nullptr;
}

void zoning_destroy(struct zoning *zoning)
{
    if (!zoning)
        return;
    free(zoning->at[0]);
    free(zoning->at[1]);
    free(zoning->zones);
    free(zoning);
}
