#include "sim/chip.h"

#include <math.h>

/* Power = static + dynamic x clock^exponent. Static power grows with the memory traffic. */
static constexpr double idle_w = 62;
static constexpr double core_bound_static_w = 79;
static constexpr double memory_bound_static_w = 100;
static constexpr double exponent = 2.8;
static constexpr double calm_w = 130;
static const double leakage_w[CHIP_COUNT] = {-2, 2};

/* The clock stops falling here, which gives power its floor. Below the knee the uncore slows too.
 */
static constexpr double least_clock = 0.45;
static constexpr double uncore_knee = 0.7;

static constexpr double cores = 64;
static constexpr double default_hertz = 2.5e9;
static constexpr double peak_dram_bytes_per_s = 150e9;
static constexpr double counter_noise = 0.01;

double chip_slowdown(const struct workload *workload, double clock)
{
    double memory_stretch = 1 + 2 * fmax(0, uncore_knee - clock);
    return workload->clock_share / clock + (1 - workload->clock_share) * memory_stretch;
}

static void count_events(const struct load *load, struct operating_point *point)
{
    const double memory = 1 - load->workload.clock_share;
    const double pace = load->computing / chip_slowdown(&load->workload, point->clock);
    const double work = cores * default_hertz * pace * (2.4 - 2.05 * memory);
    const double spin = cores * default_hertz * point->clock * load->spinning * 1.8;
    double *rates = point->rates;
    rates[COUNTER_INSTRUCTIONS] = work + spin;
    rates[COUNTER_CYCLES] =
        cores * default_hertz * point->clock * (load->computing + load->spinning);
    rates[COUNTER_BRANCHES] = work * (0.10 - 0.04 * memory) + spin * 0.22;
    rates[COUNTER_BRANCH_MISSES] = work * 0.0012 + spin * 0.0002;
    rates[COUNTER_LOADS] = work * (0.28 + 0.12 * memory) + spin * 0.30;
    rates[COUNTER_STORES] = work * (0.08 + 0.10 * memory) + spin * 0.12;
    rates[COUNTER_L1D_ACCESSES] = rates[COUNTER_LOADS] + rates[COUNTER_STORES];
    rates[COUNTER_FLOPS] = work * (1.2 - 0.9 * memory);
    rates[COUNTER_ICACHE_FETCHES] = work * 0.05 + spin * 0.12;
    rates[COUNTER_ICACHE_REFILLS] = work * 0.0002 + spin * 0.00002;
    rates[COUNTER_DRAM_BYTES] = peak_dram_bytes_per_s * pace * (0.005 + 0.995 * memory);
    rates[COUNTER_L3_MISSES] = rates[COUNTER_DRAM_BYTES] / 64 * 0.75;
    rates[COUNTER_L3_ACCESSES] = rates[COUNTER_L3_MISSES] + work * 0.002 + spin * 0.0002;
    rates[COUNTER_L1D_REFILLS] = rates[COUNTER_L3_ACCESSES] + work * 0.006;
    rates[COUNTER_L2_MISSES] = rates[COUNTER_L3_ACCESSES];
    /* Zen 2 does not count by vector width. */
    rates[COUNTER_VECTOR_128] = rates[COUNTER_VECTOR_256] = rates[COUNTER_VECTOR_512] = NAN;
}

static double clock_under(double cap_w, double static_w, double demand_w)
{
    if (cap_w >= demand_w)
        return 1;
    return fmax(least_clock, pow(fmax(0, cap_w - static_w) / (demand_w - static_w), 1 / exponent));
}

struct operating_point chip_settle(int chip, const struct load *load, double cap_w)
{
    const double busy = load->computing + load->spinning;
    const double traffic = load->computing * (1 - load->workload.clock_share);
    const double static_w = leakage_w[chip] + idle_w + busy * (core_bound_static_w - idle_w) +
                            traffic * (memory_bound_static_w - core_bound_static_w);
    /* Busy cores, spinning ones too, take all that the default cap allows. */
    const struct {
        double share, busy_w;
    } spells[] = {
        {1 - load->workload.calm_share, CHIP_DEFAULT_CAP_W},
        {load->workload.calm_share, calm_w + leakage_w[chip]},
    };

    struct operating_point point = {};
    for (int i = 0; i < 2; i++) {
        double demand_w = busy * spells[i].busy_w + (1 - busy) * (idle_w + leakage_w[chip]);
        double clock = clock_under(cap_w, static_w, demand_w);
        point.clock += spells[i].share * clock;
        point.power_w +=
            spells[i].share * (static_w + (demand_w - static_w) * pow(clock, exponent));
    }
    count_events(load, &point);
    return point;
}

static bool is_in_set(int counter, int event_set)
{
    if (counter >= FIRST_EXTRA_COUNTER || event_set == CHIP_EXTRA_SET)
        return counter >= FIRST_EXTRA_COUNTER && event_set == CHIP_EXTRA_SET;
    return counter > COUNTER_STORES || event_set == (counter > COUNTER_L1D_REFILLS);
}

void chip_measure(double rates[COUNTER_COUNT], int event_set, struct random *random)
{
    for (int counter = 0; counter < COUNTER_COUNT; counter++) {
        rates[counter] *=
            is_in_set(counter, event_set) ? 1 + counter_noise * random_normal(random) : NAN;
    }
}
