#!/usr/bin/env bats
# bats file_tags=mpi
# Ranks in PID namespaces, as container runtimes make them.
# shellcheck source=service.bash
. "$BATS_TEST_DIRNAME/service.bash"

AS_FIRST_PROCESS=(unshare --pid --fork --kill-child --mount-proc)

prepare_capping() {
    needs_namespaces
    prepare_node
    export PCAP_MPI_POLICY=fixed PCAP_MPI_CAP=150
    RANK=(env "${TOPOLOGY[@]}" "${ALLOCATION[@]}" LD_PRELOAD="$LIBRARY")
}

# ran_uncapped REASON: the job's output is whole, and one line of ours gives the reason.
ran_uncapped() {
    [[ $output == *'with tag 7'* ]]
    (($(grep -c "nothing is capped: .*$1" <<<"$output") == 1 && $(<root/dev/sets) == 0))
}

@test "a leader that is process 1 only monitors, since its keeper would die with it" {
    prepare_capping
    run -0 "${AS_FIRST_PROCESS[@]}" "${RANK[@]}" "$SCENES" count
    ran_uncapped 'process 1'
    holds report.json '.energy_j > 0 and (.nodes[0].sockets | all(.mode == "monitor"))'
}

@test "the root keeper caps for a leader that is process 1, and restores when it is killed" {
    prepare_capping
    prolog 1 0 4096
    start_service
    "${AS_FIRST_PROCESS[@]}" "${RANK[@]}" "$SCENES" hold 3>&- &
    eventually caps_are 150
    kill -KILL $!
    eventually caps_are 200
}

@test "Open MPI's ranks in separate PID namespaces run unwatched, with one message" {
    prepare_capping
    # Its shared-memory transport goes by process ids too.
    run -0 mpirun --mca btl self,tcp --mca btl_tcp_if_include lo -n 2 \
        "${AS_FIRST_PROCESS[@]}" "${RANK[@]}" "$SCENES" count
    ran_uncapped 'separate PID namespaces'
    [[ $(our_lines "$output") == 1 && ! -e report.json ]]
}

@test "ranks that cannot see Hydra's proxy run unwatched, with one message" {
    prepare_capping
    build_mpich_scenes
    UCX_TLS=self,tcp UCX_NET_DEVICES=lo run -0 timeout -k 5 120 mpiexec.mpich -n 2 \
        "${AS_FIRST_PROCESS[@]}" "${RANK[@]}" ./scenes count
    ran_uncapped 'cannot tell which job'
    [[ $(our_lines "$output") == 1 && ! -e report.json ]]
}

@test "ranks with a /dev/shm each pass for two nodes, whose energy counts once" {
    prepare_capping
    mkdir -p root/proc/sys/kernel/random
    cp /proc/sys/kernel/random/boot_id root/proc/sys/kernel/random/
    PCAP_MPI_POLICY=monitor run -0 mpirun --mca btl self,tcp --mca btl_tcp_if_include lo -n 2 \
        unshare --mount sh -c 'mount -t tmpfs shm /dev/shm && exec "$@"' sh "${RANK[@]}" "$SCENES" waiting
    holds report.json '(.nodes | length) == 2 and .nodes[1].energy_j > 0'
    holds report.json '.energy_j == .nodes[0].energy_j'
}
