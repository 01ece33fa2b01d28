/* A trained regression model: a file with the safetensors layout, checked whole when loaded. */
#pragma once

#include "base/error.h"

#include <stdbool.h>

struct model;

struct model_info {
    const char *kind;   /* "forest" or "mlp" */
    const char *target; /* the column that it predicts */
    const char *cpu;    /* the processor that its data came from; empty if not known */
    bool simulated;     /* whether any of that data was */
    int feature_count;
    const char *const *feature_names;
};

struct model *model_load(const char *path, struct error *error);
void model_destroy(struct model *model);

const struct model_info *model_info(const struct model *model);

/* `features` come in the order of feature_names. Safe to call from several threads. */
double model_predict(const struct model *model, const float *features);
