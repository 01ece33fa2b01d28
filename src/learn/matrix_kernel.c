#include "learn/matrix.h"

#include <math.h>
#include <stddef.h>

/* A tile's sums fill the registers: 32 of them at the widest level, else 16. */
enum { TILE_ROWS = 6, TILE_VECTORS = WIDTH == 16 ? 4 : 2, DOTS = 4, DOT_ROWS = TILE_VECTORS };

/* Keeps the moments of an idle weight from decaying into subnormal numbers, which are slow. */
static constexpr float trickle = 1e-30F;

/* out[i][j] is the sum over k of left[i * row_step + k * depth_step] * right[k][j]. */
struct product {
    const float *left;
    size_t row_step, depth_step;
    struct matrix right, out;
    floats floor;
    struct adam adam;
};

static INLINED floats *vector_at(struct matrix matrix, int row, int column)
{
    return (floats *)(matrix.values + (size_t)row * matrix.stride + column);
}

static INLINED void take_step(const struct adam *adam, float *weights, size_t at, floats gradient)
{
    floats *mean = (floats *)(adam->means + at), *square = (floats *)(adam->squares + at);
    floats new_mean = ADAM_MEAN_DECAY * *mean + ((1 - ADAM_MEAN_DECAY) * gradient + trickle);
    floats new_square =
        ADAM_SQUARE_DECAY * *square + ((1 - ADAM_SQUARE_DECAY) * gradient * gradient + trickle);
    floats root;
    for (int lane = 0; lane < WIDTH; lane++)
        root[lane] = sqrtf(new_square[lane]);
    *mean = new_mean;
    *square = new_square;
    *(floats *)(weights + at) -= adam->rate * new_mean / (root + adam->epsilon);
}

static INLINED void multiply_tile(const struct product *product, int row, int rows, int column,
                                  int vectors, bool is_gradient)
{
    floats sums[TILE_ROWS][TILE_VECTORS];
    for (int i = 0; i < rows; i++)
        for (int v = 0; v < vectors; v++)
            sums[i][v] = (floats){};
    for (int k = 0; k < product->right.rows; k++) {
        const float *left = product->left + row * product->row_step + k * product->depth_step;
        const floats *right = vector_at(product->right, k, column);
#pragma GCC unroll 6
        for (int i = 0; i < rows; i++)
            for (int v = 0; v < vectors; v++)
                sums[i][v] += left[i * product->row_step] * right[v];
    }
#pragma GCC unroll 6
    for (int i = 0; i < rows; i++) {
#pragma GCC unroll 4
        for (int v = 0; v < vectors; v++) {
            size_t at = (size_t)(row + i) * product->out.stride + column + v * WIDTH;
            if (is_gradient)
                take_step(&product->adam, product->out.values, at, sums[i][v]);
            else
                *(floats *)(product->out.values + at) =
                    (floats)((ints)sums[i][v] & ~(sums[i][v] < product->floor));
        }
    }
}

/* As many rows from `row` on as fill whole tiles. Returns the first that is left. */
static INLINED int multiply_rows(const struct product *product, int row, int rows, bool is_gradient)
{
    for (int columns = product->right.columns; row + rows <= product->out.rows; row += rows) {
        int column = 0;
        for (; column + TILE_VECTORS * WIDTH <= columns; column += TILE_VECTORS * WIDTH)
            multiply_tile(product, row, rows, column, TILE_VECTORS, is_gradient);
        for (; column < columns; column += WIDTH)
            multiply_tile(product, row, rows, column, 1, is_gradient);
    }
    return row;
}

static INLINED void multiply(const struct product *product, bool is_gradient)
{
    int row = multiply_rows(product, 0, TILE_ROWS, is_gradient);
    row = multiply_rows(product, row, 2, is_gradient);
    multiply_rows(product, row, 1, is_gradient);
}

void VARIANT(matrix_forward)(struct matrix inputs, struct matrix weights, struct matrix outputs,
                             bool rectify)
{
    struct product product = {
        inputs.values, inputs.stride, 1,
        weights,       outputs,       .floor = (floats){} + (rectify ? 0 : -INFINITY)};
    multiply(&product, false);
}

void VARIANT(matrix_update)(struct matrix inputs, struct matrix errors, struct matrix weights,
                            const struct adam *adam)
{
    struct product product = {inputs.values, 1, inputs.stride, errors, weights, .adam = *adam};
    multiply(&product, true);
}

typedef float quad VECTOR_OF(16);
typedef int32_t quad_mask VECTOR_OF(16);

/* The totals of four vectors. */
static INLINED quad totals(const floats sums[DOTS])
{
    quad parts[DOTS];
    for (int d = 0; d < DOTS; d++) {
        union {
            floats whole;
            quad quads[WIDTH / 4];
        } sum = {sums[d]};
        parts[d] = sum.quads[0];
        for (int q = 1; q < WIDTH / 4; q++)
            parts[d] += sum.quads[q];
    }
    quad total = {};
    for (int lane = 0; lane < 4; lane++)
        total += (quad){parts[0][lane], parts[1][lane], parts[2][lane], parts[3][lane]};
    return total;
}

static INLINED int pull_back_rows(struct matrix errors, struct matrix weights, struct matrix inputs,
                                  struct matrix input_errors, int row, int rows)
{
    for (; row + rows <= errors.rows; row += rows) {
        for (int input = 0; input < input_errors.columns; input += DOTS) {
            floats sums[DOT_ROWS][DOTS];
            for (int i = 0; i < rows; i++)
                for (int d = 0; d < DOTS; d++)
                    sums[i][d] = (floats){};
            for (int k = 0; k < errors.columns; k += WIDTH)
#pragma GCC unroll 4
                for (int i = 0; i < rows; i++)
                    for (int d = 0; d < DOTS; d++)
                        sums[i][d] +=
                            *vector_at(errors, row + i, k) * *vector_at(weights, input + d, k);
            quad_mask exists = (quad_mask){0, 1, 2, 3} + input < input_errors.columns;
#pragma GCC unroll 4
            for (int i = 0; i < rows; i++) {
                quad_mask active = *(quad *)vector_at(inputs, row + i, input) > 0;
                *(quad_mask *)vector_at(input_errors, row + i, input) =
                    (quad_mask)totals(sums[i]) & active & exists;
            }
        }
    }
    return row;
}

void VARIANT(matrix_backward)(struct matrix errors, struct matrix weights, struct matrix inputs,
                              struct matrix input_errors)
{
    int row = pull_back_rows(errors, weights, inputs, input_errors, 0, DOT_ROWS);
    row = pull_back_rows(errors, weights, inputs, input_errors, row, 2);
    pull_back_rows(errors, weights, inputs, input_errors, row, 1);
}
