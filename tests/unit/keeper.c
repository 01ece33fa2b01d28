/* The keeper's sessions, and whose sockets are whose, on plain files. */
#include "support/unit.h"

#include "base/random.h"
#include "keeper/caller.h"
#include "keeper/journal.h"
#include "keeper/session.h"
#include "keeper/tenant.h"

#include <sys/stat.h>
#include <unistd.h>

#define LIMIT "sys/devices/platform/amd_hsmp/socket0/power_limit"
#define JOURNAL "run/pcap-mpi/socket-0.json"
#define JOB_GROUP "/system.slice/slurmstepd.scope/job_7"

static struct error error;

/* CPUs 0 and 1 are socket 0; 2 and 3, socket 1. */
static const struct topology topology = {
    .socket_count = 2,
    .sockets = {{0, {{0x3}}}, {1, {{0xc}}}},
    .core_of = {0, 1, 2, 3},
};

static uint64_t limit_mw()
{
    uint64_t limit = 0;
    assert_int_equal(file_read_number(LIMIT, &limit), 0);
    return limit;
}

static socket_set owned_by(uid_t user)
{
    struct caller caller = {.process = getpid(), .user = user};
    caller_review(&caller, ".", &topology);
    caller_close(&caller);
    return caller.owned;
}

static void put_in_group(const char *lines)
{
    put_file(path_format("proc/%d/cgroup", getpid()).text, lines);
}

static void move_in(unsigned long job, uid_t user, unsigned long cpu_count)
{
    assert_int_equal(tenant_move_in(".", &(struct tenant){job, user, cpu_count}, &error), 0);
}

TEST(the_prologs_record_gives_a_whole_node_to_its_user_until_the_next_job)
{
    move_in(1, geteuid(), 4);
    assert_int_equal(owned_by(geteuid()), 3);
    move_in(2, geteuid() + 1, 4);
    assert_int_equal(owned_by(geteuid()), 0);
    assert_int_equal(owned_by(geteuid() + 1), 0); /* The process is not that user's. */
    move_in(3, geteuid(), 3);
    assert_int_equal(owned_by(geteuid()), 0);

    move_in(4, geteuid(), 4);
    assert_int_equal(tenant_move_out(".", 3, &error), 0);
    assert_int_equal(owned_by(geteuid()), 3);
    assert_int_equal(tenant_move_out(".", 4, &error), 0);
    assert_int_equal(owned_by(geteuid()), 0);
    put_file("run/pcap-mpi/tenant", "job 5 us");
    assert_int_equal(owned_by(geteuid()), 0);
}

TEST(a_jobs_cpuset_gives_single_sockets_but_a_lookalike_gives_none)
{
    move_in(1, geteuid() + 1, 2);
    put_file("sys/fs/cgroup" JOB_GROUP "/cpuset.cpus", "1-3\n");
    put_in_group("0::" JOB_GROUP "/step_0/user/task_0\n");
    assert_int_equal(owned_by(geteuid()), 2);

    put_file("sys/fs/cgroup/cpuset/slurm/job_8/cpuset.cpus", "0-3\n");
    put_in_group("3:cpuset:/slurm/job_8/step_0\n0::/\n");
    assert_int_equal(owned_by(geteuid()), 3);
    put_in_group("0::/user.slice/:cpuset:/slurm/job_8/step_0\n");
    assert_int_equal(owned_by(geteuid()), 0);

    put_in_group("0::" JOB_GROUP "/step_0\n");
    if (chown("sys/fs/cgroup" JOB_GROUP, geteuid() + 1, -1) == 0)
        assert_int_equal(owned_by(geteuid()), 0);
}

static enum restoration recover_half_write(const char *limit)
{
    double found_w;
    put_file(LIMIT, limit);
    put_file(JOURNAL,
             "{\"format\": 1, \"backend\": \"hsmp_sysfs\", \"held\": [], \"least_w\": 150, "
             "\"found\": [{\"limit_uw\": 200000000, \"enabled\": true}]}");
    return lease_recover(".", 0, &found_w, &error);
}

TEST(a_write_that_was_cut_short_is_ours_but_a_lower_cap_is_not)
{
    assert_int_equal(recover_half_write("149000\n"), RESTORE_DONE);
    assert_int_equal(limit_mw(), 200000);
    assert_int_equal(recover_half_write("120000\n"), RESTORE_OVERTAKEN);
    assert_int_equal(limit_mw(), 120000);
}

TEST(a_link_or_a_pipe_in_the_journals_place_is_neither_followed_nor_waited_for)
{
    double found_w;
    put_file(LIMIT, "200000\n");
    put_file("precious", "kept");
    struct lease *lease = lease_acquire(".", "hsmp_sysfs", 0, 0.5, &error);
    assert_int_equal(
        symlink("../../precious", JOURNAL) | symlink("../../precious", JOURNAL ".draft"), 0);
    assert_int_equal(lease_set(lease, 150, &error), 0);
    assert_int_equal(lease_restore(lease, &error), RESTORE_DONE);
    lease_destroy(lease);
    char text[16];
    assert_int_equal(file_read_text("precious", text, sizeof text), 0);
    assert_string_equal(text, "kept");

    assert_int_equal(mkfifo(JOURNAL, 0600), 0);
    assert_int_equal(lease_recover(".", 0, &found_w, &error), RESTORE_FAILED);
}

static struct keeper_request random_request(struct random *random)
{
    struct keeper_request request = {
        KEEPER_PROTOCOL, random_below(random, KEEPER_VERB_COUNT), .backend = "hsmp_sysfs",
        .floor_share = random_between(random, 0.5, 1), .watts = random_between(random, -50, 300)};
    /* Any field but the floor, which a user's own keeper takes on trust. */
    if (random_below(random, 3) == 0)
        ((uint8_t *)&request)[random_below(random, offsetof(struct keeper_request, floor_share))] =
            (uint8_t)random_bits(random);
    request.patience_ms *= request.patience_ms > KEEPER_MOST_PATIENCE_MS;
    return request;
}

TEST(whatever_is_asked_the_cap_stays_in_bounds_and_comes_back)
{
    struct random random = {1};
    int lowered = 0, garbled = 0;
    put_file(LIMIT, "200000\n");
    for (int round = 0; round < 100; round++) {
        struct session session = {.sysroot = "."};
        for (int i = 0; i < 20; i++) {
            garbled += (int)session_answer(&session, random_request(&random)).last;
            assert_in_range(limit_mw(), 100000, 200000);
            lowered += limit_mw() < 200000;
        }
        assert_int_equal(session_end(&session), 0);
        assert_int_equal(limit_mw(), 200000);
        assert_false(journal_exists(".", 0));
    }
    assert_true(lowered > 100 && garbled > 100);
}

int main()
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(the_prologs_record_gives_a_whole_node_to_its_user_until_the_next_job),
        IN_SCRATCH(a_jobs_cpuset_gives_single_sockets_but_a_lookalike_gives_none),
        IN_SCRATCH(a_write_that_was_cut_short_is_ours_but_a_lower_cap_is_not),
        IN_SCRATCH(a_link_or_a_pipe_in_the_journals_place_is_neither_followed_nor_waited_for),
        IN_SCRATCH(whatever_is_asked_the_cap_stays_in_bounds_and_comes_back),
    };
    return cmocka_run_group_tests_name("keeper", tests, nullptr, nullptr);
}
