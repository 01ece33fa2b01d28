/* Zone models in files, and the software power meter on them. */
#include "support/unit.h"

#include "base/random.h"
#include "model/estimator.h"
#include "model/zones.h"

static struct topology topology = {.processor.name = "Some CPU"};
static struct error error;

/* 50 W, and 1 W for each billion of its first input. */
static struct estimator *meter_on(const char *input, struct model_info info)
{
    struct zones zones = {.grid = {1, {{{1}}}}, .trend = {1e-9, 0}};
    for (int zone = 0; zone < ZONE_COUNT; zone++)
        zones.planes[zone].constant = 50;
    info.feature_names = &input;
    struct model *model = zones_to_model(&zones, &info, &error);
    assert_int_equal(model_save(model, "model", &error), 0);
    model_destroy(model);
    return estimator_create("model", &topology, &error);
}

static const struct model_info fitting = {.target = "power_w", .cpu = "some cpu"};

static double watts_at(struct estimator *estimator, double cycles, double cap_w)
{
    struct sample sample = sample_missing();
    sample.counters[COUNTER_CYCLES] = cycles;
    sample.cap_w = cap_w;
    error = (struct error){""};
    return estimator_watts(estimator, 0, &sample, &error);
}

TEST(a_file_predicts_as_the_model_did_and_drops_unused_inputs)
{
    struct random random = {1};
    struct zones zones = {{3, {{{1, 0, 0}}, {{0.5, 0, 2}}}, {{0, 1, 2, 3, 4}, {0, 1, 2, 4, 8}}},
                          .trend = {3, -2}};
    for (int zone = 0; zone < ZONE_COUNT; zone++)
        zones.planes[zone] = (struct plane){
            zone, {random_normal(&random), random_normal(&random)}, {0, 0.5}, {4, 7}};
    struct model_info info = fitting;
    info.feature_names = (const char *[]){"a", "unused", "b"};
    struct model *model = zones_to_model(&zones, &info, &error);
    assert_int_equal(model_info(model)->feature_count, 2);
    assert_string_equal(model_info(model)->feature_names[1], "b");
    for (int i = 0; i < 1000; i++) {
        const float a = (float)random_between(&random, -2, 6);
        const float b = (float)random_between(&random, -2, 6);
        assert_near(model_predict(model, (float[]){a, b}),
                    zones_predict(&zones, (double[]){a, 1e9, b}), 1e-4);
    }
    model_destroy(model);

    zones.grid.edges[1][2] = 0;
    assert_null(zones_to_model(&zones, &info, &error));
    assert_contains(error.text, "out of order");
}

TEST(a_model_must_be_of_power_on_this_node_and_need_only_what_a_job_measures)
{
    assert_null(meter_on("cycles_per_s", (struct model_info){.target = "label_cap_w", .cpu = ""}));
    assert_contains(error.text, "not watts");
    assert_null(meter_on("cycles_per_s", (struct model_info){.target = "power_w", .cpu = "Other"}));
    assert_contains(error.text, "of the CPU 'Other'");
    assert_null(
        meter_on("cycles_per_s", (struct model_info){"", "power_w", "", .simulated = true}));
    assert_contains(error.text, "this one is real");
    assert_null(meter_on("cycles", fitting));
    assert_contains(error.text, "needs 'cycles'");
    assert_null(meter_on("power_w", fitting));
}

TEST(only_an_extra_counter_asks_for_the_extra_sets)
{
    const char *inputs[] = {"l3_miss_ratio", "dram_bytes_per_s", "flops_per_cycle",
                            "l2_misses_per_s", "vector_512_per_cycle"};
    for (int i = 0; i < COUNT_OF(inputs); i++) {
        struct estimator *estimator = meter_on(inputs[i], fitting);
        assert_int_equal(estimator_needs_extra_sets(estimator), i >= 3);
        estimator_destroy(estimator);
    }
}

TEST(an_estimate_keeps_under_the_cap_and_outlasts_a_counter_only_so_long)
{
    struct estimator *estimator = meter_on("cycles_per_s", fitting);
    assert_true(isnan(watts_at(estimator, NAN, 200)));
    assert_string_equal(error.text, "");
    assert_true(isnan(watts_at(estimator, 1e13, NAN)));
    assert_contains(error.text, "10050 W");
    assert_near(watts_at(estimator, 1e11, 120), 120, 0);
    for (int i = 0; i < ESTIMATOR_MEMORY; i++)
        assert_near(watts_at(estimator, NAN, NAN), 150, 1e-3);
    assert_true(isnan(watts_at(estimator, NAN, NAN)));
    assert_contains(error.text, "needs cycles_per_s");
    estimator_destroy(estimator);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_predicts_as_the_model_did_and_drops_unused_inputs),
        IN_SCRATCH(a_model_must_be_of_power_on_this_node_and_need_only_what_a_job_measures),
        IN_SCRATCH(only_an_extra_counter_asks_for_the_extra_sets),
        IN_SCRATCH(an_estimate_keeps_under_the_cap_and_outlasts_a_counter_only_so_long),
    };
    return cmocka_run_group_tests_name("estimator", tests, nullptr, nullptr);
}
