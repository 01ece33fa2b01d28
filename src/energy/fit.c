#include "energy/fit.h"

#include <math.h>
#include <stdlib.h>

const char *const form_names[FORM_COUNT] = {"mz", "gl", "lz", "lrg"};

void fit_gather(struct moments *moments, const struct trace *trace, const bool *chosen)
{
    *moments = (struct moments){.width = trace->width};
    int batch[BATCH_ROWS], count = 0;
    for (int row = 0; row < trace->rows; row++) {
        batch[count] = row;
        count += !chosen || chosen[row];
        if (count == BATCH_ROWS || row == trace->rows - 1) {
            moments_add(moments, trace->columns, batch, count);
            count = 0;
        }
    }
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
    int batch[BATCH_ROWS], batched; /* rows yet to be taken in */
};

static void take_in(struct cloud *cloud, const struct zoning *zoning, const double *targets)
{
    for (int a = 0; a < 2; a++) {
        for (int k = 0; k < cloud->batched; k++) {
            const double at = zoning->at[a][cloud->batch[k]];
            cloud->low[a] = at < cloud->low[a] ? at : cloud->low[a];
            cloud->high[a] = at > cloud->high[a] ? at : cloud->high[a];
        }
    }
    const double *const columns[] = {zoning->at[0], zoning->at[1], targets};
    moments_add(&cloud->moments, columns, cloud->batch, cloud->batched);
    cloud->batched = 0;
}

static void gather_clouds(struct cloud clouds[ZONE_COUNT], const struct zoning *zoning,
                          const struct trace *trace, const bool *chosen)
{
    const double *targets = trace->columns[trace->width];
    for (int zone = 0; zone < ZONE_COUNT; zone++)
        clouds[zone] =
            (struct cloud){{.width = 2}, {INFINITY, INFINITY}, .high = {-INFINITY, -INFINITY}};
    for (int row = 0; row < trace->rows; row++) {
        struct cloud *cloud = &clouds[zoning->zones[row]];
        cloud->batch[cloud->batched] = row;
        cloud->batched += !chosen || chosen[row];
        if (cloud->batched == BATCH_ROWS)
            take_in(cloud, zoning, targets);
    }
    for (int zone = 0; zone < ZONE_COUNT; zone++)
        take_in(&clouds[zone], zoning, targets);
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

int fit_models(struct fit *fit, const struct zoning *zoning, const struct moments *moments,
               const struct trace *trace, const bool *chosen, struct error *error)
{
    struct cloud *clouds = calloc(ZONE_COUNT, sizeof *clouds);
    if (!clouds)
        return error_errno(error, "cannot fit the zones");
    gather_clouds(clouds, zoning, trace, chosen);

    const struct grid *grid = &zoning->grid;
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
    fit_gather(&moments, trace, chosen);
    struct zoning *zoning = zoning_create(plan, &moments, trace, chosen, error);
    const int result = zoning ? fit_models(fit, zoning, &moments, trace, chosen, error) : -1;
    zoning_destroy(zoning);
    return result;
}
