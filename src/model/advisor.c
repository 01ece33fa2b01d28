#include "model/advisor.h"

#include "base/installation.h"
#include "model/features.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A prediction outside this range is in another unit, or of something else. */
static const double least_cap_w = 5, most_cap_w = 2000;

struct cap_model {
    struct model *model;
    struct path path;
    int inputs[FEATURE_COUNT]; /* which feature each of the model's inputs is */
};

void cap_model_close(struct cap_model *model)
{
    if (model)
        model_destroy(model->model);
    free(model);
}

const char *cap_model_path(const struct cap_model *model)
{
    return model->path.text;
}

const struct model_info *cap_model_info(const struct cap_model *model)
{
    return model_info(model->model);
}

static int connect_inputs(struct cap_model *model, struct error *error)
{
    const struct model_info *info = cap_model_info(model);
    for (int i = 0; i < info->feature_count; i++) {
        int feature = feature_find(info->feature_names[i]);
        if (feature < 0 || i == FEATURE_COUNT)
            return error_set(error, "model %s needs '%s', which a job does not measure",
                             model->path.text, info->feature_names[i]);
        model->inputs[i] = feature;
    }
    return 0;
}

static bool suits_processor(const struct model_info *info, const struct topology *topology)
{
    return info->cpu[0] && strcasecmp(info->cpu, topology->processor.name) == 0;
}

static int check_fit(const struct cap_model *model, const struct topology *topology,
                     struct error *error)
{
    const struct model_info *info = cap_model_info(model);
    if (info->simulated && !topology->simulated)
        return error_set(error, "model %s was trained on simulated data, and this node is real",
                         model->path.text);
    if (!suits_processor(info, topology))
        return error_set(error, "model %s was made for another CPU ('%s', not '%s')",
                         model->path.text, info->cpu, topology->processor.name);
    return 0;
}

static struct cap_model *load(const char *path, const struct topology *topology,
                              enum model_trust trust, struct error *error)
{
    struct cap_model *model = calloc(1, sizeof *model);
    if (!model) {
        error_errno(error, "cannot load %s", path);
        return NULL;
    }
    model->path = path_format("%s", path);
    model->model = model_load(path, error);
    if (model->model && (trust == MODEL_IS_A_HINT || check_fit(model, topology, error) == 0) &&
        connect_inputs(model, error) == 0)
        return model;
    cap_model_close(model);
    return NULL;
}

static int merit(const struct cap_model *model, const struct topology *topology)
{
    const struct model_info *info = cap_model_info(model);
    return 2 * suits_processor(info, topology) + !info->simulated;
}

/* Of equals, the first by name. */
static struct cap_model *load_best(const struct topology *topology, enum model_trust trust,
                                   struct error *error)
{
    struct path directory = installation_data("models");
    struct cap_model *best = NULL;
    glob_t files;
    error_set(error, "%s has none", directory.text);
    file_list(directory.text, "*.safetensors", &files);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        struct cap_model *model = load(files.gl_pathv[i], topology, trust, error);
        bool better = model && (!best || merit(model, topology) > merit(best, topology));
        cap_model_close(better ? best : model);
        best = better ? model : best;
    }
    globfree(&files);
    if (!best)
        error_set(error, "no installed model fits: %s", error->text);
    return best;
}

struct cap_model *cap_model_open(const char *path, const struct topology *topology,
                                 enum model_trust trust, struct error *error)
{
    return path[0] ? load(path, topology, trust, error) : load_best(topology, trust, error);
}

double cap_model_propose(const void *context, const struct sample *sample, struct error *why_not)
{
    const struct cap_model *model = context;
    const struct model_info *info = cap_model_info(model);
    double features[FEATURE_COUNT];
    float inputs[FEATURE_COUNT];
    features_compute(sample, features);
    for (int i = 0; i < info->feature_count; i++) {
        inputs[i] = (float)features[model->inputs[i]];
        if (!isfinite(inputs[i])) {
            error_set(why_not, "the model needs %s, which is not measured here",
                      info->feature_names[i]);
            return NAN;
        }
    }
    double cap_w = model_predict(model->model, inputs);
    if (cap_w >= least_cap_w && cap_w <= most_cap_w)
        return cap_w;
    error_set(why_not, "the model's %s of %g is no cap in watts", info->target, cap_w);
    return NAN;
}
