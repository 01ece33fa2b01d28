#include "support/unit.h"

#include "base/common.h"
#include "base/random.h"
#include "report/curve.h"
#include "report/detail.h"
#include "report/history.h"
#include "report/timeline.h"

static json_t *describe(struct history *history, int most_steps)
{
    json_t *socket = json_object();
    history_describe(history, most_steps, socket);
    history_destroy(history);
    return socket;
}

static const json_t *series(const json_t *socket, const char *key)
{
    return json_object_get(json_object_get(socket, "history"), key);
}

static void assert_json(const json_t *value, const char *expected)
{
    char text[400] = "";
    json_dumpb(value, text, sizeof text - 1, JSON_COMPACT);
    assert_string_equal(text, expected);
}

TEST(a_run_of_any_length_is_covered_and_keeps_its_energy)
{
    struct random random = {1};
    for (int trial = 0; trial < 200; trial++) {
        struct history *history = history_create(0.5);
        const int stretches = 1 + (int)random_below(&random, 3000);
        const int most_steps = 1 + (int)random_below(&random, MAX_HISTORY_STEPS);
        const double longest_s = pow(10, random_between(&random, -2, 4));
        double end_s = 0, joules = 0;
        for (int i = 0; i < stretches; i++) {
            const double seconds = random_between(&random, 0, longest_s);
            const struct stretch stretch = {50 + 100.0 * i / stretches, .reason = "a"};
            history_add(history, &stretch, end_s += seconds);
            joules += stretch.power_w * seconds;
        }
        json_t *socket = describe(history, most_steps), *watts;
        const double step_s = json_measurement(json_object_get(socket, "history"), "step_s");
        const size_t count = json_array_size(series(socket, "power_w"));
        assert_true(count <= (size_t)most_steps && count == ceil(end_s / step_s));
        size_t i;
        json_array_foreach (series(socket, "power_w"), i, watts)
            joules -= json_number_value(watts) * fmin(step_s, end_s - i * step_s);
        assert_near(joules / end_s, 0, 0.5);
        assert_near(json_measurement(json_element(socket, "reasons", 0), "seconds") / end_s, 1,
                    1e-9);
        json_decref(socket);
    }
}

TEST(a_step_takes_the_reason_and_phase_that_held_for_most_of_it)
{
    struct history *history = history_create(1);
    history_add(history, &(struct stretch){100, 200, 0.1, "first", 1}, 0.25);
    history_add(history, &(struct stretch){200, 100, 0.5, "second", 2}, 1.25);
    history_add(history, &(struct stretch){100, 200, 0.1, "first", 1}, 2);
    json_t *socket = describe(history, 10);
    assert_json(json_object_get(socket, "history"),
                "{\"step_s\":1.0,\"power_w\":[175,125],\"cap_w\":[125,175],"
                "\"mpi_percent\":[40,20],\"reason\":[1,0],\"phase\":[2,1]}");
    assert_string_equal(json_text_at(json_element(socket, "reasons", 1), "reason"), "second");
    assert_near(json_measurement(json_element(socket, "phases", 1), "mean_cap_w"), 100, 0);
    json_decref(socket);
}

TEST(what_was_not_measured_is_null)
{
    struct history *history = history_create(1);
    history_add(history, &(struct stretch){NAN, NAN, 0, "blind", 0}, 1.5);
    history_add(history, &(struct stretch){80, NAN, 0, "blind", 0}, 2);
    json_t *socket = describe(history, 10);
    assert_json(series(socket, "power_w"), "[null,80]");
    assert_json(series(socket, "cap_w"), "[null,null]");
    assert_true(json_is_null(series(socket, "phase")));
    json_decref(socket);
}

TEST(too_many_reasons_share_the_last_place)
{
    struct history *history = history_create(1);
    for (int i = 0; i < 40; i++)
        history_add(history, &(struct stretch){.reason = path_format("%d", i).text, .phase = i},
                    i + 1);
    json_t *socket = describe(history, 10);
    assert_string_equal(json_text_at(json_element(socket, "reasons", 15), "reason"),
                        "other reasons");
    assert_near(json_measurement(json_element(socket, "reasons", 15), "seconds"), 25, 0);
    json_decref(socket);
}

TEST(a_timeline_stays_even_and_keeps_both_ends)
{
    static struct timeline timeline;
    for (int n = 0; n < 5000; n++) {
        timeline_add(&timeline, (struct cap_change){n, 100, "why"});
        assert_true(timeline.listed <= MAX_CAP_CHANGES);
        assert_true(timeline.listed >= fmin(n + 1, 0.5 * MAX_CAP_CHANGES));
        for (int i = 0; i < timeline.listed - 1; i++)
            assert_true(timeline.changes[i].elapsed_s == i << timeline.thinnings);
        assert_true(timeline.changes[timeline.listed - 1].elapsed_s == n);
    }
    json_t *list = timeline_describe(&timeline, 3);
    assert_near(json_measurement(json_array_get(list, 0), "t_s"), 0, 0);
    assert_near(json_measurement(json_array_get(list, 1), "t_s"), 2500, 32);
    assert_near(json_measurement(json_array_get(list, 2), "t_s"), 4999, 0);
    json_decref(list);
}

TEST(thinned_ranks_keep_their_extremes)
{
    struct rank_time ranks[] = {{1, 0.9}, {0, 0.3}, {2, 0.1}, {3, 0.5}, {4, 0.2}};
    json_t *all = detail_of_ranks(ranks, COUNT_OF(ranks), 5);
    json_t *some = detail_of_ranks(ranks, COUNT_OF(ranks), 3);
    assert_json(all, "{\"rank\":[0,1,2,3,4],\"mpi_percent\":[30,90,10,50,20]}");
    assert_json(some, "{\"rank\":[2,0,1],\"mpi_percent\":[10,30,90]}");
    json_decref(all);
    json_decref(some);
}

TEST(a_power_curve_adds_sockets_with_different_steps)
{
    json_t *report = json_loads("{\"elapsed_s\": 4, \"nodes\": [{\"sockets\": ["
                                "{\"history\": {\"step_s\": 1, \"power_w\": [10, 30, null, 50]}},"
                                "{\"history\": {\"step_s\": 3, \"power_w\": [100, 200]}}, {}]}]}",
                                0, nullptr);
    double watts[2];
    assert_int_equal(report_power_curve(report, watts, 2), 0);
    assert_near(watts[0], 120, 0);
    assert_near(watts[1], 200, 0);
    json_decref(report);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_of_any_length_is_covered_and_keeps_its_energy),
        cmocka_unit_test(a_step_takes_the_reason_and_phase_that_held_for_most_of_it),
        cmocka_unit_test(what_was_not_measured_is_null),
        cmocka_unit_test(too_many_reasons_share_the_last_place),
        cmocka_unit_test(a_timeline_stays_even_and_keeps_both_ends),
        cmocka_unit_test(thinned_ranks_keep_their_extremes),
        cmocka_unit_test(a_power_curve_adds_sockets_with_different_steps),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
