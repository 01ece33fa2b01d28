/* Every level of vector that this CPU has, against plain loops. */
#include "support/unit.h"

#include "base/random.h"
#include "learn/matrix.h"
#include "learn/neighbours.h"
#include "learn/split.h"
#include "model/layer.h"

#include <string.h>

#define AT_LEVEL(name, level) ((typeof (&name##_plain)[]){VARIANTS(name)}[level])

enum { ROUNDS = 90, SIDE = 96 };

static struct random draws = {1};

static int up_to(int most)
{
    return 1 + (int)random_below(&draws, most);
}

static double gain_of(const struct split_node *node, const struct lanes *ranks, int lane, int cut)
{
    double residual = 0, weight = 0;
    for (int i = 0; i < node->count; i++) {
        residual += ranks[i].of[lane] <= cut ? node->tallies[i].residual : 0;
        weight += ranks[i].of[lane] <= cut ? node->tallies[i].weight : 0;
    }
    return residual ? residual * residual / (weight * (node->weight - weight)) : 0;
}

TEST(a_split_is_the_best_and_the_same_at_every_level)
{
    enum { MOST_ROWS = 300 };
    static struct histogram histogram;
    for (int round = 0; round < ROUNDS; round++) {
        struct lanes ranks[MOST_ROWS];
        struct tally tallies[MOST_ROWS] = {};
        int rows[MOST_ROWS];
        struct split_node node = {1 + up_to(round % 2 ? 30 : MOST_ROWS - 1), 0, tallies};
        struct split_block block = {.ranks = ranks, .rows = rows};
        /* So narrow a span gives each rank a bin of its own; the wide one does not. */
        int span = round % 3 ? up_to(64) : 60000;
        for (int i = 0; i < node.count; i++) {
            rows[i] = i;
            node.weight += tallies[i].weight = up_to(3);
            int residual = up_to(20000);
            tallies[i].residual += residual;
            tallies[(i + 1) % node.count].residual -= residual;
            for (int lane = 0; lane < LANES; lane++) {
                block.low.of[lane] = 300 * lane;
                block.high.of[lane] = 300 * lane + span - 1;
                ranks[i].of[lane] = 300 * lane + up_to(span) - 1;
            }
        }
        struct cuts plain, cuts;
        split_find_plain(&node, &block, &histogram, &plain);
        for (int level = 1; level < USABLE_VARIANTS; level++) {
            AT_LEVEL(split_find, level)(&node, &block, &histogram, &cuts);
            assert_memory_equal(&cuts, &plain, sizeof cuts);
        }
        for (int lane = 0; lane < LANES; lane++) {
            double gain = plain.gain[lane];
            assert_near(gain_of(&node, ranks, lane, plain.cut[lane]), gain, 1e-5 * gain);
            for (int i = 0; i < node.count && (span <= 64 || node.weight <= LIGHT_WEIGHT); i++)
                assert_true(gain_of(&node, ranks, lane, ranks[i].of[lane]) <= gain * (1 + 1e-5));
        }
    }
}

typedef float square[SIDE][SIDE];

static struct matrix filled(square values, int rows, int columns)
{
    memset(values, 0, sizeof(square));
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++)
            values[i][j] = (float)random_between(&draws, -1, 1);
    return (struct matrix){values[0], rows, columns, SIDE};
}

TEST(forward_and_backward_are_matrix_products)
{
    static square x, w, y, back;
    for (int round = 0; round < ROUNDS; round++) {
        int level = round % USABLE_VARIANTS, rows = up_to(15), from = up_to(90), to = up_to(90);
        struct matrix inputs = filled(x, rows, from), weights = filled(w, from, to),
                      outputs = filled(y, rows, to);
        AT_LEVEL(matrix_forward, level)(inputs, weights, outputs, round % 2);
        AT_LEVEL(matrix_backward, level)(outputs, weights, inputs, filled(back, rows, from));
        for (int i = 0; i < rows; i++) {
            for (int j = 0; j < SIDE; j++) {
                double forward = 0, backward = 0;
                for (int k = 0; k < SIDE; k++) {
                    forward += x[i][k] * w[k][j];
                    backward += y[i][k] * w[j][k];
                }
                assert_near(y[i][j], round % 2 ? fmax(forward, 0) : forward, 1e-4);
                assert_near(back[i][j], x[i][j] > 0 ? backward : 0, 1e-3);
            }
        }
    }
}

TEST(an_update_is_a_step_of_adam)
{
    static square x, e, w, before, means, squares;
    for (int round = 0; round < ROUNDS; round++) {
        int rows = up_to(15), from = up_to(90), to = up_to(90);
        struct matrix weights = filled(w, from, to);
        struct adam adam = {filled(means, 0, 0).values, filled(squares, 0, 0).values, 0.5F, 0.25F};
        memcpy(before, w, sizeof before);
        AT_LEVEL(matrix_update, round % USABLE_VARIANTS)
        (filled(x, rows, from), filled(e, rows, to), weights, &adam);
        for (int i = 0; i < SIDE; i++) {
            for (int j = 0; j < SIDE; j++) {
                double gradient = 0;
                for (int k = 0; k < rows; k++)
                    gradient += x[k][i] * e[k][j];
                double step = 0.5 * 0.1 * gradient / (sqrt(0.001) * fabs(gradient) + 0.25);
                assert_near(w[i][j], before[i][j] - step, 1e-4);
            }
        }
    }
}

TEST(a_layer_sums_its_active_inputs)
{
    static square w, b;
    static struct active active = {3, {0, 2, 5}, {1, -2, 0.5F}};
    for (int round = 0; round < ROUNDS; round++) {
        int width = up_to(300);
        const float *weights = filled(w, SIDE, SIDE).values, *biases = filled(b, SIDE, SIDE).values;
        float outputs[300];
        AT_LEVEL(layer_apply, round % USABLE_VARIANTS)
        (&(struct layer){6, width, weights, biases}, &active, outputs);
        for (int j = 0; j < width; j++)
            assert_near(outputs[j],
                        biases[j] + weights[j] - 2 * weights[2 * width + j] +
                            0.5 * weights[5 * width + j],
                        1e-5);
    }
}

TEST(neighbours_are_those_within_the_radius)
{
    for (int round = 0; round < ROUNDS; round++) {
        struct band bands[2];
        float centre[2 * BAND], distances[BLOCK_POINTS] = {};
        for (int d = 0; d < 2 * BAND; d++) {
            centre[d] = (float)up_to(3);
            for (int i = 0; i < BLOCK_POINTS; i++)
                distances[i] +=
                    powf((bands[d / BAND].of[d % BAND][i] = (float)up_to(3)) - centre[d], 2);
        }
        uint32_t wanted = (uint32_t)random_bits(&draws), expected = 0;
        for (int i = 0; i < BLOCK_POINTS; i++)
            expected |= (uint32_t)(distances[i] <= 20) << i;
        assert_int_equal(AT_LEVEL(neighbours_in, round % USABLE_VARIANTS)(
                             &(struct points){1, 2, bands, 20}, centre, 0, wanted),
                         expected & wanted);
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_split_is_the_best_and_the_same_at_every_level),
        cmocka_unit_test(forward_and_backward_are_matrix_products),
        cmocka_unit_test(an_update_is_a_step_of_adam),
        cmocka_unit_test(a_layer_sums_its_active_inputs),
        cmocka_unit_test(neighbours_are_those_within_the_radius),
    };
    return cmocka_run_group_tests_name("kernels", tests, nullptr, nullptr);
}
