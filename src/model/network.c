#include "model/network.h"

#include "model/assemble.h"
#include "model/layer.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static_assert(MAX_MODEL_FEATURES <= MAX_LAYER_WIDTH, "the features fit where a layer does");

static struct tensor layer_tensor(const char *part, int layer, int rows, int columns,
                                  const float *data)
{
    struct tensor tensor = {"", "F32", rows, columns, data};
    snprintf(tensor.name, sizeof tensor.name, "%s.%d", part, layer);
    return tensor;
}

static int open_layers(struct network *network, const struct tensors *tensors, int width,
                       struct error *error)
{
    for (int i = 0;; i++) {
        struct tensor weights = layer_tensor("weights", i, 0, 0, nullptr);
        struct tensor biases = layer_tensor("biases", i, 0, 0, nullptr);
        if (i > 0 && !json_object_get(tensors->header, weights.name))
            return width == 1 ? 0 : error_set(error, "its last layer has %d outputs", width);
        if (tensors_get(tensors, &biases, error) < 0)
            return -1;
        if (i == MAX_LAYERS || biases.rows > MAX_LAYER_WIDTH)
            return error_set(error, "it has more than %d hidden layers, or one wider than %d",
                             MAX_LAYERS - 1, MAX_LAYER_WIDTH);
        struct layer *layer = &network->layers[network->layer_count++];
        *layer = (struct layer){.inputs = width, .outputs = (int)biases.rows};
        if (!(layer->biases = tensors_floats(tensors, biases.name, biases.rows, 0, error)) ||
            !(layer->weights = tensors_floats(tensors, weights.name, width, biases.rows, error)))
            return -1;
        width = layer->outputs;
    }
}

int network_open(struct network *network, const struct tensors *tensors, int feature_count,
                 struct error *error)
{
    const char *output = tensors_text(tensors, "output");
    if (!output || (strcmp(output, "linear") != 0 && strcmp(output, "sigmoid") != 0))
        return error_set(error, "its output is neither linear nor sigmoid");
    *network = (struct network){.sigmoid = strcmp(output, "sigmoid") == 0};
    const float *scaling = tensors_floats(tensors, "output_scaling", 2, 0, error);
    if (!scaling ||
        !(network->input_offsets =
              tensors_floats(tensors, "input_offsets", feature_count, 0, error)) ||
        !(network->input_scales = tensors_floats(tensors, "input_scales", feature_count, 0, error)))
        return -1;
    network->output_offset = scaling[0];
    network->output_scale = scaling[1];
    return open_layers(network, tensors, feature_count, error);
}

struct model *network_to_model(const struct network *network, const struct model_info *info,
                               struct error *error)
{
    struct tensor list[2 * MAX_LAYERS + 3];
    int count = 0;
    for (int i = 0; i < network->layer_count; i++) {
        const struct layer *layer = &network->layers[i];
        list[count++] = layer_tensor("weights", i, layer->inputs, layer->outputs, layer->weights);
        list[count++] = layer_tensor("biases", i, layer->outputs, 0, layer->biases);
    }
    const float scaling[] = {network->output_offset, network->output_scale};
    size_t inputs = info->feature_count;
    list[count++] = (struct tensor){"input_offsets", "F32", inputs, 0, network->input_offsets};
    list[count++] = (struct tensor){"input_scales", "F32", inputs, 0, network->input_scales};
    list[count++] = (struct tensor){"output_scaling", "F32", 2, 0, scaling};
    return model_assemble("mlp", network->sigmoid ? "sigmoid" : "linear", info, list, count, error);
}

double network_predict(const struct network *network, const float *features)
{
    struct active active = {};
    float outputs[MAX_LAYER_WIDTH];
    active.count = network->layers[0].inputs;
    for (int i = 0; i < active.count; i++) {
        active.inputs[i] = i;
        active.values[i] = (features[i] - network->input_offsets[i]) * network->input_scales[i];
    }
    const struct layer *last = &network->layers[network->layer_count - 1];
    for (const struct layer *layer = network->layers; layer < last; layer++) {
        BEST_VARIANT(layer_apply)(layer, &active, outputs);
        int count = 0;
        for (int i = 0; i < layer->outputs; i++) {
            active.inputs[count] = i;
            active.values[count] = outputs[i];
            count += !(outputs[i] <= 0);
        }
        active.count = count;
    }
    double output = last->biases[0];
    for (int i = 0; i < active.count; i++)
        output += active.values[i] * last->weights[active.inputs[i]];
    if (network->sigmoid)
        output = 1 / (1 + exp(-output));
    return network->output_offset + network->output_scale * output;
}
