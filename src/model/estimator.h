/* A software power meter: a model that turns a socket's counters into watts. */
#pragma once

#include "hardware/topology.h"
#include "model/sample.h"

/* Event sets take turns, so a figure stands in for so many intervals after it was measured. */
enum { ESTIMATOR_MEMORY = 32 };

struct estimator;

/* Refuses a model that is not of power, is for another node, or needs what a job never measures. */
struct estimator *estimator_create(const char *path, const struct topology *topology,
                                   struct error *error);
void estimator_destroy(struct estimator *estimator);

bool estimator_needs_extra_sets(const struct estimator *estimator);

/*
 * Takes each interval of each socket in turn, and gives its power: at most its cap, or NaN. It sets
 * `why_not` unless it only waits for the first turns of the event sets.
 */
double estimator_watts(struct estimator *estimator, int socket, const struct sample *interval,
                       struct error *why_not);
