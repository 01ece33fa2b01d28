#include "model/layer.h"

enum { MOST_VECTORS = 8 };

/* As many outputs from `first` on as fill whole tiles. Returns the first that is left. */
static INLINED int sum_tiles(const struct layer *layer, const struct active *active, int first,
                             int vectors, float *outputs)
{
    for (; first + vectors * WIDTH <= layer->outputs; first += vectors * WIDTH) {
        floats sums[MOST_VECTORS];
        for (int v = 0; v < vectors; v++)
            sums[v] = ((const floats *)(layer->biases + first))[v];
        for (int i = 0; i < active->count; i++) {
            const float *weights = layer->weights + active->inputs[i] * layer->outputs + first;
            for (int v = 0; v < vectors; v++)
                sums[v] += active->values[i] * ((const floats *)weights)[v];
        }
        for (int v = 0; v < vectors; v++)
            ((floats *)(outputs + first))[v] = sums[v];
    }
    return first;
}

void VARIANT(layer_apply)(const struct layer *layer, const struct active *active, float *outputs)
{
    int first = sum_tiles(layer, active, 0, MOST_VECTORS, outputs);
    first = sum_tiles(layer, active, first, MOST_VECTORS / 2, outputs);
    for (int j = sum_tiles(layer, active, first, 1, outputs); j < layer->outputs; j++) {
        float sum = layer->biases[j];
        for (int i = 0; i < active->count; i++)
            sum += active->values[i] * layer->weights[active->inputs[i] * layer->outputs + j];
        outputs[j] = sum;
    }
}
