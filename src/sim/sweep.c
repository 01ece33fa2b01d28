#include "sim/sweep.h"

#include "base/file.h"
#include "report/trials.h"
#include "sim/chip.h"

#include <inttypes.h>
#include <string.h>

enum { CASES_PER_PROGRAM = 4, CAPS = 6, STEP_PERCENT = 10 };

static constexpr double power_noise = 0.01;

static struct load random_load(struct random *random)
{
    const double busy = random_below(random, 8) ? 1 : random_between(random, 0, 1);
    const double mpi_share = pow(random_between(random, 0, 1), 3);
    const double calm_share = random_below(random, 8) ? 0 : random_between(random, 0, 0.8);
    const double clock_share = fmin(1, random_between(random, 0, 1.1));
    return (struct load){{clock_share, calm_share}, busy * (1 - mpi_share), busy * mpi_share};
}

/* Free of noise. The time inside MPI is taken not to depend on the cap. */
static struct performance try_cap(int chip, const struct load *load, double cap_w)
{
    const struct operating_point point = chip_settle(chip, load, cap_w);
    struct performance performance = performance_missing();
    performance.cap_w = cap_w;
    performance.power_w = point.power_w;
    performance.instructions_per_s = point.rates[COUNTER_INSTRUCTIONS];
    performance.paces[PROGRESS_MARKS] =
        1 / (1 + load->computing * (chip_slowdown(&load->workload, point.clock) - 1));
    return performance;
}

static struct sample characterise(int chip, const struct load *load, struct random *random)
{
    const double cap_w = CHIP_DEFAULT_CAP_W * (5 + random_below(random, 6)) / 10;
    const struct operating_point point = chip_settle(chip, load, cap_w);
    const double mpi_share = load->spinning / (load->computing + load->spinning);
    const double calls_per_s = pow(10, random_between(random, 0, 6));
    struct sample_mean mean = {};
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
    struct random random = {seed};
    struct table_writer writer = {.out = out};
    trials_write_header(&writer);

    struct load load;
    for (long number = 0; number * CAPS < rows; number++) {
        if (number % CASES_PER_PROGRAM == 0)
            load = random_load(&random);
        const int chip = (int)(number % CHIP_COUNT);
        const struct sample character = characterise(chip, &load, &random);
        const struct path program = path_format("random-%ld", number / CASES_PER_PROGRAM);
        const struct path run = path_format("sweep-%" PRIu64, seed);
        const struct path name = path_format("%s-case%ld", run.text, number);
        struct trial trial = {{program.text, "virtual", CHIP_NAME, .simulated = true},
                              run.text,
                              name.text,
                              .found_cap_w = CHIP_DEFAULT_CAP_W,
                              .planned_caps = CAPS};
        features_compute(&character, trial.features);
        for (int step = 0; step < CAPS; step++) {
            const double cap_w = CHIP_DEFAULT_CAP_W * (100 - step * STEP_PERCENT) / 100;
            trial.performance = try_cap(chip, &load, cap_w);
            trials_write(&writer, &trial);
        }
    }
}
