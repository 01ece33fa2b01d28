/* DBSCAN on standardised features, numbered as scikit-learn numbers it, in linear memory. */
#pragma once

#include "learn/dataset.h"

enum { NOISE = -1 };

/*
 * A row is a core if at least `least_points` rows, itself among them, lie within the radius. Gives
 * each row's cluster, or NOISE, and returns the number of clusters.
 */
int dbscan(const struct dataset *dataset, double radius, int least_points, int threads,
           int *clusters, struct error *error);
