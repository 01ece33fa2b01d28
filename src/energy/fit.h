/* Fits the paper's four models. Wherever `chosen` marks the rows to use, null means all. */
#pragma once

#include "energy/zoning.h"

/* Means by zone, one linear model, linear by zone, and linear in all features. */
enum model_form { FORM_MZ, FORM_GL, FORM_LZ, FORM_LRG, FORM_COUNT };

extern const char *const form_names[FORM_COUNT];

/* A zone with fewer training rows borrows the slopes of GL; one with none, all of GL. */
enum { LEAST_ZONE_ROWS = 8 };

struct fit {
    struct zones models[FORM_COUNT]; /* the first axis of LRG is its whole sum */
    int training_rows[ZONE_COUNT];
};

void fit_gather(struct moments *moments, const struct trace *trace, const bool *chosen);

/* `moments` are those of the chosen rows. */
int fit_models(struct fit *fit, const struct zoning *zoning, const struct moments *moments,
               const struct trace *trace, const bool *chosen, struct error *error);

/* Gathers, zones and fits, so that nothing is learnt from the other rows. */
int fit_afresh(struct fit *fit, const struct plan *plan, const struct trace *trace,
               const bool *chosen, struct error *error);
