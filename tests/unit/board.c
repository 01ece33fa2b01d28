#include "support/unit.h"

#include "board/check_in.h"
#include "board/reader.h"

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

static struct error error;

static struct path unique_job()
{
    return path_format("unit-test-%d", getpid());
}

struct arrival {
    struct check_in check_in;
    int rank, size;
    bool together;
};

static void *arrive(void *argument)
{
    struct arrival *arrival = argument;
    arrival->together = check_in_arrive(&arrival->check_in, arrival->rank, arrival->size);
    return nullptr;
}

/* Also checks that all three get the same verdict, and that the file is gone. */
static bool are_together(struct arrival *three)
{
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        assert_int_equal(check_in_enter(&three[i].check_in, unique_job().text, &error), 0);
    check_in_sweep();
    for (int i = 0; i < 3; i++)
        pthread_create(&threads[i], nullptr, arrive, &three[i]);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], nullptr);
    for (int i = 0; i < 3; i++) {
        assert_int_equal(three[i].check_in.board->seat_count, 3);
        assert_int_equal(three[i].together, three[0].together);
        check_in_leave(&three[i].check_in);
    }
    assert_int_equal(access(three[0].check_in.path.text, F_OK), -1);
    return three[0].together;
}

#define RANK(number, of) {.rank = (number), .size = (of)}

TEST(only_distinct_ranks_of_one_world_form_a_node)
{
    assert_true(are_together((struct arrival[]){RANK(5, 8), RANK(1, 8), RANK(7, 8)}));
    assert_false(are_together((struct arrival[]){RANK(0, 2), RANK(1, 2), RANK(0, 2)}));
    assert_false(are_together((struct arrival[]){RANK(0, 4), RANK(1, 4), RANK(2, 3)}));
    assert_false(are_together((struct arrival[]){RANK(0, 3), RANK(1, 3), RANK(0, 0)}));
}

TEST(a_dead_jobs_board_is_emptied_or_swept)
{
    struct check_in dead, next;
    assert_int_equal(check_in_enter(&dead, unique_job().text, &error), 0);
    check_in_leave(&dead);
    assert_int_equal(check_in_enter(&next, unique_job().text, &error), 0);
    assert_int_equal(next.board->seat_count, 1);
    check_in_leave(&next);
    check_in_sweep();
    assert_int_equal(access(next.path.text, F_OK), -1);
}

TEST(a_file_size_limit_is_an_error_not_a_signal)
{
    struct rlimit before;
    struct check_in check_in;
    getrlimit(RLIMIT_FSIZE, &before);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){8192, before.rlim_max});
    int result = check_in_enter(&check_in, unique_job().text, &error);
    setrlimit(RLIMIT_FSIZE, &before);
    assert_int_equal(result, -1);
    assert_contains(error.text, "File too large");
    assert_int_equal(access(check_in.path.text, F_OK), -1);
}

TEST(a_call_under_way_counts_whether_or_not_it_is_timed)
{
    struct check_in check_in;
    assert_int_equal(check_in_enter(&check_in, nullptr, &error), 0);
    assert_true(check_in_arrive(&check_in, 0, 1));
    struct seat *seat = &check_in.board->seats[0];
    struct slot *slot = &seat->slots[1];
    struct board_reader *reader = board_reader_create(check_in.board);
    seat->slots_used = 2;

    slot->calls[CALL_BLOCKS] = 1;
    slot->inside = true;
    slot->stopwatch = stopwatch_running(0, check_in.board->sealed_at);
    const struct activity *activity = board_reader_look(reader);
    assert_near(activity->mpi_share, 1, 0);
    assert_int_equal(activity->calls[CALL_BLOCKS], 1);

    slot->stopwatch = stopwatch_stopped(0);
    assert_near(board_reader_look(reader)->mpi_share, 1, 0);
    slot->inside = false;
    assert_near(board_reader_look(reader)->mpi_share, 0, 0);
    board_reader_destroy(reader);
    check_in_leave(&check_in);
}

TEST(the_board_does_not_take_the_place_of_a_closed_stream)
{
    struct check_in check_in;
    const int input = dup(STDIN_FILENO);
    close(STDIN_FILENO);
    const int entered = check_in_enter(&check_in, nullptr, &error);
    const int file = check_in.file;
    if (entered == 0)
        check_in_leave(&check_in);
    dup2(input, STDIN_FILENO);
    close(input);
    assert_int_equal(entered, 0);
    assert_true(file > STDERR_FILENO);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_distinct_ranks_of_one_world_form_a_node),
        cmocka_unit_test(a_dead_jobs_board_is_emptied_or_swept),
        cmocka_unit_test(a_file_size_limit_is_an_error_not_a_signal),
        cmocka_unit_test(the_board_does_not_take_the_place_of_a_closed_stream),
        cmocka_unit_test(a_call_under_way_counts_whether_or_not_it_is_timed),
    };
    return cmocka_run_group_tests_name("board", tests, nullptr, nullptr);
}
