#include "learn/descent.h"

#include "learn/matrix.h"

#include <stdlib.h>
#include <string.h>

enum { SPARE_ROWS = 3 };

struct state {
    struct course course;
    uint64_t steps;
    alignas(64) float values[]; /* each of the parts below, in turn */
};

enum part { WEIGHTS, MEANS, SQUARES, KEPT, PART_COUNT };

/* A layer's biases are a last row of weights, for an input that is always 1. */
struct descent {
    struct network_recipe recipe;
    int layer_count;
    int widths[MAX_LAYERS + 1]; /* of each layer's input, then of the output */
    size_t weight_starts[MAX_LAYERS + 1], signal_starts[MAX_LAYERS + 2];
    struct state *state;
    float *signals, *errors;
};

/* An odd number of cache lines, so that the rows of a matrix do not evict each other. */
static int stride_for(int columns)
{
    return padded(columns) | WIDEST;
}

static size_t part_size(const struct descent *descent)
{
    return descent->weight_starts[descent->layer_count];
}

static struct matrix weights_of(const struct descent *descent, enum part part, int layer)
{
    int outputs = descent->widths[layer + 1];
    return (struct matrix){descent->state->values + part * part_size(descent) +
                               descent->weight_starts[layer],
                           descent->widths[layer] + 1, outputs, stride_for(outputs)};
}

/* The signals that enter a layer, or their errors. */
static struct matrix batch_of(const struct descent *descent, float *block, int layer, int rows)
{
    int width = descent->widths[layer];
    return (struct matrix){block + descent->signal_starts[layer], rows, width,
                           stride_for(width + 1)};
}

static void draw_weights(struct descent *descent, struct random random)
{
    for (int layer = 0; layer < descent->layer_count; layer++) {
        struct matrix weights = weights_of(descent, WEIGHTS, layer);
        double bound = 1 / sqrt(descent->widths[layer]);
        for (int i = 0; i < weights.rows; i++)
            for (int j = 0; j < weights.columns; j++)
                weights.values[i * weights.stride + j] =
                    (float)random_between(&random, -bound, bound);
    }
}

struct descent *descent_create(const struct network_recipe *recipe, int feature_count,
                               struct random random)
{
    struct descent *descent = calloc(1, sizeof *descent);
    if (!descent)
        return nullptr;
    int layers = recipe->hidden_count + 1, *widths = descent->widths;
    descent->recipe = *recipe;
    descent->layer_count = layers;
    widths[0] = feature_count;
    memcpy(widths + 1, recipe->hidden, recipe->hidden_count * sizeof *widths);
    widths[layers] = 1;
    for (int i = 0; i < layers; i++)
        descent->weight_starts[i + 1] =
            descent->weight_starts[i] + (widths[i] + 1 + SPARE_ROWS) * stride_for(widths[i + 1]);
    for (int i = 0; i <= layers; i++)
        descent->signal_starts[i + 1] =
            descent->signal_starts[i] + (size_t)recipe->batch * stride_for(widths[i] + 1);
    descent->state = bytes_allocate_zeroed(descent_state(descent).size);
    descent->signals = bytes_allocate_zeroed(descent->signal_starts[layers + 1] * sizeof(float));
    descent->errors = bytes_allocate_zeroed(descent->signal_starts[layers + 1] * sizeof(float));
    if (!descent->state || !descent->signals || !descent->errors) {
        descent_destroy(descent);
        return nullptr;
    }
    descent->state->course.best_loss = INFINITY;
    draw_weights(descent, random);
    return descent;
}

void descent_destroy(struct descent *descent)
{
    if (!descent)
        return;
    free(descent->state);
    free(descent->signals);
    free(descent->errors);
    free(descent);
}

struct bytes descent_state(struct descent *descent)
{
    return (struct bytes){(char *)descent->state,
                          sizeof(struct state) + PART_COUNT * part_size(descent) * sizeof(float)};
}

struct course *descent_course(struct descent *descent)
{
    return &descent->state->course;
}

float *descent_input(struct descent *descent, int row)
{
    return descent->signals + (size_t)row * stride_for(descent->widths[0] + 1);
}

static void go_forward(struct descent *descent, int rows)
{
    for (int layer = 0; layer < descent->layer_count; layer++) {
        struct matrix inputs = batch_of(descent, descent->signals, layer, rows);
        for (int row = 0; row < rows; row++)
            inputs.values[(size_t)row * inputs.stride + inputs.columns] = 1;
        BEST_VARIANT(matrix_forward)
        (inputs, weights_of(descent, WEIGHTS, layer),
         batch_of(descent, descent->signals, layer + 1, rows), layer + 1 < descent->layer_count);
    }
}

static void go_back(struct descent *descent, int rows)
{
    double steps = (double)++descent->state->steps;
    double root = sqrt(1 - pow(ADAM_SQUARE_DECAY, steps));
    struct adam adam = {
        .rate = (float)(descent->recipe.rate * root / (1 - pow(ADAM_MEAN_DECAY, steps))),
        .epsilon = (float)(1e-8 * root)};
    for (int layer = descent->layer_count - 1; layer >= 0; layer--) {
        struct matrix inputs = batch_of(descent, descent->signals, layer, rows);
        struct matrix errors = batch_of(descent, descent->errors, layer + 1, rows);
        struct matrix weights = weights_of(descent, WEIGHTS, layer);
        if (layer > 0)
            BEST_VARIANT(matrix_backward)
        (errors, weights, inputs, batch_of(descent, descent->errors, layer, rows));
        adam.means = weights_of(descent, MEANS, layer).values;
        adam.squares = weights_of(descent, SQUARES, layer).values;
        BEST_VARIANT(matrix_update)(inputs, errors, weights, &adam);
    }
}

double descent_run(struct descent *descent, const float *targets, int rows, bool learn)
{
    go_forward(descent, rows);
    struct matrix outputs = batch_of(descent, descent->signals, descent->layer_count, rows);
    struct matrix errors = batch_of(descent, descent->errors, descent->layer_count, rows);
    double sum = 0;
    for (int row = 0; row < rows; row++) {
        double output = outputs.values[row * outputs.stride], slope = 1;
        if (descent->recipe.sigmoid) {
            output = 1 / (1 + exp(-output));
            slope = output * (1 - output);
        }
        double miss = output - targets[row];
        errors.values[row * errors.stride] = (float)(2 * miss * slope / rows);
        sum += miss * miss;
    }
    if (learn)
        go_back(descent, rows);
    return sum;
}

void descent_keep(struct descent *descent)
{
    memcpy(weights_of(descent, KEPT, 0).values, weights_of(descent, WEIGHTS, 0).values,
           part_size(descent) * sizeof(float));
}

void descent_finish(struct descent *descent, struct network *network)
{
    network->layer_count = descent->layer_count;
    network->sigmoid = descent->recipe.sigmoid;
    for (int layer = 0; layer < descent->layer_count; layer++) {
        struct matrix kept = weights_of(descent, KEPT, layer);
        for (int i = 0; i < kept.rows; i++)
            memmove(kept.values + i * kept.columns, kept.values + i * kept.stride,
                    kept.columns * sizeof(float));
        network->layers[layer] = (struct layer){kept.rows - 1, kept.columns, kept.values,
                                                kept.values + (kept.rows - 1) * kept.columns};
    }
}
