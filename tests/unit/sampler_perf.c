/* The perf_event sampler through the real system call, with page faults for hardware events. */
#include "support/sampling.h"

#include "sampler/events.h"
#include "sampler/perf_rank.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/uio.h>

enum { PAGES = 2000, PAGE_SIZE = 4096 };

/* Each rank has faults of its own besides, more so under a sanitizer. */
static constexpr double slack = 1.25;

static char *no_variables[] = {nullptr};
static struct signals {
    sem_t go, done;
} *signals;

static void *touch_pages(void *unused)
{
    char *pages =
        mmap(nullptr, (size_t)PAGES * PAGE_SIZE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages, (size_t)PAGES * PAGE_SIZE, MADV_NOHUGEPAGE);
    for (int page = 0; page < PAGES; page++)
        pages[page * PAGE_SIZE] = 1;
    munmap(pages, (size_t)PAGES * PAGE_SIZE);
    return unused;
}

/* A thread older than the sampler, which touches pages and then has a new thread do so too. */
static void *work_in_two_threads(void *unused)
{
    sem_post(&signals->done);
    sem_wait(&signals->go);
    touch_pages(nullptr);
    pthread_t younger;
    pthread_create(&younger, nullptr, touch_pages, nullptr);
    pthread_join(younger, nullptr);
    sem_post(&signals->done);
    return unused;
}

static void threaded_rank()
{
    pthread_t older;
    pthread_create(&older, nullptr, work_in_two_threads, nullptr);
}

static void plain_rank()
{
    sem_post(&signals->done);
    sem_wait(&signals->go);
    touch_pages(nullptr);
    sem_post(&signals->done);
}

static int pinned_cpu;

static void pinned_rank()
{
    struct cpus one = {};
    cpus_add(&one, pinned_cpu);
    cpus_bind(&one);
    plain_rank();
}

static void describe_job(const char *sets)
{
    put_file("etc/pcap-mpi/events/software.ini", sets);
    describe_node(2, 1, 1, 1);
    job.source = COUNTERS_PERF_EVENT;
    job.interval_s = 60;
    static struct events events;
    struct error error;
    assert_int_equal(events_load(&events, "perf_event", &job.topology.processor, ".", &error), 0);
    if (perf_try_events(&events, &error) < 0 && strstr(error.text, "not permitted")) {
        print_message("perf_event: %s\n", error.text);
        skip();
    }
    signals =
        mmap(nullptr, sizeof *signals, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    sem_init(&signals->go, 1, 0);
    sem_init(&signals->done, 1, 0);
}

#define FAULTS "[perf_event 1]\nloads = software:2\n"

static void start_rank(void (*body)(), uint32_t sockets)
{
    add_rank(fork_rank(body), sockets);
    sem_wait(&signals->done);
}

struct stretch {
    struct sampler_reading reading;
    double least_s, most_s; /* the sampler's own time for it lies between */
};

static struct stretch let_ranks_work(struct sampler *sampler, int ranks)
{
    double outer = clock_now();
    read_sampler(sampler);
    double inner = clock_now();
    for (int rank = 0; rank < ranks; rank++)
        sem_post(&signals->go);
    for (int rank = 0; rank < ranks; rank++)
        sem_wait(&signals->done);
    struct stretch stretch = {.least_s = clock_now() - inner};
    stretch.reading = read_sampler(sampler);
    stretch.most_s = clock_now() - outer;
    return stretch;
}

static void assert_faults(const struct stretch *stretch, int socket, double faults)
{
    double rate = stretch->reading.rates[socket][COUNTER_LOADS];
    if (!(rate * stretch->most_s >= faults && rate * stretch->least_s <= faults * slack))
        fail_msg("%g to %g faults, not %g", rate * stretch->least_s, rate * stretch->most_s,
                 faults);
}

static void finish(struct sampler *sampler)
{
    end_ranks();
    stop_sampler(sampler);
}

TEST(old_and_new_threads_count_once_on_their_ranks_socket)
{
    describe_job(FAULTS "stores = 3 * software:2\nflops = software:9999\n");
    start_rank(threaded_rank, 1);
    start_rank(plain_rank, 2);
    struct sampler *sampler = start_sampler(no_variables, SAMPLER_READY);
    struct stretch stretch = let_ranks_work(sampler, 2);
    assert_faults(&stretch, 0, 2 * PAGES);
    assert_faults(&stretch, 1, PAGES);
    const double *rates = stretch.reading.rates[1];
    assert_near(rates[COUNTER_STORES] / rates[COUNTER_LOADS], 3, 0.01);
    assert_true(isnan(rates[COUNTER_FLOPS]) && isnan(rates[COUNTER_CYCLES]));
    finish(sampler);
}

TEST(sets_take_turns_and_a_socket_without_ranks_is_missing)
{
    describe_job(FAULTS "[perf_event 2]\nstores = software:2\n");
    add_rank(fork_rank(nullptr), 1);
    struct sampler *sampler = start_sampler(no_variables, SAMPLER_READY);
    for (int turn = 0; turn < 4; turn++) {
        struct sampler_reading reading = read_sampler(sampler);
        assert_true(reading.rates[0][turn % 2 ? COUNTER_STORES : COUNTER_LOADS] >= 0);
        assert_true(isnan(reading.rates[0][turn % 2 ? COUNTER_LOADS : COUNTER_STORES]));
        assert_true(isnan(reading.rates[1][COUNTER_LOADS]));
    }
    finish(sampler);
}

TEST(an_unbound_rank_counts_where_it_runs)
{
    describe_job(FAULTS);
    struct cpus allowed = cpus_of_thread(0);
    pinned_cpu = cpus_first(&allowed);
    memset(job.topology.sockets, 0, sizeof job.topology.sockets);
    cpus_add(&job.topology.sockets[1].cpus, pinned_cpu);
    start_rank(pinned_rank, 3);
    struct sampler *sampler = start_sampler(no_variables, SAMPLER_READY);
    struct stretch stretch = let_ranks_work(sampler, 1);
    assert_faults(&stretch, 0, 0);
    assert_faults(&stretch, 1, PAGES);
    finish(sampler);
}

/* The limit cannot be raised again, so this test runs last. */
TEST(few_descriptors_mean_fewer_ranks_scaled_up_but_not_for_ranks_that_ended)
{
    describe_job(FAULTS "cycles = software:1\nstores = software:2\nflops = software:2\n");
    for (int rank = 0; rank < 4; rank++)
        add_rank(fork_rank(nullptr), 1);
    for (int rank = 0; rank < 12; rank++)
        start_rank(plain_rank, 1);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){32, 32}), 0);
    struct sampler *sampler = start_sampler(no_variables, SAMPLER_READY);
    for (int rank = 0; rank < 4; rank++) {
        kill(job.ranks[rank].pid, SIGKILL);
        waitid(P_PID, job.ranks[rank].pid, &(siginfo_t){}, WEXITED | WNOWAIT);
    }
    struct stretch stretch = let_ranks_work(sampler, 12);
    assert_faults(&stretch, 0, 12 * PAGES);
    finish(sampler);
}

static int followed_descriptors()
{
    glob_t files = {};
    glob(path_format("/proc/%d/fd/*", find_sampler()).text, 0, nullptr, &files);
    int count = (int)files.gl_pathc;
    globfree(&files);
    return count;
}

TEST(a_budget_too_small_leaves_one_rank_a_socket)
{
    describe_job(FAULTS);
    job.interval_s = 1e-6;
    for (int rank = 0; rank < 20; rank++)
        add_rank(fork_rank(nullptr), rank < 16 ? 1 : 2);
    struct sampler *sampler = start_sampler(no_variables, SAMPLER_READY);
    int before = followed_descriptors();
    mean_reading(sampler, 9);
    struct sampler_reading thinned = read_sampler(sampler);
    assert_int_equal(followed_descriptors(), before - 18);
    assert_true(thinned.rates[0][COUNTER_LOADS] >= 0 && thinned.rates[1][COUNTER_LOADS] >= 0);
    finish(sampler);
}

TEST(a_failed_start_has_a_reason)
{
    const char *cases[][2] = {
        {"[perf_event 1]\nloads = software:9999\n", "offers no hardware counters"},
        {"[perf_event 1]\nloads = cooked:1\n", "cooked:1 is not raw:N"},
        {FAULTS, "cannot follow any rank: No such process"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        describe_job(cases[i][0]);
        add_rank(INT32_MAX, 1);
        struct sampler *sampler = start_sampler(no_variables, SAMPLER_FAILED);
        assert_contains(sampler_failure(sampler), cases[i][1]);
        stop_sampler(sampler);
    }
}

TEST(shared_counters_are_scaled_and_a_group_that_never_ran_is_missing)
{
    assert_near(perf_tally_estimate(&(struct perf_tally){1, 400, 100, {7}}, 0), 28, 0);
    assert_near(perf_tally_estimate(&(struct perf_tally){1, 0, 0, {}}, 0), 0, 0);
    assert_true(isnan(perf_tally_estimate(&(struct perf_tally){1, 400, 0, {}}, 0)));
}

static int refused_reads;

/* In libc's place, since no test could make a thread exit at just the right moment. */
ssize_t refusing_read(int file, void *bytes, size_t size) __asm__("read");

ssize_t refusing_read(int file, void *bytes, size_t size)
{
    if (refused_reads == 0)
        return readv(file, &(struct iovec){bytes, size}, 1);
    refused_reads--;
    errno = ECHILD;
    return -1;
}

TEST(a_read_that_meets_an_exiting_thread_is_repeated)
{
    static struct events events;
    struct error error;
    struct perf_tally tally;
    describe_job(FAULTS);
    assert_int_equal(events_load(&events, "perf_event", &job.topology.processor, ".", &error), 0);
    struct perf_rank *rank = perf_rank_create(getpid(), &events);
    assert_non_null(rank);
    perf_rank_enable(rank, 0, true);
    touch_pages(nullptr);
    refused_reads = 3;
    assert_int_equal(perf_rank_read(rank, 0, &tally), 0);
    assert_int_equal(refused_reads, 0);
    assert_true(tally.counts[0] >= PAGES);
    perf_rank_destroy(rank);
}

int main()
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(old_and_new_threads_count_once_on_their_ranks_socket),
        IN_SCRATCH(sets_take_turns_and_a_socket_without_ranks_is_missing),
        IN_SCRATCH(an_unbound_rank_counts_where_it_runs),
        IN_SCRATCH(a_budget_too_small_leaves_one_rank_a_socket),
        IN_SCRATCH(a_failed_start_has_a_reason),
        IN_SCRATCH(shared_counters_are_scaled_and_a_group_that_never_ran_is_missing),
        IN_SCRATCH(few_descriptors_mean_fewer_ranks_scaled_up_but_not_for_ranks_that_ended),
        IN_SCRATCH(a_read_that_meets_an_exiting_thread_is_repeated),
    };
    return cmocka_run_group_tests_name("sampler perf_event", tests, nullptr, nullptr);
}
