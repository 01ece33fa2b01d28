/* Nodes that see nothing of each other but the job's pace. */
#include "support/unit.h"

#include "base/random.h"
#include "control/convoy.h"

#include <math.h>

enum { NODES = 50 };

static constexpr double least_wait = 0.08;
static constexpr double budget = 0.05;
static struct convoy nodes[NODES];
static double wishes[NODES];

static int prepare(void **)
{
    for (int n = 0; n < NODES; n++) {
        convoy_start(&nodes[n], least_wait + 0.3 * n / NODES);
        wishes[n] = INFINITY;
    }
    return 0;
}

/* Returns the mean slowdown of the second half. */
static double run(int intervals, double credit)
{
    struct random luck = {1};
    double sum = 0;
    for (int i = 0; i < intervals; i++) {
        struct orders orders = {0, budget, budget, credit, random_between(&luck, 0, 1)};
        double slowdown = 0;
        for (int n = 0; n < NODES; n++) {
            orders.wish = wishes[n];
            convoy_steer(&nodes[n], &orders);
            slowdown = fmax(slowdown, nodes[n].aim + least_wait - nodes[n].needed_wait);
        }
        double seen = slowdown + 0.01 * random_normal(&luck);
        for (int n = 0; n < NODES; n++)
            convoy_learn(&nodes[n], seen, nodes[n].aim, 1);
        sum += 2 * i >= intervals ? slowdown : 0;
    }
    return 2 * sum / intervals;
}

TEST(every_node_learns_the_least_wait_in_the_job)
{
    assert_near(run(400, 1), budget, 0.005);
    assert_near(nodes[0].needed_wait, least_wait, 0.015);
    assert_near(nodes[NODES - 1].needed_wait, nodes[0].needed_wait, 0.002);
}

TEST(all_follow_the_one_node_that_wants_a_slowdown)
{
    for (int n = 0; n < NODES; n++)
        wishes[n] = n == 7 ? 0.03 : 0;
    assert_near(run(400, 1), 0.03, 0.007);
    assert_near(nodes[0].wanted, nodes[7].wanted, 1e-9);
}

TEST(a_slowdown_that_no_node_wants_dies_out)
{
    for (int n = 0; n < NODES; n++)
        wishes[n] = 0;
    assert_true(run(400, 1) < 0.01);
}

TEST(without_credit_no_node_probes)
{
    run(100, 0);
    assert_near(nodes[NODES - 1].needed_wait, least_wait + 0.3 * (NODES - 1) / NODES, 0);
}

TEST(a_probe_that_falls_short_or_is_called_off_teaches_nothing)
{
    const struct orders orders = {INFINITY, budget, budget, 1, 0.5};
    convoy_steer(&nodes[0], &orders);
    assert_int_equal(nodes[0].errand, ERRAND_PROBE);
    convoy_learn(&nodes[0], 0.01, 0, 1);
    convoy_steer(&nodes[0], &orders);
    convoy_call_off(&nodes[0]);
    convoy_learn(&nodes[0], 0.2, nodes[0].aim, 1);
    assert_near(nodes[0].needed_wait, least_wait, 0);
}

#define FRESH(test) cmocka_unit_test_setup(test, prepare)

int main()
{
    const struct CMUnitTest tests[] = {
        FRESH(every_node_learns_the_least_wait_in_the_job),
        FRESH(all_follow_the_one_node_that_wants_a_slowdown),
        FRESH(a_slowdown_that_no_node_wants_dies_out),
        FRESH(without_credit_no_node_probes),
        FRESH(a_probe_that_falls_short_or_is_called_off_teaches_nothing),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
