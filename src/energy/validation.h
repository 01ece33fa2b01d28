/*
 * Three tests of the models. Errors are in percent of the range of the target in the trace that is
 * tested, and NaN where no row was.
 */
#pragma once

#include "energy/fit.h"

struct score {
    double rmse_g;
    double rmse_z[ZONE_COUNT];
    double rmse_z_star[ZONE_COUNT]; /* in percent of the zone's highest scaled target instead */
};

/* The paper's test: 70% of each zone's rows train, and the others test. */
struct split {
    struct fit fit;
    int points[ZONE_COUNT];
    double means[ZONE_COUNT];
    struct score scores[FORM_COUNT];
};

/* `moments` are those of the whole trace. */
int validate_split(struct split *split, const struct plan *plan, const struct trace *trace,
                   const struct moments *moments, struct error *error);

/* Predicts each fold from the others. */
int validate_held_out(double rmse_g[FORM_COUNT], const struct plan *plan, const struct trace *trace,
                      struct error *error);

/*
 * Predicts all of `trace` with another node's fit. If that node's trace is given as `like`, each
 * column is first stretched to its range there, which tests the shape alone.
 */
void validate_transfer(double rmse_g[FORM_COUNT], const struct fit *fit, const struct trace *trace,
                       const struct trace *like);
