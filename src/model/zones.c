#include "model/zones.h"

#include "base/common.h"
#include "model/assemble.h"

/* In a file, a plane is its constant, then a slope, a low and a high for each axis. */
enum { EDGE_COUNT = GRID_SIDE + 1, PLANE_SIZE = 7 };

double zones_predict(const struct zones *zones, const double *inputs)
{
    const struct grid *grid = &zones->grid;
    double at[2] = {};
    for (int i = 0; i < grid->input_count; i++)
        for (int a = 0; a < 2; a++)
            at[a] += grid->axes[a].weights[i] * inputs[i];
    const struct plane *plane = &zones->planes[grid_zone(grid, at[0], at[1])];
    double prediction = plane->constant;
    for (int a = 0; a < 2; a++) {
        const double low = plane->low[a], high = plane->high[a];
        const double within = at[a] < low ? low : at[a] > high ? high : at[a];
        prediction += plane->slopes[a] * within + zones->trend[a] * (at[a] - within);
    }
    return prediction;
}

int zones_open(struct zones *zones, const struct tensors *tensors, int feature_count,
               struct error *error)
{
    if (feature_count > MAX_AXIS_INPUTS)
        return error_set(error, "it has more than %d features", MAX_AXIS_INPUTS);
    const float *weights = tensors_floats(tensors, "weights", feature_count, 2, error);
    const float *edges = weights ? tensors_floats(tensors, "edges", 2, EDGE_COUNT, error) : nullptr;
    const float *planes =
        edges ? tensors_floats(tensors, "planes", ZONE_COUNT, PLANE_SIZE, error) : nullptr;
    const float *trend = planes ? tensors_floats(tensors, "trend", 2, 0, error) : nullptr;
    if (!trend)
        return -1;

    zones->grid.input_count = feature_count;
    for (int a = 0; a < 2; a++) {
        zones->trend[a] = trend[a];
        for (int i = 0; i < feature_count; i++)
            zones->grid.axes[a].weights[i] = weights[2 * i + a];
        for (int edge = 0; edge < EDGE_COUNT; edge++, edges++) {
            if (edge && edges[0] < edges[-1])
                return error_set(error, "its edges are out of order");
            zones->grid.edges[a][edge] = *edges;
        }
    }
    for (int zone = 0; zone < ZONE_COUNT; zone++, planes += PLANE_SIZE)
        zones->planes[zone] = (struct plane){
            planes[0], {planes[1], planes[4]}, {planes[2], planes[5]}, {planes[3], planes[6]}};
    return 0;
}

struct model *zones_to_model(const struct zones *zones, const struct model_info *info,
                             struct error *error)
{
    const struct grid *grid = &zones->grid;
    float weights[MAX_AXIS_INPUTS][2], edges[2][EDGE_COUNT], planes[ZONE_COUNT][PLANE_SIZE];
    const char *names[MAX_AXIS_INPUTS];
    int count = 0;
    for (int i = 0; i < grid->input_count; i++) {
        names[count] = info->feature_names[i];
        for (int a = 0; a < 2; a++)
            weights[count][a] = (float)grid->axes[a].weights[i];
        count += weights[count][0] != 0 || weights[count][1] != 0;
    }
    for (int a = 0; a < 2; a++)
        for (int edge = 0; edge < EDGE_COUNT; edge++)
            edges[a][edge] = (float)grid->edges[a][edge];
    for (int zone = 0; zone < ZONE_COUNT; zone++) {
        const struct plane *plane = &zones->planes[zone];
        float *number = planes[zone];
        *number++ = (float)plane->constant;
        for (int a = 0; a < 2; a++) {
            *number++ = (float)plane->slopes[a];
            *number++ = (float)plane->low[a];
            *number++ = (float)plane->high[a];
        }
    }
    const float trend[] = {(float)zones->trend[0], (float)zones->trend[1]};

    struct model_info used = *info;
    used.feature_count = count;
    used.feature_names = names;
    const struct tensor list[] = {{"weights", "F32", count, 2, weights},
                                  {"edges", "F32", 2, EDGE_COUNT, edges},
                                  {"planes", "F32", ZONE_COUNT, PLANE_SIZE, planes},
                                  {"trend", "F32", 2, 0, trend}};
    return model_assemble("zones", nullptr, &used, list, COUNT_OF(list), error);
}
