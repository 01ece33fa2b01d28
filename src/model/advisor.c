#include "model/advisor.h"

#include "base/installation.h"
#include "model/features.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { CAP_SHARE = FEATURE_COUNT, INPUT_COUNT };

/* A prediction outside this range is in another unit, or of something else. */
static constexpr double least_cap_w = 5;
static constexpr double most_cap_w = 2000;

struct member {
    struct model *model;
    struct path path;
    int inputs[INPUT_COUNT]; /* which feature each of the model's inputs is */
    bool is_time_model, fits;
    int merit;
    struct member *next; /* by falling merit */
};

struct cap_model {
    struct member *members;
    struct aim aim;
    const struct member *last; /* to answer; noted for the report, and of no effect on answers */
};

static void free_members(struct member *member)
{
    while (member) {
        struct member *next = member->next;
        model_destroy(member->model);
        free(member);
        member = next;
    }
}

void cap_model_close(struct cap_model *model)
{
    if (model)
        free_members(model->members);
    free(model);
}

void cap_model_aim(struct cap_model *model, const struct aim *aim)
{
    model->aim = *aim;
}

const char *cap_model_path(const struct cap_model *model)
{
    return model->last->path.text;
}

const struct model_info *cap_model_info(const struct cap_model *model)
{
    return model_info(model->last->model);
}

static int connect_inputs(struct member *member, struct error *error)
{
    const struct model_info *info = model_info(member->model);
    for (int i = 0; i < info->feature_count; i++) {
        const char *name = info->feature_names[i];
        int feature = strcasecmp(name, CAP_SHARE_FEATURE) == 0 ? CAP_SHARE : feature_find(name);
        if (feature < 0 || i == INPUT_COUNT)
            return error_set(error, "model %s needs '%s', which a job does not measure",
                             member->path.text, name);
        member->inputs[i] = feature;
        member->is_time_model |= feature == CAP_SHARE;
    }
    if (member->is_time_model != (strcasecmp(info->target, TIME_TARGET) == 0))
        return error_set(error,
                         "model %s predicts %s, but a time model needs both " CAP_SHARE_FEATURE
                         " as a feature and " TIME_TARGET " as its target",
                         member->path.text, info->target);
    return 0;
}

static int judge_fit(struct member *member, const struct topology *topology, struct error *error)
{
    const struct model_info *info = model_info(member->model);
    const bool same_cpu = info->cpu[0] && strcasecmp(info->cpu, topology->processor.name) == 0;
    member->merit = 2 * same_cpu + !info->simulated;
    if (info->simulated && !topology->simulated)
        return error_set(error, "model %s was trained on simulated data, and this node is real",
                         member->path.text);
    if (!same_cpu)
        return error_set(error, "model %s was made for another CPU ('%s', not '%s')",
                         member->path.text, info->cpu, topology->processor.name);
    member->fits = true;
    return 0;
}

static struct member *load(const char *path, const struct topology *topology,
                           enum model_trust trust, struct error *error)
{
    struct member *member = calloc(1, sizeof *member);
    if (!member) {
        error_errno(error, "cannot load %s", path);
        return nullptr;
    }
    member->path = path_format("%s", path);
    member->model = model_load(path, error);
    if (member->model && (judge_fit(member, topology, error) == 0 || trust == MODEL_IS_A_HINT) &&
        connect_inputs(member, error) == 0)
        return member;
    free_members(member);
    return nullptr;
}

/* Of equals, the first by name comes first. */
static struct member *load_installed(const struct topology *topology, enum model_trust trust,
                                     struct error *error)
{
    struct path directory = installation_data("models");
    struct member *best = nullptr;
    glob_t files;
    error_set(error, "%s has none", directory.text);
    file_list(directory.text, "*.safetensors", &files);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        struct member *member = load(files.gl_pathv[i], topology, trust, error), **place = &best;
        if (!member)
            continue;
        while (*place && (*place)->merit >= member->merit)
            place = &(*place)->next;
        member->next = *place;
        *place = member;

        /* Those that fit have the most merit, so they come before all that do not. */
        for (place = &best->next; *place && (*place)->fits && trust == MODEL_IS_A_HINT;)
            place = &(*place)->next;
        free_members(*place);
        *place = nullptr;
    }
    globfree(&files);
    if (!best)
        error_set(error, "no installed model fits: %s", error->text);
    return best;
}

struct cap_model *cap_model_open(const char *path, const struct topology *topology,
                                 enum model_trust trust, struct error *error)
{
    struct cap_model *model = calloc(1, sizeof *model);
    if (!model) {
        error_errno(error, "cannot load a model");
        return nullptr;
    }
    model->last = model->members =
        path[0] ? load(path, topology, trust, error) : load_installed(topology, trust, error);
    if (model->members)
        return model;
    free(model);
    return nullptr;
}

static double ask(const struct member *member, const double *features, struct error *why_not)
{
    const struct model_info *info = model_info(member->model);
    float inputs[INPUT_COUNT];
    for (int i = 0; i < info->feature_count; i++) {
        inputs[i] = (float)features[member->inputs[i]];
        if (!isfinite(inputs[i])) {
            error_set(why_not, "the model needs %s, which is not measured here",
                      info->feature_names[i]);
            return NAN;
        }
    }
    return model_predict(member->model, inputs);
}

static double ask_for_cap(const struct member *member, const double *features,
                          struct error *why_not)
{
    const double cap_w = ask(member, features, why_not);
    if (isnan(cap_w) || (cap_w >= least_cap_w && cap_w <= most_cap_w))
        return cap_w;
    error_set(why_not, "the model's %s of %g is no cap in watts", model_info(member->model)->target,
              cap_w);
    return NAN;
}

/*
 * A socket that is slowed draws its whole cap, so time x cap stands for energy. The search ends at
 * the first cap over the budget: a lower one that seems faster is an error of the model.
 */
static double search_caps(const struct member *member, const struct aim *aim, double *features,
                          struct error *why_not)
{
    double best_w = aim->found_w, least_energy = 1;
    for (int i = 0; i < aim->caps_w.count; i++) {
        features[CAP_SHARE] = aim->caps_w.values[i] / aim->found_w;
        const double time = ask(member, features, why_not);
        if (isnan(time))
            return NAN;
        if (features[CAP_SHARE] < 1 && time > 1 + aim->slowdown_percent / 100)
            break;
        if (time * features[CAP_SHARE] < least_energy) {
            least_energy = time * features[CAP_SHARE];
            best_w = aim->caps_w.values[i];
        }
    }
    if (best_w > 0)
        return best_w;
    error_set(why_not, "the time model was given no caps to choose from");
    return NAN;
}

double cap_model_propose(const void *context, const struct sample *sample, struct error *why_not)
{
    struct cap_model *model = (struct cap_model *)context;
    double features[INPUT_COUNT];
    features_compute(sample, features);
    for (const struct member *member = model->members; member; member = member->next) {
        const double cap_w = member->is_time_model
                                 ? search_caps(member, &model->aim, features, why_not)
                                 : ask_for_cap(member, features, why_not);
        if (!isnan(cap_w)) {
            model->last = member;
            return cap_w;
        }
    }
    return NAN;
}
