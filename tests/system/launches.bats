#!/usr/bin/env bats
# bats file_tags=mpi
# Who leads, who owns, and how many reports there are, however the job is laid out.
# shellcheck source=jobs.bash
. "$BATS_TEST_DIRNAME/jobs.bash"

needs_nodes() {
    unshare --net --mount true 2>/dev/null || skip "needs the right to make network namespaces"
}

on_four_nodes() {
    ON_NODE='pcap-mpi simulate --' unshare --net --mount "$BATS_TEST_DIRNAME/with-nodes.sh" \
        timeout -k 5 120 mpirun.openmpi --bind-to none "$@"
}

@test "with two ranks a socket, each socket has one owner, and the lowest's leads" {
    lay_sysfs_hsmp
    job 4 "$SCENES" count
    holds report.json '.nodes[0] | .leader_rank == 0 and (.sockets | map([.owner_rank, .ranks]) == [[0, 2], [1, 2]])'
}

@test "the leader follows the bindings, not the ranks" {
    lay_sysfs_hsmp
    rank=(env "${TOPOLOGY[@]}" LD_PRELOAD="$LIBRARY" "$SCENES" count)
    mpirun --bind-to none -n 1 taskset -c 1 "${rank[@]}" : -n 1 taskset -c 0 "${rank[@]}"
    holds report.json '.nodes[0] | .leader_rank == 1 and (.sockets | map(.owner_rank) == [1, 0])'
}

@test "unbound ranks own a socket each" {
    lay_sysfs_hsmp
    mpirun --bind-to none -n 3 env "${TOPOLOGY[@]}" LD_PRELOAD="$LIBRARY" "$SCENES" count
    holds report.json '.nodes[0].sockets | map([.owner_rank, .ranks]) == [[0, 3], [1, 3]]'
}

@test "only some ranks carry the library, and rank 0 does not" {
    PCAP_MPI_POLICY=fixed PCAP_MPI_CAP=150 run -0 pcap-mpi simulate -- timeout -k 5 120 mpirun.openmpi --bind-to none \
        -n 2 "$SCENES" count : -n 2 env LD_PRELOAD=libpcap_mpi.so "$SCENES" count
    [[ $output == *'got 3 with tag 7'* && $output == *'2 of 4 ranks on 1 node'* ]]
    holds report.json '.ranks == 4 and .ranks_seen == 2 and .nodes[0].leader_rank == 2 and .nodes[0].sockets[0].capped'
    [[ $(ls) == $'report.json\nroot' ]]
}

@test "a job across four nodes gives one report and one summary" {
    needs_nodes
    PCAP_MPI_POLICY=fixed PCAP_MPI_CAP=150 PCAP_MPI_REPORT=reports/ \
        run -0 on_four_nodes -H n1:2,n2:2,n3:2,n4:2 --map-by node "$SCENES" count
    [[ $output == *'got 7 with tag 7'* && $output == *'capped 8 of 8 sockets'* ]]
    (($(our_lines "$output") == 3 && $(find reports -mindepth 1 | wc -l) == 1))
    holds reports/pcap-mpi-*.json '.ranks_seen == 8 and .simulated and
        (.nodes | map(.host) == ["n1", "n2", "n3", "n4"] and map(.leader_rank) == [0, 1, 2, 3])'
}

@test "a fault on every node is told once" {
    needs_nodes
    PCAP_MPI_POLICY=fast run -0 on_four_nodes -H n1,n2,n3,n4 "$SCENES" count
    (($(grep -c PCAP_MPI_POLICY=fast <<<"$output") == 1))
}

@test "programs run one after another in a launch keep their own reports" {
    unset PCAP_MPI_REPORT
    PMI_JOBID=same LD_PRELOAD=$LIBRARY "$SCENES" count
    PMI_JOBID=same LD_PRELOAD=$LIBRARY "$SCENES" count
    [[ -s pcap-mpi-same.json && -s pcap-mpi-same-2.json ]]
}

@test "a report that cannot be written costs one message, and none can be asked for" {
    lay_sysfs_hsmp
    PCAP_MPI_REPORT=/proc/none/report.json run -0 job 2 "$SCENES" count
    (($(grep -c 'cannot write /proc/none/report.json' <<<"$output") == 1))
    PCAP_MPI_REPORT=none run -0 job 2 "$SCENES" count
    [[ $output == *'2 ranks on 1 node'* && $(ls) == root ]]
}

@test "an installation works from any prefix, by the library's bare name" {
    make -s -C "$ROOT" BUILD="$BUILD" install DESTDIR="$PWD/stage" PREFIX=/opt/x >/dev/null
    prefix=$PWD/stage/opt/x
    PCAP_MPI_POLICY=predict "$prefix/bin/pcap-mpi" simulate -- \
        mpirun.openmpi -n 2 -x LD_PRELOAD=libpcap_mpi.so "$SCENES" count
    holds report.json ".nodes[0].model | startswith(\"$prefix/\")"
    [[ -f $prefix/include/pcap_mpi.h ]]
}

@test "ranks that reach Hydra through a port find each other" {
    build_mpich_scenes
    # The shell stays between the proxy and the rank, as a site's wrapper script would.
    run -0 timeout -k 5 120 mpiexec.mpich -pmi-port -n 2 sh -c "LD_PRELOAD='$LIBRARY' ./scenes count; exit"
    holds report.json '.ranks_seen == 2 and (.nodes | length == 1)'
}

@test "a topology that the launcher hands to the job is not taken for the node's" {
    lstopo-no-graphics -i 'pack:7 pu:1' other.xml
    HWLOC_XMLFILE=$PWD/other.xml LD_PRELOAD=$LIBRARY "$SCENES" count
    packages=$(sort -u /sys/devices/system/cpu/cpu*/topology/physical_package_id | wc -l)
    holds report.json ".nodes[0].sockets | length == $packages"
}
