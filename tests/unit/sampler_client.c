/* The client, against a service that the test plays itself. */
#include "support/sampling.h"

#include "base/companion.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/un.h>

static char *no_variables[] = {nullptr};
static struct sampler *sampler;
static int service;

static int listen_as_service()
{
    struct error error;
    assert_int_equal(file_make_directories("run/pcap-mpi", &error), 0);
    int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    struct sockaddr_un address = {AF_UNIX, "." SAMPLER_SERVICE};
    assert_int_equal(bind(listener, (struct sockaddr *)&address, sizeof address), 0);
    assert_int_equal(listen(listener, 1), 0);
    return listener;
}

static void connect_through(const char *sysroot)
{
    int listener = listen_as_service();
    describe_node(2, 1, 1, 1);
    job.source = COUNTERS_NONE;
    sampler = sampler_create(&job, sysroot, no_variables);
    service = accept(listener, nullptr, nullptr);
    close(listener);
    static struct sampler_start start;
    assert_int_equal(companion_receive(service, &start, sizeof start, 0), 0);
    assert_int_equal(start.topology.socket_count, 2);
    assert_int_equal(sampler_await(sampler, 0), SAMPLER_STARTING);
}

static void become_ready()
{
    connect_through(".");
    companion_send(service, &(struct sampler_ready){.source = "played"},
                   sizeof(struct sampler_ready));
    assert_int_equal(sampler_await(sampler, 0), SAMPLER_READY);
}

static void send_reading(uint32_t sequence, double rate)
{
    struct sampler_reading reading = {sequence, {{rate}}};
    companion_send(service, &reading, sizeof reading);
}

static double read_now()
{
    struct sampler_reading reading;
    sampler_read(sampler, &reading, 0);
    return reading.rates[0][0];
}

static int take_requests()
{
    int count = 0;
    for (struct sampler_read request; !companion_receive(service, &request, sizeof request, 0);)
        count++;
    return count;
}

static void expect_failure(const char *reason)
{
    assert_true(isnan(read_now()));
    assert_int_equal(sampler_await(sampler, 0), SAMPLER_FAILED);
    assert_contains(sampler_failure(sampler), reason);
    assert_string_equal(sampler_source(sampler), "played");
    sampler_destroy(sampler);
}

TEST(a_service_that_refuses_stays_connected_even_under_a_long_sysroot)
{
    struct path sysroot = path_format(".");
    while (strlen(sysroot.text) < 200)
        sysroot = path_format("%s/.", sysroot.text);
    connect_through(sysroot.text);
    companion_send(service, &(struct sampler_ready){.failure = {"not\ntoday"}},
                   sizeof(struct sampler_ready));
    assert_int_equal(sampler_await(sampler, 0), SAMPLER_FAILED);
    assert_contains(sampler_failure(sampler), "not today");
    assert_null(sampler_source(sampler));
    assert_int_equal(take_requests(), 0);
    assert_int_equal(errno, ETIMEDOUT);
    sampler_destroy(sampler);
    assert_int_equal(take_requests(), 0);
    assert_int_equal(errno, EPIPE);
}

TEST(a_late_reading_is_dropped_and_no_backlog_grows)
{
    become_ready();
    for (int i = 0; i < 5; i++)
        assert_true(isnan(read_now()));
    assert_int_equal(take_requests(), 1);
    send_reading(1, 111);
    send_reading(2, 222);
    assert_near(read_now(), 222, 0);
    assert_null(sampler_failure(sampler));
    sampler_destroy(sampler);
}

TEST(an_answer_to_another_read_is_garbled)
{
    become_ready();
    send_reading(7, 1);
    expect_failure("garbled");
}

TEST(a_negative_rate_is_garbled)
{
    become_ready();
    send_reading(1, -1);
    expect_failure("garbled");
}

TEST(a_short_message_is_garbled)
{
    become_ready();
    companion_send(service, "hello", 5);
    expect_failure("garbled");
}

TEST(a_service_that_dies_has_failed)
{
    become_ready();
    close(service);
    expect_failure("crashed");
}

TEST(a_dead_service_gives_way_to_the_programs_unless_simulated)
{
    close(listen_as_service());
    describe_node(2, 1, 1, 1);
    job.source = COUNTERS_PERF_EVENT;
    sampler = start_sampler(no_variables, SAMPLER_FAILED);
    assert_contains(sampler_failure(sampler), "refused; perf_event: the job's interval, sockets");
    stop_sampler(sampler);

    job.topology.simulated = true;
    sampler = start_sampler(no_variables, SAMPLER_FAILED);
    assert_null(strstr(sampler_failure(sampler), "perf_event"));
    stop_sampler(sampler);
}

TEST(wanting_no_counters_is_no_fault)
{
    describe_node(2, 1, 1, 1);
    job.source = COUNTERS_NONE;
    sampler = start_sampler(no_variables, SAMPLER_FAILED);
    assert_null(sampler_failure(sampler));
    assert_true(isnan(read_now()));
    sampler_destroy(sampler);
}

int main()
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(a_service_that_refuses_stays_connected_even_under_a_long_sysroot),
        IN_SCRATCH(a_late_reading_is_dropped_and_no_backlog_grows),
        IN_SCRATCH(an_answer_to_another_read_is_garbled),
        IN_SCRATCH(a_negative_rate_is_garbled),
        IN_SCRATCH(a_short_message_is_garbled),
        IN_SCRATCH(a_service_that_dies_has_failed),
        IN_SCRATCH(a_dead_service_gives_way_to_the_programs_unless_simulated),
        IN_SCRATCH(wanting_no_counters_is_no_fault),
    };
    return cmocka_run_group_tests_name("sampler client", tests, nullptr, nullptr);
}
