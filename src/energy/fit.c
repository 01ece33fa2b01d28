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

static struct plane plane_of(const struct moments *moments, const struct axis axes[2])
{
    const struct regression fit = regression_fit(moments, axes, 2);
    return (struct plane){fit.constant, {fit.slopes[0], fit.slopes[1]}};
}

static struct zones one_plane(const struct grid *grid, struct plane plane)
{
    struct zones zones = {*grid, .trend = plane};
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
    return one_plane(&grid, (struct plane){regression.constant, {1, 0}});
}

/* `moments` are over the two axes. */
static void fit_zone(struct fit *fit, int zone, const struct moments *moments)
{
    const double mean = moments_mean(moments, 2);
    struct plane *linear = &fit->models[FORM_LZ].planes[zone];
    fit->models[FORM_MZ].planes[zone] = (struct plane){.constant = mean};
    if (moments->count >= LEAST_ZONE_ROWS)
        *linear = plane_of(moments, (struct axis[]){axis_of(0), axis_of(1)});
    else
        linear->constant = mean - linear->slopes[0] * moments_mean(moments, 0) -
                           linear->slopes[1] * moments_mean(moments, 1);
}

int fit_models(struct fit *fit, const struct grid *grid, const struct moments *moments,
               const struct trace *trace, const bool *chosen, struct error *error)
{
    struct moments *by_zone = calloc(ZONE_COUNT, sizeof *by_zone);
    if (!by_zone)
        return error_errno(error, "cannot fit the zones");
    for (int zone = 0; zone < ZONE_COUNT; zone++)
        by_zone[zone].width = 2;
    for (int row = 0; row < trace->rows; row++) {
        if (!chosen || chosen[row]) {
            const double *values = trace_row(trace, row);
            const struct place place = grid_locate(grid, values);
            moments_add(&by_zone[place.zone],
                        (double[]){place.at[0], place.at[1], values[trace->width]});
        }
    }

    fit->models[FORM_MZ] = fit->models[FORM_GL] = fit->models[FORM_LZ] =
        one_plane(grid, plane_of(moments, grid->axes));
    fit->models[FORM_LRG] = fit_all_features(moments);
    for (int zone = 0; zone < ZONE_COUNT; zone++) {
        fit->training_rows[zone] = by_zone[zone].count;
        if (by_zone[zone].count)
            fit_zone(fit, zone, &by_zone[zone]);
    }
    free(by_zone);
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
