#include "support/unit.h"

#include "base/installation.h"
#include "control/grid.h"
#include "model/advisor.h"
#include "sim/chip.h"

#include <stdlib.h>
#include <string.h>

static struct topology node = {.processor.name = CHIP_NAME, .simulated = true};
static struct error error;

static struct sample sample_of(double clock_share)
{
    const struct operating_point point =
        chip_settle(0, &(struct load){{clock_share, 0}, 1, 0}, 200);
    struct sample sample = {.power_w = point.power_w, .cap_w = 200, .calls_per_s = 100};
    memcpy(sample.counters, point.rates, sizeof sample.counters);
    return sample;
}

static double propose(const char *path, const struct sample *sample, double slowdown_percent)
{
    struct cap_model *model = cap_model_open(path, &node, MODEL_IS_A_HINT, &error);
    if (!model)
        return NAN;
    cap_model_aim(model,
                  &(struct aim){slowdown_percent, 200,
                                grid_of(&(struct number_list){}, (struct cap_range){100, 200})});
    const double cap_w = cap_model_propose(model, sample, &error);
    if (!isnan(cap_w))
        error_set(&error, "%s", cap_model_path(model));
    cap_model_close(model);
    return cap_w;
}

static double shipped(const char *name, double clock_share, double slowdown_percent)
{
    const struct sample sample = sample_of(clock_share);
    const struct path file = path_format("models/epyc-7702-%s.safetensors", name);
    return propose(installation_data(file.text).text, &sample, slowdown_percent);
}

static int shell(const char *script)
{
    setenv("PREFIX", installation_path("").text, true);
    setenv("SELF", installation_path("tests/unit/advisor").text, true);
    return system(script);
}

TEST(shipped_models_cap_memory_bound_work_and_spare_compute_bound)
{
    static const char *const names[] = {"forest", "mlp", "time"};
    for (int i = 0; i < COUNT_OF(names); i++) {
        assert_true(shipped(names[i], 0.03, 5) < 150);
        assert_true(shipped(names[i], 1, 5) > 190);
    }
    const struct sample sample = sample_of(1);
    propose("", &sample, 5);
    assert_contains(error.text, "epyc-7702-forest");
}

TEST(a_time_model_serves_every_budget)
{
    const struct load load = {{0.6, 0}, 1, 0};
    double last_w = 200;
    for (int budget = 0; budget <= 30; budget++) {
        const double cap_w = shipped("time", load.workload.clock_share, budget);
        const double time = chip_slowdown(&load.workload, chip_settle(0, &load, cap_w).clock);
        assert_true(cap_w <= last_w && time < 1 + (budget + 2) / 100.0);
        last_w = cap_w;
    }
    assert_near(shipped("time", 0.6, 0), 200, 0);
    assert_true(last_w <= 140);
}

TEST(a_model_of_power_is_not_taken_for_one_of_time)
{
    assert_int_equal(shell("PATH=$PREFIX/bin:$PATH; pcap-mpi simulate --sweep 60 | "
                           "pcap-mpi label --curves - | "
                           "pcap-mpi train --target label_power --trees 1 -o power - 2>log"),
                     0);
    const struct sample sample = sample_of(1);
    assert_true(isnan(propose("power", &sample, 5)));
    assert_contains(error.text, "predicts label_power, but a time model needs");
}

/* The installation is wherever the program is, so a copy of this one answers. */
static int advise_without_counters(const char *origin)
{
    struct sample sample = sample_missing();
    sample.power_w = sample.cap_w = 200;
    sample.mpi_share = 0.5;
    node.simulated = strcmp(origin, "simulated") == 0;
    return isnan(propose("", &sample, 5)) || !strstr(error.text, "plain");
}

TEST(without_counters_only_a_model_that_fits_stands_in)
{
    assert_int_equal(shell("mkdir -p libexec/pcap-mpi && cp -r \"$SELF\" \"$PREFIX/share\" ."), 0);
    assert_int_not_equal(shell("./advisor simulated"), 0);
    assert_int_equal(shell("PATH=$PREFIX/bin:$PATH; pcap-mpi simulate --sweep 600 | "
                           "pcap-mpi label --slowdown 5 - | pcap-mpi train --target label_cap_w "
                           "--features power_w,cap_w,mpi_share --trees 2 "
                           "-o share/pcap-mpi/models/plain.safetensors -"),
                     0);
    assert_int_equal(shell("./advisor simulated"), 0);
    assert_int_not_equal(shell("./advisor real"), 0);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return advise_without_counters(argv[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shipped_models_cap_memory_bound_work_and_spare_compute_bound),
        cmocka_unit_test(a_time_model_serves_every_budget),
        IN_SCRATCH(a_model_of_power_is_not_taken_for_one_of_time),
        IN_SCRATCH(without_counters_only_a_model_that_fits_stands_in),
    };
    return cmocka_run_group_tests_name("advisor", tests, nullptr, nullptr);
}
