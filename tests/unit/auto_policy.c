/* Policy auto, fed by hand: what replay's jobs never show it. */
#include "support/unit.h"

#include "base/random.h"
#include "control/policy.h"

#include <math.h>

static struct settings settings;
static struct policy_setup setup;
static struct decision decision;
static struct random luck;
static void *policy;
static double wall_s;

/* The job: time = 1 + sensitivity x the share of 200 W that the lower cap takes away. */
static double sensitivity, seconds, uncapped_s;

/* For this share of an interval it keeps the speed of the cap before. */
static double lag, last_speed;

typedef void tweak(struct observation *observation);

static int prepare(void **)
{
    settings_default(&settings);
    setup = (struct policy_setup){&settings, {}, 2, {{100, 200}, {100, 200}}, .alone = true};
    luck = (struct random){1};
    sensitivity = 0.25;
    seconds = uncapped_s = lag = 0;
    last_speed = 1;
    wall_s = 1.8e9;
    policy = nullptr;
    decision = (struct decision){};
    return 0;
}

static int clean_up(void **)
{
    auto_policy.destroy(policy);
    return 0;
}

static struct observation observe()
{
    double lowest_w = fmin(decision.sockets[0].cap_w, decision.sockets[1].cap_w);
    double settled = 1 / (1 + sensitivity * (1 - lowest_w / 200));
    double speed = settled + lag * (last_speed - settled);
    last_speed = settled;
    wall_s += settings.interval_s;
    struct observation observation = {wall_s, settings.interval_s, .node_power_w = NAN};
    double calls = 1000 * speed * (1 + 0.005 * random_normal(&luck));
    for (int s = 0; s < 2; s++) {
        struct sample *sample = &observation.sockets[s];
        *sample = sample_missing();
        sample->cap_w = sample->power_w = decision.sockets[s].cap_w;
        sample->mpi_share = sample->least_mpi_share = 0.02;
        sample->calls_per_s = calls;
        sample->polls_per_s = sample->marks_per_s = 0;
    }
    seconds++;
    uncapped_s += speed;
    return observation;
}

/* Returns the first socket's mean cap. */
static double run(int intervals, tweak *change)
{
    struct error error;
    if (!policy) {
        policy = auto_policy.create(&setup);
        decision = policy_uncapped(&setup);
        assert_int_equal(auto_policy.decide(policy, nullptr, &decision, &error), 0);
    }
    double sum_w = 0;
    for (int i = 0; i < intervals; i++) {
        struct observation observation = observe();
        if (change)
            change(&observation);
        assert_int_equal(auto_policy.decide(policy, &observation, &decision, &error), 0);
        for (int s = 0; s < 2 && !isnan(setup.ranges[s].found_w); s++) {
            assert_true(decision.sockets[s].cap_w >= setup.ranges[s].floor_w);
            assert_true(decision.sockets[s].cap_w <= setup.ranges[s].found_w);
            assert_non_null(decision.sockets[s].reason);
        }
        sum_w += decision.sockets[0].cap_w;
    }
    return sum_w / intervals;
}

static double slowdown_percent()
{
    return 100 * (seconds / uncapped_s - 1);
}

TEST(it_spends_the_budget_and_reports_what_it_spent)
{
    assert_near(run(400, nullptr), 161, 4);
    assert_near(slowdown_percent(), 4.8, 0.4);
    struct outcome outcome = auto_policy.outcome(policy);
    assert_near(outcome.slowdown.percent, slowdown_percent(), 0.3);
    assert_near(outcome.saving.percent, 15.5, 1.5);
    assert_true(outcome.saving.low < outcome.saving.high);
    assert_true(outcome.node_saving.percent < outcome.saving.percent);
}

TEST(a_cap_that_is_slow_to_lift_hides_no_slowdown)
{
    settings.interval_s = 0.1;
    settings.slowdown_percent = 10;
    sensitivity = 0.4;
    lag = 0.5;
    run(600, nullptr);
    assert_near(slowdown_percent(), 9.6, 0.6);
    const struct estimate reported = auto_policy.outcome(policy).slowdown;
    assert_true(reported.low < slowdown_percent() && slowdown_percent() < reported.high);
}

TEST(a_cap_that_seemed_useless_is_tried_again)
{
    sensitivity = 3;
    run(20, nullptr);
    sensitivity = 0.02;
    run(600, nullptr);
    assert_true(run(100, nullptr) < 130);
}

static void only_poll(struct observation *observation)
{
    for (int s = 0; s < 2; s++) {
        struct sample *sample = &observation->sockets[s];
        sample->calls_per_s = 0;
        sample->polls_per_s = 1e6;
        sample->mpi_share = sample->least_mpi_share = 0.6;
        sample->counters[COUNTER_INSTRUCTIONS] = 1e11;
    }
}

TEST(spinning_is_no_progress)
{
    assert_near(run(100, only_poll), 200, 0);
    struct outcome outcome = auto_policy.outcome(policy);
    assert_contains(outcome.status, "no usable sign of progress");
    assert_true(isnan(outcome.saving.percent) && isnan(outcome.slowdown.percent));
}

TEST(caps_lift_when_progress_stops_and_return_with_it)
{
    run(100, nullptr);
    run(3, only_poll);
    assert_near(run(30, only_poll), 200, 0);
    assert_true(run(30, nullptr) < 170);
}

static void mark_among_steady_calls(struct observation *observation)
{
    for (int s = 0; s < 2; s++) {
        observation->sockets[s].marks_per_s = observation->sockets[s].calls_per_s;
        observation->sockets[s].calls_per_s = 5000;
    }
}

TEST(marks_are_believed_before_calls)
{
    run(300, mark_among_steady_calls);
    assert_near(slowdown_percent(), 4.8, 0.5);
}

static void meter_a_hungry_node(struct observation *observation)
{
    observation->node_power_w = 3000 + 2 * observation->sockets[0].power_w;
}

TEST(no_cap_pays_where_the_rest_of_the_node_draws_most)
{
    assert_true(run(400, meter_a_hungry_node) > 198);
    assert_contains(auto_policy.outcome(policy).status, "no cap that was tried saves energy");
}

TEST(base_power_stands_in_for_a_meter)
{
    settings.base_power_w = 3000;
    assert_true(run(400, nullptr) > 198);
}

static void leave_the_second_socket_idle(struct observation *observation)
{
    observation->sockets[1] = sample_missing();
    observation->sockets[1].power_w = 60;
}

TEST(a_socket_outside_the_job_is_left_alone)
{
    setup.ranges[1] = (struct cap_range){NAN, NAN};
    run(300, leave_the_second_socket_idle);
    assert_near(slowdown_percent(), 4.8, 0.5);
    assert_true(isnan(decision.sockets[1].cap_w));
}

static void limit_the_second_socket(struct observation *observation)
{
    observation->sockets[1].cap_w = observation->sockets[1].power_w = 150;
}

TEST(a_limit_that_is_not_ours_is_part_of_the_baseline)
{
    setup.ranges[1].floor_w = 200;
    assert_true(run(300, limit_the_second_socket) < 170);
}

static void lose_the_meters(struct observation *observation)
{
    observation->sockets[0].power_w = observation->sockets[1].power_w = NAN;
}

TEST(without_power_readings_it_claims_no_saving)
{
    run(300, lose_the_meters);
    assert_near(slowdown_percent(), 4.8, 0.5);
    assert_true(isnan(auto_policy.outcome(policy).saving.percent));
}

TEST(the_slowest_socket_counts_where_none_waits_for_another)
{
    struct error error;
    double work = 0;
    run(1, nullptr);
    for (int i = 0; i < 400; i++) {
        struct observation observation = observe();
        double speed = 1 / (1 + 0.25 * (1 - decision.sockets[1].cap_w / 200));
        observation.sockets[1].calls_per_s = 1000 * speed;
        observation.sockets[0].calls_per_s = 1000;
        work += speed;
        assert_int_equal(auto_policy.decide(policy, &observation, &decision, &error), 0);
    }
    assert_near(100 * (400 / work - 1), 4.5, 1);
}

static void garble(struct observation *observation)
{
    static const double odd[] = {NAN, 0, 1e-9, 0.5, 1, 130, 1e12};
    for (int s = 0; s < 2; s++) {
        struct sample *sample = &observation->sockets[s];
        double *figures[] = {&sample->power_w,          &sample->cap_w,
                             &sample->least_mpi_share,  &sample->calls_per_s,
                             &sample->marks_per_s,      &sample->counters[COUNTER_INSTRUCTIONS],
                             &observation->duration_s,  &observation->call_age_s[s],
                             &observation->node_power_w};
        if (random_below(&luck, 8) == 0)
            *figures[random_below(&luck, COUNT_OF(figures))] =
                odd[random_below(&luck, COUNT_OF(odd))];
    }
}

/* `run` checks each cap. */
TEST(no_reading_takes_a_cap_out_of_its_range)
{
    for (int seed = 0; seed < 40; seed++) {
        setup.alone = seed % 2;
        run(500, garble);
        auto_policy.destroy(policy);
        policy = nullptr;
    }
}

static void change_phase_often(struct observation *observation)
{
    for (int s = 0; s < 2; s++)
        observation->sockets[s].calls_per_s *= pow(2, (int)(seconds / 20) % 30);
}

TEST(the_budget_holds_with_more_phases_than_it_can_remember)
{
    run(3000, change_phase_often);
    assert_near(slowdown_percent(), 3.5, 2);
}

/* Whether a part of an interval at this share of the usual rate of calls cuts the interval short.
 */
static bool glance_at(double share)
{
    const double duration_s = 1.0 / GLANCES_IN_INTERVAL;
    return auto_policy.glance(policy,
                              &(struct glance){duration_s, .calls = 950 * share * duration_s});
}

static void run_until_capped()
{
    run(100, nullptr);
    while (run(1, nullptr) == 200)
        continue;
}

TEST(a_sudden_change_of_pace_cuts_a_capped_interval_short)
{
    run_until_capped();
    assert_false(glance_at(1));
    assert_false(glance_at(0.96));
    assert_true(glance_at(0.5));
}

TEST(a_stall_lifts_the_caps_within_the_interval)
{
    run_until_capped();
    assert_true(glance_at(0));
    struct observation observation = observe();
    observation.duration_s = 1.0 / GLANCES_IN_INTERVAL;
    observation.cut_short = true;
    only_poll(&observation);
    struct error error;
    assert_int_equal(auto_policy.decide(policy, &observation, &decision, &error), 0);
    assert_near(decision.sockets[0].cap_w, 200, 0);
    assert_string_equal(decision.sockets[0].reason, "progress has stalled");
}

TEST(phases_that_run_alike_uncapped_get_caps_of_their_own)
{
    double mean_w[2] = {};
    for (int turn = 0; turn < 20; turn++) {
        sensitivity = turn % 2 ? 1.5 : 0.02;
        double cap_w = run(50, nullptr);
        mean_w[turn % 2] += turn >= 10 ? cap_w / 5 : 0;
    }
    /* The insensitive phase shows only once a cap is tried, so part of each turn runs uncapped. */
    assert_true(mean_w[0] < 150 && mean_w[1] > 180);
    assert_true(slowdown_percent() < 5.5);
}

static void run_half_as_fast_again(struct observation *observation)
{
    for (int s = 0; s < 2; s++)
        observation->sockets[s].calls_per_s *= 1.5;
}

/* At the lowest cap the second phase runs just like the first. */
static void take_turns()
{
    sensitivity = 0;
    run(45, nullptr);
    sensitivity = 1;
    run(25, run_half_as_fast_again);
}

TEST(a_phase_once_unmasked_is_caught_in_every_turn)
{
    for (int turn = 0; turn < 5 && decision.phase != 2; turn++)
        take_turns();
    seconds = uncapped_s = 0;
    for (int turn = 0; turn < 8; turn++) {
        take_turns();
        assert_int_equal(decision.phase, 2);
    }
    assert_true(slowdown_percent() < 5);
}

static void crawl(struct observation *observation)
{
    for (int s = 0; s < 2; s++)
        observation->sockets[s].calls_per_s /= 2;
}

TEST(among_many_nodes_only_a_lasting_change_makes_a_phase)
{
    setup.alone = false;
    run(100, nullptr);
    for (int i = 0; i < 4; i++) {
        run(1, crawl);
        assert_int_equal(decision.phase, 1);
    }
    run(20, nullptr);
    assert_int_equal(decision.phase, 1);
    run(60, crawl);
    assert_int_equal(decision.phase, 2);
}

static void check_finding(const struct finding *finding, void *context)
{
    assert_near(finding->uncapped.power_w, 200, 0);
    assert_near(finding->relative_time, 1 + sensitivity * (1 - finding->cap_w / 200), 0.02);
    assert_near(finding->relative_power, finding->cap_w / 200, 0.02);
    *(double *)context += finding->seconds;
}

TEST(its_findings_match_the_job)
{
    double found_s = 0;
    run(300, nullptr);
    auto_policy.list_findings(policy, check_finding, &found_s);
    assert_near(found_s, 2 * 270, 50);
}

TEST(outcomes_combine_in_any_grouping)
{
    struct outcome a = {{10, 9, 11, 100}, .status = "One."}, none = outcome_missing();
    struct outcome b = {{20, 18, 22, 300}, .status = "One."},
                   c = {{0, -1, 1, 100}, .status = "Two."};
    struct outcome ab = outcome_combine(&a, &b), bc = outcome_combine(&b, &c);
    struct outcome left = outcome_combine(&ab, &c), right = outcome_combine(&a, &bc);
    assert_near(left.saving.percent, 14, 1e-9);
    assert_near(right.saving.percent, 14, 1e-9);
    assert_near(left.saving.low, right.saving.low, 1e-9);
    assert_string_equal(ab.status, "One.");
    assert_string_equal(left.status, right.status);
    assert_near(outcome_combine(&none, &a).saving.high, 11, 0);
}

#define FRESH(test) cmocka_unit_test_setup_teardown(test, prepare, clean_up)

int main()
{
    const struct CMUnitTest tests[] = {
        FRESH(it_spends_the_budget_and_reports_what_it_spent),
        FRESH(a_cap_that_is_slow_to_lift_hides_no_slowdown),
        FRESH(a_cap_that_seemed_useless_is_tried_again),
        FRESH(spinning_is_no_progress),
        FRESH(caps_lift_when_progress_stops_and_return_with_it),
        FRESH(marks_are_believed_before_calls),
        FRESH(no_cap_pays_where_the_rest_of_the_node_draws_most),
        FRESH(base_power_stands_in_for_a_meter),
        FRESH(a_socket_outside_the_job_is_left_alone),
        FRESH(a_limit_that_is_not_ours_is_part_of_the_baseline),
        FRESH(without_power_readings_it_claims_no_saving),
        FRESH(the_slowest_socket_counts_where_none_waits_for_another),
        FRESH(no_reading_takes_a_cap_out_of_its_range),
        FRESH(the_budget_holds_with_more_phases_than_it_can_remember),
        FRESH(a_sudden_change_of_pace_cuts_a_capped_interval_short),
        FRESH(a_stall_lifts_the_caps_within_the_interval),
        FRESH(phases_that_run_alike_uncapped_get_caps_of_their_own),
        FRESH(a_phase_once_unmasked_is_caught_in_every_turn),
        FRESH(among_many_nodes_only_a_lasting_change_makes_a_phase),
        FRESH(its_findings_match_the_job),
        cmocka_unit_test(outcomes_combine_in_any_grouping),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
