/* Policy collect in virtual time, on a job whose pace is the square root of its cap's share. */
#include "support/unit.h"

#include "control/collect.h"

#include <math.h>

enum { MAX_ROWS = 400 };

struct node {
    struct policy_setup setup;
    struct decision decision;
    void *policy;
    double calls; /* made so far; the fraction is the work since the last */
    double pace;
    bool paused;
};

static struct settings settings;
static struct node node, other;
static struct error error;
static struct collected rows[MAX_ROWS];
static int row_count, now;

static int prepare(void **)
{
    settings_default(&settings);
    settings_set(&settings, "ROWS", "rows", &error);
    settings_set(&settings, "ROUNDS", "1", &error);
    node = other = (struct node){};
    now = 1000;
    return 0;
}

static int clean_up(void **)
{
    collect_policy.destroy(node.policy);
    if (other.policy)
        collect_policy.destroy(other.policy);
    return 0;
}

/* The second socket is not ours to cap. */
static int start(struct node *which)
{
    which->setup =
        (struct policy_setup){&settings, .socket_count = 2, .ranges = {{100, 200}, {NAN, NAN}}};
    which->decision = policy_uncapped(&which->setup);
    which->policy = collect_policy.create(&which->setup);
    which->pace = 40;
    return collect_policy.decide(which->policy, nullptr, &which->decision, &error);
}

static double cap_of(const struct node *which)
{
    return which->decision.sockets[0].cap_w;
}

/* The second that ends at `now`. Half of it is spinning, which no cap slows. */
static int live(struct node *which)
{
    const double cap_w = which->paused ? 200 : cap_of(which);
    const double pace = which->pace * sqrt(cap_w / 200), before = which->calls;
    which->calls += pace;
    struct observation observation = {now, 1, .sockets = {sample_missing(), sample_missing()},
                                      .call_age_s = {fmod(which->calls, 1) / pace}};
    struct sample *sample = &observation.sockets[0];
    sample->cap_w = sample->power_w = cap_w;
    sample->mpi_share = 0.5;
    sample->calls_per_s = floor(which->calls) - floor(before);
    sample->counters[COUNTER_INSTRUCTIONS] = 1e9;
    return collect_policy.decide(which->policy, &observation, &which->decision, &error);
}

static double cap_after(int seconds)
{
    while (seconds-- > 0) {
        now++;
        assert_int_equal(live(&node), 0);
    }
    return cap_of(&node);
}

static void keep_row(const struct collected *row, void *)
{
    assert_in_range(row_count, 0, MAX_ROWS - 1);
    rows[row_count++] = *row;
}

/* Runs until the policy is done, with the job's own pace changing by that factor a second. */
static void finish(double growth)
{
    for (int second = 0; !collect_is_done(node.policy); second++) {
        assert_in_range(second, 0, 1000);
        node.pace *= growth;
        cap_after(1);
    }
    row_count = 0;
    collect_list(node.policy, keep_row, nullptr);
}

/* In a tour, each case begins with the cap found. */
static void assert_true_curves(double tolerance)
{
    for (int r = 0; r < row_count; r++) {
        const struct performance *tried = &rows[r].performance,
                                 *found = &rows[r - r % 6].performance;
        assert_near(tried->cap_w, 200 - 20 * (r % 6), 1e-9);
        assert_near(tried->power_w, tried->cap_w, 1e-9);
        assert_near(tried->paces[PROGRESS_CALLS] / found->paces[PROGRESS_CALLS],
                    sqrt(tried->cap_w / 200), tolerance);
        assert_near(rows[r].character->cap_w, 220 - 20 * rows[r].place, 1e-9);
    }
}

TEST(a_trial_waits_characterises_measures_and_leaves)
{
    settings_set(&settings, "TRIAL", "2,6", &error);
    assert_int_equal(start(&node), 0);
    assert_near(cap_after(9), 200, 0);
    assert_near(cap_after(1), 180, 0);
    assert_near(cap_after(10), 180, 0);
    assert_near(cap_after(1), 100, 0);
    assert_near(cap_after(15), 100, 0);
    assert_false(collect_is_done(node.policy));
    finish(1);
    assert_near(cap_after(1), 200, 0);

    assert_int_equal(row_count, 1);
    assert_int_equal(rows[0].planned_caps, 6);
    assert_near(rows[0].character->power_w, 180, 1e-9);
    assert_near(rows[0].performance.seconds, 15, 0);
    assert_near(rows[0].performance.power_w, 100, 1e-9);
    assert_near(rows[0].performance.instructions_per_s, 1e9, 1);
    assert_near(rows[0].performance.paces[PROGRESS_CALLS], 40 * sqrt(0.5), 1e-6);
    assert_true(isnan(rows[0].performance.paces[PROGRESS_INSTRUCTIONS]));
}

TEST(a_trial_that_is_kept_uncapped_gives_up)
{
    settings_set(&settings, "TRIAL", "2,6", &error);
    start(&node);
    node.paused = true;
    int seconds = 0;
    while (live(&node) == 0)
        assert_in_range(++seconds, 0, 100);
    assert_contains(error.text, "out of force");
    assert_int_equal(collect_rounds_done(node.policy), 0);
}

TEST(a_tour_gives_every_pair_of_caps_even_with_few_calls)
{
    settings.rounds = 2;
    start(&node);
    node.pace = 0.7;
    finish(1);
    assert_int_equal(row_count, 72);
    assert_true_curves(0.01);
}

TEST(a_tour_cancels_drift_and_tells_its_size)
{
    start(&node);
    finish(1.003); /* by 60% over the tour */
    assert_true_curves(0.002);
    double most = 0;
    for (int r = 0; r < row_count; r++)
        most = fmax(most, rows[r].performance.drift);
    assert_true(most > 0.2);
}

TEST(a_visit_during_a_pause_is_made_again)
{
    start(&node);
    cap_after(60);
    node.paused = true;
    cap_after(40);
    node.paused = false;
    finish(1);
    assert_int_equal(row_count, 36);
    assert_true_curves(0.001);
}

TEST(nodes_that_start_apart_cap_together)
{
    for (int lead = 0; lead < 32; lead++, now += 7) {
        if (lead > 0)
            clean_up(nullptr);
        start(&node);
        cap_after(lead);
        start(&other);
        for (int second = 1; !collect_is_done(other.policy); second++) {
            cap_after(1);
            live(&other);
            if (second >= settings.wait_s && !collect_is_done(other.policy))
                assert_near(cap_of(&node), cap_of(&other), 0);
        }
        assert_near(cap_after(33), 200, 0);
        assert_near(cap_after(16), 200, 0);
    }
}

TEST(a_plan_that_cannot_work_is_refused_at_once)
{
    static const char *const faults[][3] = {{"TRIAL", "1,7", "two places from 1 to 6"},
                                            {"TRIAL", "3", "two places"},
                                            {"ALLOWED_CAPS", "200,250", "no allowed cap is below"}};
    for (int i = 0; i < COUNT_OF(faults); i++) {
        if (i > 0)
            clean_up(nullptr);
        prepare(nullptr);
        settings_set(&settings, faults[i][0], faults[i][1], &error);
        assert_int_equal(start(&node), -1);
        assert_contains(error.text, faults[i][2]);
    }
}

#define WITH_POLICY(test) cmocka_unit_test_setup_teardown(test, prepare, clean_up)

int main()
{
    const struct CMUnitTest tests[] = {
        WITH_POLICY(a_trial_waits_characterises_measures_and_leaves),
        WITH_POLICY(a_trial_that_is_kept_uncapped_gives_up),
        WITH_POLICY(a_tour_gives_every_pair_of_caps_even_with_few_calls),
        WITH_POLICY(a_tour_cancels_drift_and_tells_its_size),
        WITH_POLICY(a_visit_during_a_pause_is_made_again),
        WITH_POLICY(nodes_that_start_apart_cap_together),
        WITH_POLICY(a_plan_that_cannot_work_is_refused_at_once),
    };
    return cmocka_run_group_tests_name("collect policy", tests, nullptr, nullptr);
}
