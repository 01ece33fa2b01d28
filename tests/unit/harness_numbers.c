/* The order of a benchmark's runs, and the statistics of its results. */
#include "support/unit.h"

#include "base/random.h"
#include "harness/results.h"
#include "harness/statistics.h"

#include <stdlib.h>
#include <string.h>

TEST(students_t_matches_the_tables)
{
    static const double table[][2] = {{1, 12.7062}, {2, 4.3027},  {3, 3.1824},   {4, 2.7764},
                                      {9, 2.2622},  {30, 2.0423}, {1000, 1.9623}};
    for (size_t i = 0; i < sizeof table / sizeof *table; i++)
        assert_near(student_t95((int)table[i][0]), table[i][1], 1e-4);
}

TEST(intervals_hold_the_true_mean_19_times_in_20)
{
    enum { TRIALS = 4000 };
    struct random random = {7};
    int single = 0, combined = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct series series[3] = {};
        for (int s = 0; s < 3; s++)
            for (int i = 0; i < 3 + s; i++)
                series_add(&series[s], 10 * s + (3 - s) * random_normal(&random));
        const struct interval one = series_interval(series, 1), all = series_interval(series, 3);
        single += one.low < 0 && 0 < one.high;
        combined += all.low < 10 && 10 < all.high;
    }
    assert_near((double)single / TRIALS, 0.95, 0.012);
    assert_near((double)combined / TRIALS, 0.955, 0.017);
}

TEST(one_value_has_no_interval)
{
    struct series series = {};
    assert_true(isnan(series_interval(&series, 1).mean));
    series_add(&series, 3);
    assert_near(series_interval(&series, 1).mean, 3, 0);
    assert_true(isnan(series_interval(&series, 1).low));
    series_add(&series, 3);
    assert_near(series_interval(&series, 1).low, 3, 0);
}

static json_t *make_plan(int seed, int repeats)
{
    return json_pack("{ss si si s[{ss ss} {ss ss}] s[{ss ss} {ss ss} {ss ss si}]}", "suite", "s",
                     "seed", seed, "repeats", repeats, "applications", "name", "A", "folder", "a",
                     "name", "B", "folder", "b", "variants", "name", "uncapped", "folder", "u",
                     "name", "fixed", "folder", "f", "name", "auto", "folder", "a",
                     "budget_percent", 5);
}

static struct schedule make_schedule(int seed, int repeats)
{
    json_t *plan = make_plan(seed, repeats);
    const struct schedule schedule = schedule_create(plan);
    json_decref(plan);
    return schedule;
}

TEST(every_run_comes_once_and_a_round_stays_together)
{
    int first[3] = {};
    for (int seed = 0; seed < 300; seed++) {
        const struct schedule schedule = make_schedule(seed, 4), longer = make_schedule(seed, 6);
        int seen[2 * 3 * 4] = {};
        for (int i = 0; i < schedule.count; i++) {
            const struct slot slot = schedule.slots[i];
            assert_int_equal(seen[schedule_index(&schedule, slot)]++, 0);
            assert_int_equal(slot.application, schedule.slots[i - i % 3].application);
            assert_int_equal(slot.repeat, i / 6);
        }
        assert_memory_equal(schedule.slots, longer.slots, 24 * sizeof(struct slot));
        first[schedule.slots[0].variant]++;
        free(schedule.slots);
        free(longer.slots);
    }
    for (int v = 0; v < 3; v++)
        assert_in_range(first[v], 70, 130);
}

static struct ledger ledger;
static json_t *plan, *results;

static void enter(struct slot slot, const char *status, double energy_j, double elapsed_s)
{
    struct error error;
    const struct run run = run_at(plan, "out", slot);
    json_t *record = run_record(&run, status, nullptr);
    json_object_set_new(record, "energy_j", json_real(energy_j));
    json_object_set_new(record, "elapsed_s", json_real(elapsed_s));
    json_object_set_new(record, "found_cap_w", json_real(200));
    assert_int_equal(ledger_keep(&ledger, slot, record, &error), 0);
}

/* The machine gets twice as slow with each repeat. auto saves a tenth, and slows A by 2%. */
static void fill_ledger(const double slowdowns_of_b[3])
{
    struct error error;
    plan = make_plan(1, 3);
    assert_int_equal(ledger_open(&ledger, plan, "out", &error), 0);
    for (int r = 0; r < 3; r++) {
        const double drift = 1 << r;
        for (int a = 0; a < 2; a++) {
            enter((struct slot){a, 0, r}, "passed", 1000 * drift, 10 * drift);
            enter((struct slot){a, 1, r}, "passed", 800 * drift, 11 * drift);
            enter((struct slot){a, 2, r}, "passed", 900 * drift,
                  (a ? slowdowns_of_b[r] : 1.02) * 10 * drift);
        }
    }
}

static const json_t *cell(int application, int variant)
{
    const json_t *all = json_array_get(json_object_get(results, "applications"), application);
    return json_array_get(json_object_get(all, "results"), variant);
}

static double figure(const json_t *object, const char *key, const char *part)
{
    return json_measurement(json_object_get(object, key), part);
}

static int leave(void **state)
{
    ledger_close(&ledger);
    json_decref(plan);
    json_decref(results);
    return scratch_leave(state);
}

TEST(drift_cancels_within_a_round)
{
    fill_ledger((double[]){1.07, 1.08, 1.09});
    results = results_create(&ledger);
    assert_near(figure(cell(0, 0), "energy_j", "mean"), 7000.0 / 3, 1e-9);
    assert_near(figure(cell(0, 1), "saving", "low"), 20, 1e-9);
    assert_near(figure(cell(0, 1), "slowdown", "high"), 10, 1e-9);
    assert_near(figure(cell(0, 1), "edp_saving", "percent"), 12, 1e-9);
    /* The logarithms have a mean of 0.076932 and a standard error of 0.005346. */
    assert_near(figure(cell(1, 2), "slowdown", "low"), 5.541, 0.002);
    assert_near(figure(cell(1, 2), "slowdown", "high"), 10.510, 0.002);
    const json_t *overall = json_array_get(json_object_get(results, "variants"), 2);
    assert_near(figure(overall, "slowdown", "percent"), 100 * (sqrt(1.02 * 1.07997) - 1), 0.001);
    assert_contains(json_text_at(results, "verdict"), "auto saved 10.0% of the sockets' energy");
    assert_contains(json_text_at(results, "verdict"), "kept on 1, broken on 1");
    assert_contains(json_text_at(results, "verdict"), "B slowed most, by 8.0%");
}

TEST(a_budget_within_the_interval_is_neither_kept_nor_broken)
{
    fill_ledger((double[]){1.02, 1.03, 1.04});
    results = results_create(&ledger);
    assert_contains(json_text_at(results, "verdict"), "broken on 0 and too close to call on 1");
}

TEST(what_spoils_a_comparison_is_left_out_and_told)
{
    fill_ledger((double[]){1.02, 1.02, 1.02});
    enter((struct slot){0, 0, 1}, "hung", 1, 1);
    enter((struct slot){1, 1, 0}, "failed", 1, 1);
    json_object_set_new(ledger_record(&ledger, (struct slot){1, 0, 0}), "found_cap_w",
                        json_real(160));
    results = results_create(&ledger);
    assert_near(figure(cell(0, 2), "saving", "percent"), 10, 1e-9);
    assert_near(figure(cell(1, 1), "saving", "percent"), 20, 1e-9);
    assert_near(json_measurement(cell(1, 1), "failed"), 1, 0);
    assert_contains(json_text_at(results, "verdict"), "2 of 18 runs did not pass");
    assert_contains(json_text_at(results, "verdict"), "did not all start from the same caps");
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(students_t_matches_the_tables),
        cmocka_unit_test(intervals_hold_the_true_mean_19_times_in_20),
        cmocka_unit_test(one_value_has_no_interval),
        cmocka_unit_test(every_run_comes_once_and_a_round_stays_together),
        cmocka_unit_test_setup_teardown(drift_cancels_within_a_round, scratch_enter, leave),
        cmocka_unit_test_setup_teardown(a_budget_within_the_interval_is_neither_kept_nor_broken,
                                        scratch_enter, leave),
        cmocka_unit_test_setup_teardown(what_spoils_a_comparison_is_left_out_and_told,
                                        scratch_enter, leave),
    };
    return cmocka_run_group_tests_name("harness numbers", tests, nullptr, nullptr);
}
