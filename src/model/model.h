/* A trained regression model: a file with the safetensors layout, checked whole when loaded. */
#pragma once

#include "base/error.h"

static constexpr int MAX_MODEL_FEATURES = 2047;
static constexpr int MAX_MODEL_GIGABYTES = 8;

struct model;

struct model_info {
    const char *kind;   /* "forest", "mlp" or "zones" */
    const char *target; /* the column that it predicts */
    const char *cpu;    /* the processor that its data came from; empty if not known */
    bool simulated;     /* whether any of that data was */
    int feature_count;
    const char *const *feature_names;
};

struct model *model_load(const char *path, struct error *error);
int model_save(const struct model *model, const char *path, struct error *error);
void model_destroy(struct model *model);

const struct model_info *model_info(const struct model *model);

/*
 * `features` come in the order of feature_names. The result is NaN if any of them is not finite.
 * Allocates nothing, and is safe to call from several threads.
 */
double model_predict(const struct model *model, const float *features);

/* The same for rows of features, one after the other, and faster. */
void model_predict_rows(const struct model *model, const float *features, int rows,
                        double *predictions);
