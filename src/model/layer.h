/* One layer of a network, applied to one row. */
#pragma once

#include "model/network.h"
#include "model/vector.h"

/* The inputs that are not zero. After a ReLU, most of the weights need not be read. */
struct active {
    int count;
    uint16_t inputs[MAX_LAYER_WIDTH];
    float values[MAX_LAYER_WIDTH];
};

typedef void layer_applier(const struct layer *layer, const struct active *active, float *outputs);
layer_applier VARIANTS(layer_apply);
