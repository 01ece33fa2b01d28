#include "sim/sweep.h"

#include "model/features.h"
#include "sim/chip.h"

#include <string.h>

static const double budget = 0.05, power_noise = 0.01;

static struct load random_load(struct random *random)
{
    const double busy = random_below(random, 8) ? 1 : random_between(random, 0, 1);
    const double mpi_share = pow(random_between(random, 0, 1), 3);
    const double calm_share = random_below(random, 8) ? 0 : random_between(random, 0, 0.8);
    const double clock_share = fmin(1, random_between(random, 0, 1.1));
    return (struct load){{clock_share, calm_share}, busy * (1 - mpi_share), busy * mpi_share};
}

static double time_at(const struct load *load, const struct operating_point *point)
{
    return 1 + load->computing * (chip_slowdown(&load->workload, point->clock) - 1);
}

/* Of caps that save the same, the highest. */
static double best_cap(int chip, const struct load *load)
{
    double best_w = CHIP_DEFAULT_CAP_W, least_energy = INFINITY;
    for (int percent = 100; percent >= 50; percent--) {
        double cap_w = CHIP_DEFAULT_CAP_W * percent / 100;
        struct operating_point point = chip_settle(chip, load, cap_w);
        double time = time_at(load, &point);
        if (time <= 1 + budget && time * point.power_w < least_energy) {
            best_w = cap_w;
            least_energy = time * point.power_w;
        }
    }
    return best_w;
}

static struct sample characterise(int chip, const struct load *load, struct random *random)
{
    const double cap_w = CHIP_DEFAULT_CAP_W * (5 + random_below(random, 6)) / 10;
    const struct operating_point point = chip_settle(chip, load, cap_w);
    const double mpi_share = load->spinning / (load->computing + load->spinning);
    const double calls_per_s = pow(10, random_between(random, 0, 6));
    struct sample_mean mean = {0};
    for (int event_set = 0; event_set < 2; event_set++) {
        struct sample sample = {.cap_w = cap_w, .mpi_share = mpi_share, .calls_per_s = calls_per_s};
        sample.power_w = point.power_w * (1 + power_noise * random_normal(random));
        memcpy(sample.counters, point.rates, sizeof sample.counters);
        chip_measure(sample.counters, event_set, random);
        sample_mean_add(&mean, &sample, 1);
    }
    return sample_mean_get(&mean);
}

void sweep_write(FILE *out, long rows, uint64_t seed)
{
    enum { ROWS_PER_PROGRAM = 4 };
    struct random random = {seed};
    fputs("application,cpu,origin", out);
    for (int f = 0; f < FEATURE_COUNT; f++)
        fprintf(out, ",%s", feature_name(f));
    fputs(",label_cap_w\n", out);

    struct load load;
    for (long row = 0; row < rows; row++) {
        if (row % ROWS_PER_PROGRAM == 0)
            load = random_load(&random);
        const int chip = (int)(row % CHIP_COUNT);
        const struct sample sample = characterise(chip, &load, &random);
        double features[FEATURE_COUNT];
        features_compute(&sample, features);
        fprintf(out, "random-%ld," CHIP_NAME ",simulated", row / ROWS_PER_PROGRAM);
        for (int f = 0; f < FEATURE_COUNT; f++)
            fprintf(out, ",%.5g", features[f]);
        fprintf(out, ",%g\n", best_cap(chip, &load));
    }
}
