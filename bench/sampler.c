/* The samplers' share of a core at the default interval, once they have settled. */
#include "support/sampling.h"

#include <pthread.h>

enum { SETTLING_READS = 18, TIMED_READS = 18 };

static void measure(const char *label, char *const environment[])
{
    struct sampler *sampler = start_sampler(environment, SAMPLER_READY);
    pid_t process = find_sampler();
    double cpu_s = 0, access_s = 0;
    int answered = 0;
    for (int i = -SETTLING_READS; i < TIMED_READS; i++) {
        if (i == 0) {
            cpu_s = clock_process_cpu(process);
            access_s = read_standin_log().access_s;
        }
        struct sampler_reading reading = read_sampler(sampler);
        answered += i >= 0 && !(isnan(reading.rates[0][COUNTER_INSTRUCTIONS]) &&
                                isnan(reading.rates[0][COUNTER_FLOPS]));
        clock_sleep(job.interval_s);
    }
    struct standin_log log = read_standin_log();
    double percent = 100 / (TIMED_READS * job.interval_s);
    printf("%s: CPU %.3f%%, %d of %d reads with data", label,
           (clock_process_cpu(process) - cpu_s) * percent, answered, TIMED_READS);
    if (log.cpus)
        printf(", simulated access %.3f%%, %d CPUs read", (log.access_s - access_s) * percent,
               log.cpus);
    printf("\n");
    stop_sampler(sampler);
}

static void measure_likwid(char *access)
{
    if (!standin_variable())
        skip();
    describe_node(2, 64, 4, 2);
    add_rank(getpid(), 3);
    measure(access, (char *[]){standin_variable(), "STANDIN_LAYOUT=2 64 4 2", "STANDIN_LOG=log",
                               access, nullptr});
}

static void *wake_now_and_then(void *unused)
{
    for (;;)
        clock_sleep(0.5);
    return unused;
}

/* An MPI library adds about two threads to a rank. */
static void three_threads()
{
    pthread_t thread;
    for (int i = 0; i < 2; i++)
        pthread_create(&thread, nullptr, wake_now_and_then, nullptr);
    wake_now_and_then(nullptr);
}

static void measure_perf(int ranks)
{
    put_file("etc/pcap-mpi/events/software.ini",
             "[perf_event 1-3]\ninstructions = software:1\ncycles = software:2\n"
             "loads = software:3\nstores = software:4\nflops = software:5\n");
    describe_node(2, 64, 4, 2);
    job.source = COUNTERS_PERF_EVENT;
    for (int rank = 0; rank < ranks; rank++)
        add_rank(fork_rank(three_threads), 1 + rank % 2);
    clock_sleep(0.5);
    measure(path_format("%d ranks", ranks).text, (char *[]){nullptr});
    end_ranks();
}

TEST(likwid_standin_through_a_daemon)
{
    measure_likwid("STANDIN_ACCESS_US=25");
}

TEST(likwid_standin_with_direct_access)
{
    measure_likwid("STANDIN_ACCESS_US=3");
}

TEST(perf_event_software_few_ranks)
{
    measure_perf(2);
}

TEST(perf_event_software_many_ranks)
{
    measure_perf(128);
}

int main()
{
    const struct CMUnitTest runs[] = {
        IN_SCRATCH(likwid_standin_through_a_daemon),
        IN_SCRATCH(likwid_standin_with_direct_access),
        IN_SCRATCH(perf_event_software_few_ranks),
        IN_SCRATCH(perf_event_software_many_ranks),
    };
    return cmocka_run_group_tests_name("sampler cost", runs, nullptr, nullptr);
}
