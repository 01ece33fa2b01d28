#include "support/unit.h"

#include "sim/workloads.h"

static double power_at(const struct load *load, double cap_w)
{
    return (chip_settle(0, load, cap_w).power_w + chip_settle(1, load, cap_w).power_w) / 2;
}

/* The ranks wait for each other, so the slower chip sets the time. */
static double time_at(const struct load *load, double cap_w)
{
    return chip_slowdown(&load->workload, chip_settle(1, load, cap_w).clock);
}

TEST(the_named_workloads_match_the_thesis_at_160_w)
{
    static const struct {
        const char *name;
        double power_w, saving, slowdown;
    } table_7_4[] = {
        {"FT", 200, 14.62, 6.73}, {"BT", 200, 8.0, 15.06},     {"LU", 200, 11.89, 10.2},
        {"SP", 200, 18.93, 0.57}, {"Ember", 200, 20.1, -0.11}, {"OpenFOAM", 155, 9.74, 0.6},
    };
    for (size_t i = 0; i < sizeof table_7_4 / sizeof *table_7_4; i++) {
        const struct load load = {*workload_find(table_7_4[i].name), 1, 0};
        const double time = time_at(&load, 160),
                     energy = time * power_at(&load, 160) / power_at(&load, 200);
        assert_near(power_at(&load, 200), table_7_4[i].power_w, 1.5);
        assert_near(100 * (time - 1), table_7_4[i].slowdown, 0.3);
        assert_near(100 * (1 - energy), table_7_4[i].saving, 0.8);
    }
}

TEST(a_lower_cap_never_draws_more_or_runs_faster)
{
    struct random random = {3};
    for (int round = 0; round < 1000; round++) {
        const double busy = random_between(&random, 0, 1),
                     spinning = random_between(&random, 0, busy);
        const struct load load = {{random_between(&random, 0, 1), random_between(&random, 0, 1)},
                                  busy - spinning,
                                  spinning};
        const double high_w = random_between(&random, 0, 200),
                     low_w = random_between(&random, 0, high_w);
        assert_true(power_at(&load, low_w) <= power_at(&load, high_w) + 1e-9);
        assert_true(time_at(&load, low_w) >= time_at(&load, high_w) - 1e-9);
        assert_near(time_at(&load, 200), 1, 1e-9);
    }
}

TEST(it_has_a_floor_sockets_that_differ_and_costly_spinning)
{
    const struct load computing = {{1, 0}, 1, 0}, spinning = {{1, 0}, 0, 1},
                      asleep = {{1, 0}, 0, 0};
    assert_near(power_at(&computing, 10), power_at(&computing, 80), 0);
    assert_true(power_at(&computing, 10) > 85);
    assert_true(chip_settle(0, &computing, 150).clock > chip_settle(1, &computing, 150).clock);
    assert_near(power_at(&spinning, 200), 200, 1e-9);
    assert_true(chip_settle(0, &spinning, 200).rates[COUNTER_INSTRUCTIONS] > 1e11);
    assert_near(chip_settle(0, &spinning, 200).rates[COUNTER_FLOPS], 0, 0);
    assert_true(power_at(&asleep, 200) < 70);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_named_workloads_match_the_thesis_at_160_w),
        cmocka_unit_test(a_lower_cap_never_draws_more_or_runs_faster),
        cmocka_unit_test(it_has_a_floor_sockets_that_differ_and_costly_spinning),
    };
    return cmocka_run_group_tests_name("chip", tests, nullptr, nullptr);
}
