#include "energy/fit.h"

#include "base/random.h"

#include <stdlib.h>

const char *const form_names[FORM_COUNT] = {"mz", "gl", "lz", "lrg"};

void fit_gather(struct moments *moments, const struct trace *trace, const bool *chosen)
{
    *moments = (struct moments){.width = trace->width};
    for (int row = 0; row < trace->rows; row++)
        if (!chosen || chosen[row])
            moments_add(moments, trace_row(trace, row));
}

struct axis fit_axis(const struct plan *plan, int feature, const struct moments *moments)
{
    if (feature != COMBINED_FEATURE)
        return axis_of(feature);
    const struct axis parts[] = {axis_of(plan->combined[0]), axis_of(plan->combined[1])};
    const struct regression regression = regression_fit(moments, parts, 2);
    struct axis axis = {0};
    for (int i = 0; i < 2; i++)
        axis.weights[plan->combined[i]] = regression.slopes[i];
    return axis;
}

/* The value that sorting would put at `wanted`, by Hoare's selection. */
static double order_statistic(double *values, int count, int wanted)
{
    struct random random = {1};
    for (int low = 0, high = count - 1; low < high;) {
        const double pivot = values[low + random_below(&random, high - low + 1)];
        int left = low, right = high;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (values[right] > pivot)
                right--;
            if (left <= right) {
                const double moved = values[left];
                values[left++] = values[right];
                values[right--] = moved;
            }
        }
        low = wanted > right ? left : low;
        high = wanted < left ? right : high;
    }
    return values[wanted];
}

static void cut(double edges[GRID_SIDE + 1], double *values, int count, bool quantiles)
{
    double low = INFINITY, high = -INFINITY;
    for (int i = 0; i < count; i++) {
        low = values[i] < low ? values[i] : low;
        high = values[i] > high ? values[i] : high;
    }
    edges[0] = low;
    edges[GRID_SIDE] = high;
    for (int edge = 1; edge < GRID_SIDE; edge++)
        edges[edge] = quantiles ? order_statistic(values, count, (edge * count - 1) / GRID_SIDE)
                                : low + (high - low) * edge / GRID_SIDE;
}

int fit_grid(struct grid *grid, const struct plan *plan, const struct moments *moments,
             const struct trace *trace, const bool *chosen, struct error *error)
{
    const int count = moments->count;
    double(*values)[count] = bytes_allocate(2 * sizeof *values);
    if (!values)
        return error_errno(error, "cannot cut the zones");
    *grid = (struct grid){.input_count = trace->width};
    for (int a = 0; a < 2; a++)
        grid->axes[a] = fit_axis(plan, plan->pair[a], moments);
    for (int row = 0, used = 0; used < count; row++) {
        if (!chosen || chosen[row]) {
            const struct place place = grid_locate(grid, trace_row(trace, row));
            values[0][used] = place.at[0];
            values[1][used++] = place.at[1];
        }
    }
    for (int a = 0; a < 2; a++)
        cut(grid->edges[a], values[a], count, plan->wishes.quantiles);
    free(values);
    return 0;
}

/* One plane over all zones, trusted throughout the trained range. */
static struct zones one_plane(const struct grid *grid, double constant, const double slopes[2])
{
    struct zones zones = {.grid = *grid};
    struct plane plane = {.constant = constant};
    for (int a = 0; a < 2; a++) {
        zones.trend[a] = plane.slopes[a] = slopes[a];
        plane.low[a] = grid->edges[a][0];
        plane.high[a] = grid->edges[a][GRID_SIDE];
    }
    for (int zone = 0; zone < ZONE_COUNT; zone++)
        zones.planes[zone] = plane;
    return zones;
}

static struct zones fit_all_features(const struct moments *moments)
{
    struct axis terms[MAX_AXIS_INPUTS];
    for (int i = 0; i < moments->width; i++)
        terms[i] = axis_of(i);
    const struct regression regression = regression_fit(moments, terms, moments->width);
    struct grid grid = {.input_count = moments->width};
    for (int i = 0; i < moments->width; i++)
        grid.axes[0].weights[i] = regression.slopes[i];
    return one_plane(&grid, regression.constant, (double[]){1, 0});
}

/* A zone's training rows, as seen along the two axes. */
struct cloud {
    struct moments moments;
    double low[2], high[2];
};

static void cloud_add(struct cloud *cloud, const double at[2], double target)
{
    for (int a = 0; a < 2; a++) {
        if (cloud->moments.count == 0 || at[a] < cloud->low[a])
            cloud->low[a] = at[a];
        if (cloud->moments.count == 0 || at[a] > cloud->high[a])
            cloud->high[a] = at[a];
    }
    cloud->moments.width = 2;
    moments_add(&cloud->moments, (double[]){at[0], at[1], target});
}

static void fit_mean(struct plane *plane, const struct cloud *cloud)
{
    plane->constant = moments_mean(&cloud->moments, 2);
    plane->slopes[0] = plane->slopes[1] = 0;
}

/* Rows that huddle in a corner of their zone can give steep slopes, which must not reach far. */
static void fit_linear(struct plane *plane, const struct cloud *cloud)
{
    const struct moments *moments = &cloud->moments;
    if (moments->count >= LEAST_ZONE_ROWS) {
        const struct regression own =
            regression_fit(moments, (struct axis[]){axis_of(0), axis_of(1)}, 2);
        for (int a = 0; a < 2; a++) {
            const double spread = cloud->high[a] - cloud->low[a];
            plane->slopes[a] = own.slopes[a];
            plane->low[a] = fmax(plane->low[a], cloud->low[a] - spread);
            plane->high[a] = fmin(plane->high[a], cloud->high[a] + spread);
        }
    }
    plane->constant = moments_mean(moments, 2);
    for (int a = 0; a < 2; a++)
        plane->constant -= plane->slopes[a] * moments_mean(moments, a);
}

int fit_models(struct fit *fit, const struct grid *grid, const struct moments *moments,
               const struct trace *trace, const bool *chosen, struct error *error)
{
    struct cloud *clouds = calloc(ZONE_COUNT, sizeof *clouds);
    if (!clouds)
        return error_errno(error, "cannot fit the zones");
    for (int row = 0; row < trace->rows; row++) {
        if (!chosen || chosen[row]) {
            const double *values = trace_row(trace, row);
            const struct place place = grid_locate(grid, values);
            cloud_add(&clouds[place.zone], place.at, values[trace->width]);
        }
    }

    const struct regression global = regression_fit(moments, grid->axes, 2);
    fit->models[FORM_MZ] = fit->models[FORM_GL] = fit->models[FORM_LZ] =
        one_plane(grid, global.constant, global.slopes);
    fit->models[FORM_LRG] = fit_all_features(moments);
    for (int zone = 0; zone < ZONE_COUNT; zone++) {
        if ((fit->training_rows[zone] = clouds[zone].moments.count)) {
            fit_mean(&fit->models[FORM_MZ].planes[zone], &clouds[zone]);
            fit_linear(&fit->models[FORM_LZ].planes[zone], &clouds[zone]);
        }
    }
    free(clouds);
    return 0;
}

int fit_afresh(struct fit *fit, const struct plan *plan, const struct trace *trace,
               const bool *chosen, struct error *error)
{
    struct moments moments;
    struct grid grid;
    fit_gather(&moments, trace, chosen);
    if (fit_grid(&grid, plan, &moments, trace, chosen, error) < 0)
        return -1;
    return fit_models(fit, &grid, &moments, trace, chosen, error);
}
