/* A fully connected network with ReLU between its layers, as it lies in a model file. */
#pragma once

#include "model/model.h"
#include "model/tensors.h"

enum { MAX_LAYERS = 33, MAX_LAYER_WIDTH = 2048 };

struct layer {
    int inputs, outputs;
    const float *weights; /* a row of outputs for each input */
    const float *biases;
};

struct network {
    const float *input_offsets, *input_scales; /* the first layer sees (x - offset) * scale */
    int layer_count;
    struct layer layers[MAX_LAYERS];   /* the last has one output */
    bool sigmoid;                      /* applied to that output */
    float output_offset, output_scale; /* the prediction is offset + scale * output */
};

int network_open(struct network *network, const struct tensors *tensors, int feature_count,
                 struct error *error);

struct model *network_to_model(const struct network *network, const struct model_info *info,
                               struct error *error);

double network_predict(const struct network *network, const float *features);
