#include "support/unit.h"

#include "control/policy.h"
#include "model/features.h"

#include <math.h>

static struct settings settings;
static struct policy_setup setup;
static struct decision decision;
static struct error error;
static void *policy;

/* Proposes the mean power that it is shown, so a test can see what was averaged. */
static double echo_power(const void *, const struct sample *sample, struct error *why_not)
{
    error_set(why_not, "no power");
    return sample->power_w;
}

static int start(void **)
{
    settings_default(&settings);
    setup = (struct policy_setup){&settings, {echo_power, nullptr}, 1, .ranges = {{100, 200}}};
    decision = policy_uncapped(&setup);
    policy = predict_policy.create(&setup);
    return predict_policy.decide(policy, nullptr, &decision, &error);
}

static int stop(void **)
{
    predict_policy.destroy(policy);
    return 0;
}

/* The cap after so many seconds at that power; -1 if the policy has given up. */
static double cap_after(int seconds, double power_w)
{
    struct observation observation = {.duration_s = 0.999, .sockets = {sample_missing()}};
    observation.sockets[0].power_w = power_w;
    while (seconds-- > 0)
        if (predict_policy.decide(policy, &observation, &decision, &error) < 0)
            return -1;
    return decision.sockets[0].cap_w;
}

TEST(it_characterises_for_10_s_and_holds_for_15)
{
    assert_near(cap_after(5, 100), 200, 0);
    assert_near(cap_after(4, 170), 200, 0);
    assert_near(cap_after(1, 170), 140, 0);
    assert_near(cap_after(15, 0), 140, 0);
    assert_near(cap_after(9, 175), 140, 0);
    assert_near(cap_after(1, 175), 180, 0);
}

TEST(it_snaps_to_the_allowed_caps_within_the_range)
{
    settings_set(&settings, "allowed_caps", "60, 125, 175, 240", &error);
    assert_near(cap_after(10, 20), 100, 0);
    assert_near(cap_after(25, 151), 175, 0);
    assert_near(cap_after(25, 900), 200, 0);
}

TEST(missing_inputs_lift_the_cap_and_at_last_end_the_policy)
{
    assert_near(cap_after(10, 120), 120, 0);
    assert_near(cap_after(25, NAN), 200, 0);
    assert_near(cap_after(20, NAN), -1, 0);
    assert_string_equal(error.text, "no power");
}

TEST(features_join_the_event_sets_and_keep_missing_apart_from_zero)
{
    struct sample first = sample_missing(), second = sample_missing();
    first.counters[COUNTER_INSTRUCTIONS] = 8e9;
    first.counters[COUNTER_DRAM_BYTES] = 1e9;
    second.counters[COUNTER_DRAM_BYTES] = 5e9;
    second.counters[COUNTER_LOADS] = second.counters[COUNTER_STORES] = 0;
    struct sample_mean mean = {};
    sample_mean_add(&mean, &first, 3);
    sample_mean_add(&mean, &second, 1);
    const struct sample joined = sample_mean_get(&mean);
    double features[FEATURE_COUNT];
    features_compute(&joined, features);
    assert_near(features[feature_find("dram_bytes_per_instruction")], 0.25, 1e-12);
    assert_near(features[feature_find("stores_per_load")], 0, 0);
    assert_true(isnan(features[feature_find("flops_per_load")]));
    assert_true(isnan(features[feature_find("instructions_per_cycle")]));
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(it_characterises_for_10_s_and_holds_for_15, start, stop),
        cmocka_unit_test_setup_teardown(it_snaps_to_the_allowed_caps_within_the_range, start, stop),
        cmocka_unit_test_setup_teardown(missing_inputs_lift_the_cap_and_at_last_end_the_policy,
                                        start, stop),
        cmocka_unit_test(features_join_the_event_sets_and_keep_missing_apart_from_zero),
    };
    return cmocka_run_group_tests_name("predict policy", tests, nullptr, nullptr);
}
