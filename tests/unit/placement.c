/* Topology, the election of owners, and Slurm's allocation, on a node of 2 x 4 cores x 2 threads.
 */
#include "support/unit.h"

#include "base/random.h"
#include "hardware/allocation.h"
#include "runtime/placement.h"

static struct topology topology;

static int load_topology(void **)
{
    struct error error;
    char *environment[] = {
        "HWLOC_SYNTHETIC=pack:2 l3:2 core:2 pu:2(indexes=0,8,1,9,2,10,3,11,4,12,5,13,6,14,7,15)",
        nullptr};
    return topology_load(&topology, "/nowhere", environment, &error);
}

static struct cpus cpus(const char *list)
{
    struct cpus set;
    assert_int_equal(cpus_parse(list, &set), 0);
    return set;
}

TEST(hwloc_gives_sockets_cores_and_caches)
{
    const struct cpus second = cpus("4-7,12-15");
    assert_int_equal(topology.socket_count, 2);
    assert_memory_equal(&topology.sockets[1].cpus, &second, sizeof second);
    assert_int_equal(topology.core_of[13], 5);
    assert_int_equal(topology.l3_of[15], 6);
    assert_int_equal(topology.core_of[16], -1);
    assert_false(topology.simulated);
}

TEST(every_socket_in_use_has_an_owner_that_runs_there)
{
    static struct placement placement;
    struct random random = {2};
    for (int round = 0; round < 500; round++) {
        struct node_rank ranks[6] = {};
        struct launch launch = {.rank_count = 1 + (int)random_below(&random, 6), .ranks = ranks};
        launch.leader = (int)random_below(&random, launch.rank_count);
        for (int r = 0; r < launch.rank_count; r++) {
            ranks[r].world_rank = 100 - r;
            for (uint32_t width = 1 + random_below(&random, 3); width > 0; width--)
                cpus_add(&ranks[r].binding, (int)random_below(&random, 16));
        }
        placement_find(&placement, &launch, &topology);
        for (int s = 0; s < 2; s++) {
            assert_int_equal(placement.owners[s] >= 0, placement.used >> s & 1);
            if (placement.owners[s] >= 0)
                assert_true(cpus_overlap(&ranks[100 - placement.owners[s]].binding,
                                         &topology.sockets[s].cpus));
        }
        int leaders_socket = __builtin_ctz(placement.sockets_of[launch.leader]);
        assert_int_equal(placement.owners[leaders_socket], ranks[launch.leader].world_rank);
        if (placement.rank_counts[1] > 1)
            assert_int_not_equal(placement.owners[0], placement.owners[1]);
    }
}

#define SCOPE "sys/fs/cgroup/system.slice/slurmstepd.scope/"

static socket_set whole_sockets()
{
    socket_set whole;
    assert_true(allocation_from_cgroup(".", 42, &topology, &whole));
    return whole;
}

TEST(the_jobs_cpuset_decides_not_the_steps)
{
    put_file("proc/42/cgroup", "0::/system.slice/slurmstepd.scope/job_7/step_0/user/task_0\n");
    put_file(SCOPE "job_7/step_0/cpuset.cpus", "0\n");
    put_file(SCOPE "job_7/cpuset.cpus", "0-5,8-13\n");
    assert_int_equal(whole_sockets(), 1);
    put_file(SCOPE "job_7/cpuset.cpus", "0-7\n");
    assert_int_equal(whole_sockets(), 3);

    socket_set whole;
    put_file(SCOPE "job_7/cpuset.cpus", "\n");
    assert_false(allocation_from_cgroup(".", 42, &topology, &whole));
}

TEST(cores_kept_for_the_system_do_not_count_against_the_job)
{
    put_file("proc/42/cgroup", "4:memory:/slurm\n3:cpuset:/slurm/uid_5/job_7/step_batch\n0::/\n");
    put_file("sys/fs/cgroup/cpuset/slurm/uid_5/job_7/cpuset.cpus", "0-6,8-14\n");
    put_file("sys/fs/cgroup/cpuset/slurm/system/cpuset.cpus", "0-15\n");
    assert_int_equal(whole_sockets(), 1);
    put_file("sys/fs/cgroup/cpuset/slurm/system/cpuset.cpus", "7,15\n");
    assert_int_equal(whole_sockets(), 3);

    /* Under version 2, a slurmd that systemd did not start moves in beside the jobs. */
    put_file("proc/42/cgroup", "0::/system.slice/slurmstepd.scope/job_7/step_0/user/task_0\n");
    put_file(SCOPE "job_7/cpuset.cpus", "0-6,8-14\n");
    assert_int_equal(whole_sockets(), 1);
    put_file(SCOPE "slurmd/cpuset.cpus", "7,15\n");
    assert_int_equal(whole_sockets(), 3);
}

TEST(without_a_cpuset_only_a_whole_node_will_do)
{
    assert_int_equal(allocation_from_environment(
                         (char *[]){"SLURM_JOB_CPUS_PER_NODE=16(x4)", nullptr}, &topology),
                     3);
    assert_int_equal(allocation_from_environment(
                         (char *[]){"SLURM_JOB_CPUS_PER_NODE=16(x3),8", nullptr}, &topology),
                     0);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hwloc_gives_sockets_cores_and_caches),
        cmocka_unit_test(every_socket_in_use_has_an_owner_that_runs_there),
        IN_SCRATCH(the_jobs_cpuset_decides_not_the_steps),
        IN_SCRATCH(cores_kept_for_the_system_do_not_count_against_the_job),
        cmocka_unit_test(without_a_cpuset_only_a_whole_node_will_do),
    };
    return cmocka_run_group_tests_name("placement", tests, load_topology, nullptr);
}
