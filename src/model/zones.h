/*
 * A model by zones (Muraña, Durillo and Nesmachnow): two axes, cut into a grid, with a plane over
 * each zone. A mean by zone and a single linear model are special cases. Units are the data's own.
 */
#pragma once

#include "model/model.h"
#include "model/tensors.h"

enum { GRID_SIDE = 4, ZONE_COUNT = GRID_SIDE * GRID_SIDE, MAX_AXIS_INPUTS = 100 };

/* A weighted sum of the inputs. */
struct axis {
    double weights[MAX_AXIS_INPUTS];
};

struct grid {
    int input_count;
    struct axis axes[2];
    double edges[2][GRID_SIDE + 1]; /* the outer two bound the trained range */
};

struct plane {
    double constant, slopes[2];
    double low[2], high[2]; /* how far along each axis it is trusted */
};

struct zones {
    struct grid grid;
    struct plane planes[ZONE_COUNT];
    double trend[2]; /* the slopes that carry a prediction on from where its plane ends */
};

/* Column + GRID_SIDE * row. An edge belongs to the zone below it, and the outside to the nearest.
 */
static inline int grid_zone(const struct grid *grid, double across, double upwards)
{
    int zone = 0;
    for (int edge = 1; edge < GRID_SIDE; edge++)
        zone += (across > grid->edges[0][edge]) + GRID_SIDE * (upwards > grid->edges[1][edge]);
    return zone;
}

double zones_predict(const struct zones *zones, const double *inputs);

int zones_open(struct zones *zones, const struct tensors *tensors, int feature_count,
               struct error *error);

/* The model needs only those of info's features that have a weight. */
struct model *zones_to_model(const struct zones *zones, const struct model_info *info,
                             struct error *error);
