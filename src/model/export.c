#include "model/export.h"

#include "model/assemble.h"

#include <math.h>

/* Floats summed in another order differ by about this share of the predictions' range and size. */
static constexpr double range_tolerance = 1e-4;
static constexpr double size_tolerance = 1e-5;

static int check_samples(const struct model *model, struct agreement *agreement,
                         struct error *error)
{
    const struct tensors *tensors = model_tensors(model);
    struct tensor list = {.name = "sample_predictions", .type = "F32"};
    if (!json_object_get(tensors->header, SAMPLES_TENSOR))
        return error_set(error, "it has no samples, so it is no export: use it as it is");
    if (tensors_get(tensors, &list, error) < 0)
        return -1;
    size_t width = model_info(model)->feature_count;
    const float *expected = tensors_floats(tensors, list.name, list.rows, 0, error);
    const float *samples =
        expected ? tensors_floats(tensors, SAMPLES_TENSOR, list.rows, width, error) : nullptr;
    if (!samples)
        return -1;
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < list.rows; i++) {
        low = fmin(low, expected[i]);
        high = fmax(high, expected[i]);
    }
    *agreement = (struct agreement){(int)list.rows, 0};
    for (size_t i = 0; i < list.rows; i++) {
        double ours = model_predict(model, samples + i * width),
               difference = fabs(ours - expected[i]);
        if (!(difference <= range_tolerance * (high - low) + size_tolerance * fabsf(expected[i])))
            return error_set(error,
                             "for sample %zu it predicts %g here, but %g where it was trained: "
                             "the model does something that the exporter has not seen",
                             i + 1, ours, expected[i]);
        agreement->largest_difference = fmax(agreement->largest_difference, difference);
    }
    return 0;
}

struct model *export_load(const char *path, struct agreement *agreement, struct error *error)
{
    struct model *model = model_read(path, error);
    if (model && check_samples(model, agreement, error) == 0)
        return model;
    error_set(error, "cannot import %s: %s", path, error->text);
    model_destroy(model);
    return nullptr;
}

struct model *export_adopt(const struct model *export, const char *cpu, bool simulated,
                           struct error *error)
{
    struct model_info info = *model_info(export);
    info.cpu = cpu;
    info.simulated = simulated;
    return model_reassemble(export, &info, error);
}
