/*
 * The three products of a network's training step. Each does in the same pass what would follow
 * it, so that no gradient is ever stored: that pass, not the product, is what a small batch costs.
 */
#pragma once

#include "model/vector.h"

/* Each row has room for padded(columns) numbers, and holds zeros beyond its columns. */
struct matrix {
    float *values;
    int rows, columns, stride;
};

/* One step of Adam, with the corrections for its bias folded into rate and epsilon. */
struct adam {
    float *means, *squares; /* laid out like the weights */
    float rate, epsilon;
};

#define ADAM_MEAN_DECAY 0.9F
#define ADAM_SQUARE_DECAY 0.999F

/* outputs = inputs x weights, through a ReLU if `rectify`. */
typedef void matrix_forward_pass(struct matrix inputs, struct matrix weights, struct matrix outputs,
                                 bool rectify);

/* input_errors = errors x weights^T, but 0 where the input was. Reads 3 rows past the weights. */
typedef void matrix_backward_pass(struct matrix errors, struct matrix weights, struct matrix inputs,
                                  struct matrix input_errors);

/* Moves the weights against the gradient inputs^T x errors. */
typedef void matrix_update_pass(struct matrix inputs, struct matrix errors, struct matrix weights,
                                const struct adam *adam);

matrix_forward_pass VARIANTS(matrix_forward);
matrix_backward_pass VARIANTS(matrix_backward);
matrix_update_pass VARIANTS(matrix_update);
