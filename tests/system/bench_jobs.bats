#!/usr/bin/env bats
# bats file_tags=mpi
# pcap-mpi bench on real jobs.
# shellcheck source=jobs.bash
. "$BATS_TEST_DIRNAME/jobs.bash"

bench() {
    pcap-mpi bench "$@" -o out --set 'launcher=mpirun.openmpi -n {ranks}' --set ranks=2 \
        --set repeats=1 --set timeout=120
}

@test "the kernels suite builds, verifies and runs under each policy on the simulated node" {
    run -0 bench kernels --simulate --set mpicc=mpicc.openmpi --set steps=20 \
        --application halo --variant fixed --variant forest --variant auto
    holds out/results.json '.simulated and .runs_passed == 4 and all(.runs[]; .application_s > 0)'
    holds out/results.json '.runs[] | select(.variant == "fixed") | .mean_cap_w < .found_cap_w'
    holds out/results.json '.runs[] | select(.variant == "uncapped") | .mean_cap_w == .found_cap_w'
    holds "out/$(jq -r '.applications[0].results[3].report' out/results.json)" '.policy == "auto"'
}

@test "every kernel verifies on an odd number of ranks" {
    run -0 mpirun -n 3 "$BUILD/bench/kernels" memory:2 compute:2 halo:2 imbalanced:2 phased:2
    [[ ${lines[-1]} == 'verification: passed' ]]
}

@test "a node without a meter gives no result" {
    printf '%s\n' '[application A]' "command = '$BUILD/bench/kernels' compute:1" >s.ini
    run -1 bench s.ini --variant uncapped
    [[ $output == *'measured no energy'* ]]
}

@test "the library and each variant's settings reach the other nodes" {
    unshare --net --mount true 2>/dev/null || skip "needs the right to make network namespaces"
    printf '%s\n' '[application A]' "command = '$BUILD/bench/kernels' compute:40" >s.ini
    unset PCAP_MPI_SYSROOT
    ON_NODE='pcap-mpi simulate --' run -0 unshare --net --mount \
        "$BATS_TEST_DIRNAME/with-nodes.sh" \
        pcap-mpi bench s.ini -o out --variant fixed --set repeats=1 --set timeout=120 \
        --set 'launcher=mpirun.openmpi --bind-to none -H n1,n2'
    holds out/results.json '.simulated and all(.runs[]; .nodes == 2 and .host == "n1")'
    holds out/results.json '.runs[] | select(.variant == "fixed") | .mean_cap_w < .found_cap_w'
}
