/* The LIKWID sampler, on the real library and on tests/standin/likwid.c. */
#include "support/sampling.h"

#define STANDIN(...) ((char *[]){standin_variable(), "STANDIN_LOG=log", __VA_ARGS__, nullptr})
#define EPYC_7702 "STANDIN_LAYOUT=2 64 4 2"
#define PLAIN "STANDIN_LAYOUT=2 1 1 1"

/* What the stand-in's Zen 2 counts for each busy CPU of socket 0. */
static const double zen2_rates[COUNTER_COUNT] = {
    [COUNTER_INSTRUCTIONS] = 2e9,   [COUNTER_CYCLES] = 2.5e9,
    [COUNTER_BRANCHES] = 2e8,       [COUNTER_BRANCH_MISSES] = 4e6,
    [COUNTER_L1D_ACCESSES] = 9e8,   [COUNTER_L1D_REFILLS] = 3e7,
    [COUNTER_ICACHE_FETCHES] = 5e8, [COUNTER_ICACHE_REFILLS] = 1e6,
    [COUNTER_FLOPS] = 1.5e9,        [COUNTER_LOADS] = 6e8,
    [COUNTER_STORES] = 2.5e8,       [COUNTER_L3_ACCESSES] = 2e7,
    [COUNTER_L3_MISSES] = 5e6,      [COUNTER_DRAM_BYTES] = 2 * 256 * 1e6,
};

static void describe_job(int socket_cores, uint32_t sockets)
{
    if (!standin_variable())
        skip();
    describe_node(2, socket_cores, socket_cores > 1 ? 4 : 1, socket_cores > 1 ? 2 : 1);
    job.source = COUNTERS_LIKWID;
    add_rank(getpid(), sockets);
}

static void assert_rate(double rate, double expected)
{
    assert_near(rate, expected, 1e-9 * expected);
}

static void assert_zen2_rates(const double rates[COUNTER_COUNT], double times)
{
    for (int counter = 0; counter < FIRST_EXTRA_COUNTER; counter++)
        assert_rate(rates[counter], times * zen2_rates[counter]);
    assert_true(isnan(rates[COUNTER_L2_MISSES]));
}

static struct sampler_reading mean_with(char *const environment[])
{
    struct sampler *sampler = start_sampler(environment, SAMPLER_READY);
    struct sampler_reading mean = mean_reading(sampler, 9);
    stop_sampler(sampler);
    return mean;
}

static void expect_refusal(char *const environment[], const char *reason)
{
    struct sampler *sampler = start_sampler(environment, SAMPLER_FAILED);
    assert_contains(sampler_failure(sampler), reason);
    stop_sampler(sampler);
}

/* Accounts by which CPUs `first` to `last` were busy in the latest of so many periods. */
static void put_load(int period, int first, int last)
{
    static char text[256 * 64];
    static int busy_ticks[256];
    size_t length = 0;
    for (int cpu = 0; cpu < 256; cpu++) {
        busy_ticks[cpu] = (period > 1 ? busy_ticks[cpu] : 0) + 100 * (cpu >= first && cpu <= last);
        length += snprintf(text + length, sizeof text - length, "cpu%d %d 0 0 %d 0 0 0 0\n", cpu,
                           busy_ticks[cpu], 100 * period - busy_ticks[cpu]);
    }
    put_file("proc/stat", text);
}

TEST(the_real_library_fails_with_a_reason_and_the_client_moves_on)
{
    describe_job(1, 1);
    job.source = COUNTERS_AUTO;
    put_file("etc/pcap-mpi/events/broken.ini", "nonsense\n"); /* so no real counter is touched */
    struct sampler *sampler =
        start_sampler((char *[]){"PATH=/usr/sbin:/usr/bin:/bin", nullptr}, SAMPLER_FAILED);
    const char *failure = sampler_failure(sampler);
    print_message("%s\n", failure);
    assert_true(strstr(failure, "likwid: this LIKWID does not know the processor") ||
                strstr(failure, "likwid: ./etc/pcap-mpi/events/broken.ini, line 1"));
    assert_contains(failure, "; perf_event: ./etc/pcap-mpi/events/broken.ini, line 1");
    stop_sampler(sampler);
}

TEST(the_two_sets_take_turns_and_the_counters_are_freed)
{
    describe_job(1, 3);
    struct sampler *sampler = start_sampler(STANDIN(PLAIN), SAMPLER_READY);
    assert_string_equal(sampler_source(sampler), "likwid");
    for (int turn = 0; turn < 4; turn++) {
        struct sampler_reading reading = read_sampler(sampler);
        assert_int_equal(!!isnan(reading.rates[0][COUNTER_INSTRUCTIONS]), turn % 2);
        assert_int_equal(!isnan(reading.rates[0][COUNTER_FLOPS]), turn % 2);
        assert_rate(reading.rates[1][COUNTER_L3_MISSES], 2 * zen2_rates[COUNTER_L3_MISSES]);
    }
    stop_sampler(sampler);
    assert_string_equal(read_standin_log().last_call, "finalize");
}

TEST(a_whole_node_is_read_when_that_is_cheap)
{
    describe_job(64, 3);
    job.interval_s = 60;
    struct sampler_reading mean = mean_with(STANDIN(EPYC_7702));
    assert_zen2_rates(mean.rates[0], 128);
    assert_zen2_rates(mean.rates[1], 2 * 128);
    assert_int_equal(read_standin_log().cpus, 256);
}

static void assert_within_budget(struct sampler *sampler)
{
    double before_s = read_standin_log().access_s;
    struct sampler_reading mean = mean_reading(sampler, 120);
    assert_true(read_standin_log().access_s - before_s <= 0.003 * job.interval_s * 120);
    assert_true(read_standin_log().cpus < 256);
    assert_zen2_rates(mean.rates[0], 128);
    assert_zen2_rates(mean.rates[1], 2 * 128);
    stop_sampler(sampler);
}

TEST(slow_access_thins_256_threads_and_the_rates_still_hold)
{
    describe_job(64, 3);
    job.interval_s = 4;
    assert_within_budget(start_sampler(STANDIN(EPYC_7702, "STANDIN_ACCESS_US=25"), SAMPLER_READY));
}

TEST(access_that_slows_down_later_thins_again)
{
    describe_job(64, 3);
    struct sampler *sampler = start_sampler(
        STANDIN(EPYC_7702, "STANDIN_ACCESS_US=1", "STANDIN_SLOWER=8 10"), SAMPLER_READY);
    mean_reading(sampler, 27);
    assert_within_budget(sampler);
}

TEST(a_partly_used_socket_is_scaled_by_its_load_and_an_unused_one_left_alone)
{
    describe_job(64, 1);
    put_load(1, 8, 27);
    struct sampler *sampler = start_sampler(
        STANDIN(EPYC_7702, "STANDIN_ACCESS_US=10", "STANDIN_BUSY=8-27"), SAMPLER_READY);
    struct sampler_reading mean = mean_reading(sampler, 9);
    assert_zen2_rates(mean.rates[0], 20);
    assert_true(isnan(mean.rates[1][COUNTER_DRAM_BYTES]));
    assert_true(read_standin_log().cpus < 40);
    stop_sampler(sampler);
}

TEST(the_sample_follows_work_that_has_moved)
{
    describe_job(64, 1);
    put_load(1, 0, 3);
    struct sampler *sampler = start_sampler(
        STANDIN(EPYC_7702, "STANDIN_ACCESS_US=10", "STANDIN_BUSY=40-59"), SAMPLER_READY);
    put_load(2, 40, 59);
    mean_reading(sampler, 3);
    struct sampler_reading mean = mean_reading(sampler, 30);
    assert_zen2_rates(mean.rates[0], 20);
    stop_sampler(sampler);
}

TEST(a_disabled_event_is_missing_and_so_is_a_sum_that_needs_it)
{
    describe_job(1, 3);
    struct sampler_reading mean = mean_with(STANDIN("STANDIN_UNKNOWN=L3_MISS MERGE DFC1"));
    assert_true(isnan(mean.rates[0][COUNTER_L3_MISSES]));
    assert_true(isnan(mean.rates[0][COUNTER_FLOPS]));
    assert_true(isnan(mean.rates[0][COUNTER_DRAM_BYTES]));
    assert_rate(mean.rates[0][COUNTER_STORES], zen2_rates[COUNTER_STORES]);
}

TEST(renamed_events_and_absent_memory_channels_are_no_loss)
{
    describe_job(1, 3);
    struct sampler_reading zen3 = mean_with(
        STANDIN("STANDIN_PROCESSOR=25 1", "STANDIN_UNKNOWN=L3_ACCESS_ALL_TYPES L3_ACCESS_MISS"));
    assert_zen2_rates(zen3.rates[0], 1);
    struct sampler_reading xeon = mean_with(
        STANDIN("STANDIN_PROCESSOR=6 143", "STANDIN_UNKNOWN=MBOX8C0 MBOX9C0 MBOX10C0 MBOX11C0"));
    assert_rate(xeon.rates[0][COUNTER_DRAM_BYTES], 8 * 64 * 1e7);
}

TEST(a_library_without_a_clock_does_not_make_the_rates_zero)
{
    describe_job(1, 3);
    struct sampler_reading mean = mean_with(STANDIN("STANDIN_NO_CLOCK=1"));
    assert_true(mean.rates[0][COUNTER_CYCLES] > 0);
    assert_true(mean.rates[0][COUNTER_CYCLES] <= zen2_rates[COUNTER_CYCLES]);
}

TEST(counters_in_use_are_never_taken)
{
    describe_job(1, 3);
    expect_refusal(STANDIN("STANDIN_IN_USE=PMC3", "LIKWID_FORCE=1"), "counter PMC3 is in use");
    put_file("etc/pcap-mpi/events/site.ini",
             "[likwid 1]\nloads = A:PMC0\n[likwid 2]\nstores = B:PMC1\n");
    expect_refusal(STANDIN("STANDIN_IN_USE=PMC1"), "counter PMC1 is in use");
    expect_refusal(STANDIN("STANDIN_FAULT=lock init"), "lock file belongs to another user");
    put_file("proc/sys/kernel/nmi_watchdog", "1\n");
    expect_refusal(STANDIN(PLAIN), "kernel.nmi_watchdog=0");
}

TEST(a_failed_start_has_a_reason)
{
    describe_job(1, 3);
    expect_refusal(STANDIN("STANDIN_PROCESSOR=0 0"), "does not know the processor");
    expect_refusal(STANDIN("STANDIN_PROCESSOR=6 1"), "is for GenuineIntel family 6 model 1");
    expect_refusal(STANDIN("STANDIN_FAULT=exit init"), "no access daemon answers");
    expect_refusal(STANDIN("STANDIN_FAULT=crash init"), "ended as it started");
    job.interval_s = 0.1;
    expect_refusal(STANDIN("STANDIN_FAULT=hang init"), "no answer in 6 s");
}

TEST(a_later_failure_leads_to_the_next_source)
{
    describe_job(1, 3);
    job.source = COUNTERS_AUTO;
    put_file("etc/pcap-mpi/events/site.ini", "[perf_event 1]\ncycles = software:1\n");
    char *faults[][2] = {{"STANDIN_FAULT=crash read", "likwid: the sampler has crashed"},
                         {"STANDIN_FAULT=lock read", "likwid: LIKWID cannot read the counters"}};
    for (int i = 0; i < COUNT_OF(faults); i++) {
        char **environment = STANDIN(faults[i][0]);
        struct sampler *sampler = start_sampler(environment, SAMPLER_READY);
        mean_reading(sampler, 4);
        assert_contains(sampler_failure(sampler), faults[i][1]);
        if (sampler_await(sampler, clock_now() + PATIENCE_S) == SAMPLER_READY)
            assert_string_equal(sampler_source(sampler), "perf_event");
        else
            assert_contains(sampler_failure(sampler), "; perf_event: ");
        stop_sampler(sampler);
    }
}

TEST(a_hang_up_ends_a_start_that_is_stuck)
{
    describe_job(1, 3);
    struct sampler *sampler = sampler_create(&job, ".", STANDIN("STANDIN_FAULT=hang init"));
    assert_int_equal(sampler_await(sampler, clock_now() + 0.1), SAMPLER_STARTING);
    assert_true(find_sampler());
    stop_sampler(sampler);
}

TEST(the_counters_are_freed_after_sigterm_and_after_a_hang_up_during_a_read)
{
    describe_job(1, 3);
    struct sampler *sampler = start_sampler(STANDIN(PLAIN), SAMPLER_READY);
    pid_t process = find_sampler();
    assert_true(process > 0);
    kill(process, SIGTERM);
    await_no_sampler();
    assert_string_equal(read_standin_log().last_call, "finalize");
    sampler_destroy(sampler);

    sampler = start_sampler(STANDIN("STANDIN_FAULT=slow read"), SAMPLER_READY);
    struct sampler_reading reading = mean_reading(sampler, 3);
    sampler_read(sampler, &reading, 0);
    stop_sampler(sampler);
    assert_string_equal(read_standin_log().last_call, "finalize");
}

int main()
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(the_real_library_fails_with_a_reason_and_the_client_moves_on),
        IN_SCRATCH(the_two_sets_take_turns_and_the_counters_are_freed),
        IN_SCRATCH(a_whole_node_is_read_when_that_is_cheap),
        IN_SCRATCH(slow_access_thins_256_threads_and_the_rates_still_hold),
        IN_SCRATCH(access_that_slows_down_later_thins_again),
        IN_SCRATCH(a_partly_used_socket_is_scaled_by_its_load_and_an_unused_one_left_alone),
        IN_SCRATCH(the_sample_follows_work_that_has_moved),
        IN_SCRATCH(a_disabled_event_is_missing_and_so_is_a_sum_that_needs_it),
        IN_SCRATCH(renamed_events_and_absent_memory_channels_are_no_loss),
        IN_SCRATCH(a_library_without_a_clock_does_not_make_the_rates_zero),
        IN_SCRATCH(counters_in_use_are_never_taken),
        IN_SCRATCH(a_failed_start_has_a_reason),
        IN_SCRATCH(a_later_failure_leads_to_the_next_source),
        IN_SCRATCH(a_hang_up_ends_a_start_that_is_stuck),
        IN_SCRATCH(the_counters_are_freed_after_sigterm_and_after_a_hang_up_during_a_read),
    };
    return cmocka_run_group_tests_name("sampler likwid", tests, nullptr, nullptr);
}
