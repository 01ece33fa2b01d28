#include "model/model.h"

#include "base/file.h"
#include "model/assemble.h"
#include "model/forest.h"
#include "model/network.h"
#include "model/zones.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define FORMAT_VERSION "1"

enum { ROWS_AT_ONCE = 2048 };

struct model {
    struct model_info info;
    struct bytes file;
    struct tensors tensors;
    json_t *names;
    bool is_forest, is_zones;
    union {
        struct forest forest;
        struct network network;
        struct zones zones;
    };
};

static int read_feature_names(struct model *model, const char *list, struct error *error)
{
    model->names = json_loads(list, 0, nullptr);
    size_t count = json_array_size(model->names);
    if (count == 0 || count > MAX_MODEL_FEATURES)
        return error_set(error, "its features are not a list of 1 to %d names", MAX_MODEL_FEATURES);
    const char **names = calloc(count, sizeof *names);
    if (!names)
        return error_set(error, "%m");
    model->info.feature_names = names;
    model->info.feature_count = (int)count;
    for (size_t i = 0; i < count; i++)
        if (!(names[i] = json_string_value(json_array_get(model->names, i))) || !*names[i])
            return error_set(error, "its feature %zu has no name", i + 1);
    return 0;
}

static int read_metadata(struct model *model, struct error *error)
{
    const char *version = tensors_text(&model->tensors, "format_version"), *origin, *features;
    if (version && strcmp(version, FORMAT_VERSION) != 0)
        return error_set(error, "it has format version %s, and this pcap-mpi reads version %s",
                         version, FORMAT_VERSION);
    struct model_info *info = &model->info;
    json_error_t fault;
    if (json_unpack_ex(model->tensors.header, &fault, 0, "{s:{s:s,s:s,s:s,s:s,s:s,s:s}}",
                       "__metadata__", "format_version", &version, "kind", &info->kind, "target",
                       &info->target, "cpu", &info->cpu, "origin", &origin, "features",
                       &features) < 0)
        return error_set(error, "its metadata is incomplete: %s", fault.text);
    info->simulated = strcmp(origin, "simulated") == 0;
    if (!info->simulated && strcmp(origin, "measured") != 0)
        return error_set(error, "its origin is '%s', not measured or simulated", origin);
    return read_feature_names(model, features, error);
}

static int check(struct model *model, struct error *error)
{
    if (tensors_open(&model->tensors, model->file, error) < 0 || read_metadata(model, error) < 0)
        return -1;
    model->is_forest = strcmp(model->info.kind, "forest") == 0;
    if (model->is_forest)
        return forest_open(&model->forest, &model->tensors, model->info.feature_count, error);
    if (strcmp(model->info.kind, "mlp") == 0)
        return network_open(&model->network, &model->tensors, model->info.feature_count, error);
    model->is_zones = strcmp(model->info.kind, "zones") == 0;
    if (model->is_zones)
        return zones_open(&model->zones, &model->tensors, model->info.feature_count, error);
    return error_set(error, "its kind is '%s', not forest, mlp or zones", model->info.kind);
}

struct model *model_open(struct bytes file, struct error *error)
{
    struct model *model = calloc(1, sizeof *model);
    if (!model) {
        error_set(error, "%m");
        free(file.data);
        return nullptr;
    }
    model->file = file;
    if (check(model, error) == 0)
        return model;
    model_destroy(model);
    return nullptr;
}

struct model *model_read(const char *path, struct error *error)
{
    struct bytes file;
    if (bytes_read_file(path, (size_t)MAX_MODEL_GIGABYTES << 30, &file) == 0)
        return model_open(file, error);
    if (errno == EFBIG)
        error_set(error, "it is larger than %d GB", MAX_MODEL_GIGABYTES);
    else if (errno == ESPIPE)
        error_set(error, "it is not a regular file");
    else
        error_set(error, "%m");
    return nullptr;
}

struct model *model_load(const char *path, struct error *error)
{
    struct model *model = model_read(path, error);
    if (model && !json_object_get(model->tensors.header, SAMPLES_TENSOR))
        return model;
    if (model)
        error_set(error, "it is an export, which 'pcap-mpi import' must check first");
    error_set(error, "cannot load the model %s: %s", path, error->text);
    model_destroy(model);
    return nullptr;
}

struct model *model_assemble(const char *kind, const char *output, const struct model_info *info,
                             const struct tensor *list, int count, struct error *error)
{
    json_t *names = json_array();
    int failed = 0;
    for (int i = 0; i < info->feature_count; i++)
        failed |= json_array_append_new(names, json_string(info->feature_names[i]));
    char *features = json_dumps(names, JSON_COMPACT);
    json_t *metadata =
        json_pack("{s:s,s:s,s:s,s:s,s:s,s:s,s:s*}", "format_version", FORMAT_VERSION, "kind", kind,
                  "target", info->target, "features", features, "cpu", info->cpu, "origin",
                  info->simulated ? "simulated" : "measured", "output", output);
    struct bytes file;
    struct model *model = nullptr;
    if (failed || !metadata)
        error_set(error, "the name of a column or of the CPU is not in UTF-8");
    else if (tensors_pack(metadata, list, count, &file, error) == 0)
        model = model_open(file, error);
    json_decref(metadata);
    json_decref(names);
    free(features);
    return model;
}

struct model *model_reassemble(const struct model *model, const struct model_info *info,
                               struct error *error)
{
    return model->is_forest ? forest_to_model(&model->forest, info, error)
                            : network_to_model(&model->network, info, error);
}

int model_save(const struct model *model, const char *path, struct error *error)
{
    return file_replace(path, model->file.data, model->file.size, error);
}

void model_destroy(struct model *model)
{
    if (!model)
        return;
    tensors_close(&model->tensors);
    json_decref(model->names);
    free((char **)model->info.feature_names);
    free(model->file.data);
    free(model);
}

const struct model_info *model_info(const struct model *model)
{
    return &model->info;
}

const struct tensors *model_tensors(const struct model *model)
{
    return &model->tensors;
}

static bool all_finite(const float *features, int count)
{
    int finite = 0;
    for (int i = 0; i < count; i++)
        finite += fabsf(features[i]) <= FLT_MAX;
    return finite == count;
}

double model_predict(const struct model *model, const float *features)
{
    if (!all_finite(features, model->info.feature_count))
        return NAN;
    if (model->is_zones) {
        double inputs[MAX_AXIS_INPUTS];
        for (int i = 0; i < model->info.feature_count; i++)
            inputs[i] = features[i];
        return zones_predict(&model->zones, inputs);
    }
    return model->is_forest ? forest_predict(&model->forest, features)
                            : network_predict(&model->network, features);
}

void model_predict_rows(const struct model *model, const float *features, int rows,
                        double *predictions)
{
    int width = model->info.feature_count;
    for (int first = 0; model->is_forest && first < rows; first += ROWS_AT_ONCE)
        forest_predict_rows(&model->forest, features + (size_t)first * width, width,
                            rows - first < ROWS_AT_ONCE ? rows - first : ROWS_AT_ONCE,
                            predictions + first);
    for (int row = 0; row < rows; row++, features += width)
        if (!model->is_forest || !all_finite(features, width))
            predictions[row] = model_predict(model, features);
}
