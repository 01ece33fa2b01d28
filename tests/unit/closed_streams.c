/* What a program reads from or prints to a stream that it has closed must not reach our files. */
#include "support/sampling.h"

#include "keeper/address.h"
#include "keeper/client.h"

#include <fcntl.h>
#include <pthread.h>

enum { STREAMS = 3 };

static char *no_variables[] = {nullptr};
static struct error error;
static int saved[STREAMS];

static void close_streams()
{
    for (int stream = 0; stream < STREAMS; stream++) {
        saved[stream] = fcntl(stream, F_DUPFD_CLOEXEC, STREAMS);
        close(stream);
    }
}

static int count_streams()
{
    int count = 0;
    for (int stream = 0; stream < STREAMS; stream++)
        count += fcntl(stream, F_GETFD) >= 0;
    return count;
}

/* Nothing may be asserted before this, since cmocka prints. */
static void reopen_streams()
{
    for (int stream = 0; stream < STREAMS; stream++) {
        dup2(saved[stream], stream);
        close(saved[stream]);
    }
}

static int listen_at(struct sockaddr_un address)
{
    assert_int_equal(file_make_directories(path_parent(address.sun_path).text, &error), 0);
    int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    assert_int_equal(bind(listener, (struct sockaddr *)&address, sizeof address), 0);
    assert_int_equal(listen(listener, 1), 0);
    return listener;
}

static void check_keeper()
{
    close_streams();
    struct keeper *keeper = keeper_create(".", no_variables, &error);
    const int taken = count_streams();
    reopen_streams();
    assert_non_null(keeper);
    assert_int_equal(taken, 0);
    keeper_destroy(keeper);
}

TEST(the_connection_to_either_keeper_takes_no_stream)
{
    check_keeper();
    int listener = listen_at(service_address("."));
    check_keeper();
    close(listener);
}

TEST(the_connection_to_a_sampler_service_takes_no_stream)
{
    int listener = listen_at((struct sockaddr_un){AF_UNIX, "." SAMPLER_SERVICE});
    describe_node(2, 1, 1, 1);
    close_streams();
    struct sampler *sampler = sampler_create(&job, ".", no_variables);
    const int taken = count_streams();
    reopen_streams();
    assert_int_equal(taken, 0);
    assert_null(sampler_failure(sampler));
    sampler_destroy(sampler);
    close(listener);
}

static void *write_report(void *unused)
{
    static char more_than_a_pipe_holds[4 << 20];
    file_replace("pipe", more_than_a_pipe_holds, sizeof more_than_a_pipe_holds, &error);
    return unused;
}

TEST(a_file_that_is_being_written_takes_no_stream)
{
    assert_int_equal(mkfifo("pipe", 0600), 0);
    struct pollfd reader = {open("pipe", O_RDONLY | O_NONBLOCK), POLLIN, 0};
    pthread_t writer;
    close_streams();
    pthread_create(&writer, nullptr, write_report, nullptr);
    const int begun = poll(&reader, 1, PATIENCE_S * 1000), taken = count_streams();
    fcntl(reader.fd, F_SETFL, 0);
    for (char bytes[4096]; read(reader.fd, bytes, sizeof bytes) > 0;)
        ;
    pthread_join(writer, nullptr);
    reopen_streams();
    close(reader.fd);
    assert_int_equal(begun, 1);
    assert_int_equal(taken, 0);
}

int main()
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(the_connection_to_either_keeper_takes_no_stream),
        IN_SCRATCH(the_connection_to_a_sampler_service_takes_no_stream),
        IN_SCRATCH(a_file_that_is_being_written_takes_no_stream),
    };
    return cmocka_run_group_tests_name("closed streams", tests, nullptr, nullptr);
}
