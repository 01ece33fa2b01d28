#include "support/unit.h"

#include "base/common.h"
#include "base/random.h"
#include "model/forest.h"
#include "model/network.h"
#include "support/model_probe.h"

#include <sys/stat.h>

static struct error error;
static const struct model_info info = {nullptr, "cap", "EPYC", true, 2, (const char *[]){"a", "b"}};

/* The mean of (a <= 1 ? 10 : b <= 0 ? 20 : 30) and 2, with `link` at the second split. */
static struct model *forest_with(uint32_t link)
{
    const struct node nodes[] = {
        {1, node_link(0, 1)}, {10, 0}, {0, link}, {20, 0}, {30, 0}, {2, 0}};
    return forest_to_model(&(struct forest){2, (uint32_t[]){0, 5}, 6, nodes}, &info, &error);
}

/* 100 + 10 x (relu(x) + 2 relu(b - x + 1) - 1), where x = (a - 1) / 2. */
static struct model *network_with(bool sigmoid)
{
    struct network network = {
        (float[]){1, 0},
        (float[]){0.5F, 1},
        2,
        {{2, 2, (float[]){1, -1, 0, 1}, (float[]){0, 1}}, {2, 1, (float[]){1, 2}, (float[]){-1}}},
        sigmoid,
        100,
        10,
    };
    return network_to_model(&network, &info, &error);
}

static struct bytes saved(struct model *model)
{
    struct bytes file;
    assert_non_null(model);
    assert_int_equal(model_save(model, "m", &error), 0);
    assert_int_equal(bytes_read_file("m", 1 << 20, &file), 0);
    model_destroy(model);
    return file;
}

static struct model *reloaded(struct model *model)
{
    free(saved(model).data);
    return model_load("m", &error);
}

TEST(a_forest_predicts_after_a_round_trip)
{
    struct model *model = reloaded(forest_with(node_link(1, 1)));
    assert_string_equal(model_info(model)->kind, "forest");
    assert_string_equal(model_info(model)->target, "cap");
    assert_string_equal(model_info(model)->cpu, "EPYC");
    assert_string_equal(model_info(model)->feature_names[1], "b");
    assert_true(model_info(model)->simulated);
    assert_near(model_predict(model, (float[]){1, 5}), 6, 0);
    assert_near(model_predict(model, (float[]){2, 0}), 11, 0);
    assert_near(model_predict(model, (float[]){2, 5}), 16, 0);
    assert_true(isnan(model_predict(model, (float[]){1, NAN})));
    assert_true(isnan(model_predict(model, (float[]){INFINITY, 0})));
    model_destroy(model);
}

TEST(a_network_predicts_after_a_round_trip)
{
    struct model *linear = reloaded(network_with(false)), *sigmoid = reloaded(network_with(true));
    assert_near(model_predict(linear, (float[]){5, 0}), 110, 1e-5);
    assert_near(model_predict(linear, (float[]){-1, 1}), 150, 1e-5);
    assert_near(model_predict(sigmoid, (float[]){3, 0}), 105, 1e-5);
    assert_true(isnan(model_predict(linear, (float[]){NAN, 0})));
    model_destroy(linear);
    model_destroy(sigmoid);
}

TEST(a_tree_that_loops_or_strays_is_refused)
{
    const uint32_t links[] = {node_link(1, 0), node_link(1, 2), node_link(2, 1), node_link(-1, 1)};
    for (int i = 0; i < COUNT_OF(links); i++) {
        assert_null(forest_with(links[i]));
        assert_contains(error.text, "tree 1 is malformed");
    }
}

static void assert_refused(struct bytes file, size_t size)
{
    assert_null(
        model_open((struct bytes){memcpy(bytes_allocate(size), file.data, size), size}, &error));
}

TEST(every_truncation_and_every_flipped_bit_is_refused)
{
    struct bytes file = saved(forest_with(node_link(1, 1)));
    for (size_t size = 0; size < file.size; size++) {
        assert_refused(file, size);
        assert_contains(error.text, "truncated");
    }
    assert_refused(file, file.size + 1);
    for (size_t bit = 0; bit < 8 * file.size; bit++) {
        file.data[bit / 8] ^= 1 << bit % 8;
        assert_refused(file, file.size);
        file.data[bit / 8] ^= 1 << bit % 8;
    }
    free(file.data);
}

TEST(a_later_format_and_other_files_are_named)
{
    struct bytes file = saved(network_with(false));
    *strchr(strstr(file.data + 8, "format_version"), '1') = '2';
    assert_null(probe_open(file.data, file.size, &error));
    assert_contains(error.text, "format version 2");
    free(file.data);
    put_file("table", "power_w,cap_w\n1,2\n");
    assert_null(model_load("table", &error));
    assert_contains(error.text, "table: it is not a model file");
    assert_int_equal(mkfifo("pipe", 0600), 0);
    assert_null(model_load("pipe", &error));
    assert_contains(error.text, "not a regular file");
}

/* Digits for digits keep the header valid JSON, and so reach the checks of shapes and offsets. */
TEST(damage_behind_a_mended_checksum_does_no_harm)
{
    struct bytes files[] = {saved(forest_with(node_link(1, 1))), saved(network_with(true))};
    struct random random = {1};
    int accepted = 0;
    for (int round = 0; round < 20000; round++) {
        struct bytes file = files[round % 2];
        char copy[2048];
        assert_true(file.size <= sizeof copy);
        memcpy(copy, file.data, file.size);
        for (int changes = 1 + round % 3; changes > 0;) {
            char *at = &copy[random_below(&random, file.size)];
            bool is_digit = *at >= '0' && *at <= '9';
            if (!is_digit && *at >= ' ' && random_below(&random, 20))
                continue;
            *at = (char)(is_digit ? '0' + random_below(&random, 10) : random_bits(&random));
            changes--;
        }
        struct model *model = probe_open(copy, file.size, &error);
        accepted += model != nullptr;
        assert_true(!model || probe_predictions(model));
        model_destroy(model);
    }
    assert_in_range(accepted, 500, 15000);
    free(files[0].data);
    free(files[1].data);
}

int main()
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(a_forest_predicts_after_a_round_trip),
        IN_SCRATCH(a_network_predicts_after_a_round_trip),
        IN_SCRATCH(a_tree_that_loops_or_strays_is_refused),
        IN_SCRATCH(every_truncation_and_every_flipped_bit_is_refused),
        IN_SCRATCH(a_later_format_and_other_files_are_named),
        IN_SCRATCH(damage_behind_a_mended_checksum_does_no_harm),
    };
    return cmocka_run_group_tests_name("model", tests, nullptr, nullptr);
}
