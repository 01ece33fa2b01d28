#!/usr/bin/env bats
# bats file_tags=mpi
# Whole jobs under a site's rules.
# shellcheck source=service.bash
. "$BATS_TEST_DIRNAME/service.bash"

# A single unbound rank, which runs on both sockets.
users_job() {
    $(as_user $NOBODY) "${TOPOLOGY[@]}" "${ALLOCATION[@]}" LD_PRELOAD="$PREFIX/lib/libpcap_mpi.so" \
        "$PREFIX/bin/scenes" "$@" 2>stderr 3>&-
}

@test "a monitor-only roll-out caps nothing, and measures through the root keeper" {
    prepare_node
    hide_meters
    site 'rollout = monitor'
    start_service
    PCAP_MPI_POLICY=fixed PCAP_MPI_CAP=150 PCAP_MPI_INTERVAL=1 users_job hold &
    eventually grep -q 'leases socket 1' log
    sleep 1.5
    touch go
    wait $!
    (($(<root/dev/sets) == 0))
    holds report.json '.nodes[0] | .meter == "keeper" and (.sockets | all(
        .mode == "monitor" and (.reason | test("site")) and (.mean_power_w - 190 | fabs) < 30))'
}

@test "under the root keeper, a cap that someone else lowers is never raised again" {
    prepare_node
    start_service
    PCAP_MPI_POLICY=fixed PCAP_MPI_CAP=150 users_job hold &
    eventually caps_are 150
    echo 120000 >root/dev/limit1
    eventually grep -q 'someone else set the cap of socket 1 to 120 W' stderr
    touch go
    wait $!
    $(as_user $NOBODY) "$PREFIX/bin/pcap-mpi" restore
    caps_are 200 120
    grep -q 'leaves socket 1 as someone else has set it' log
}

@test "the user's own keeper holds to the site's floor, and gives up a stopped job's caps" {
    mount_hsmp
    site 'min_floor = 80' 'lease = 2'
    PCAP_MPI_POLICY=fixed PCAP_MPI_CAP=100 PCAP_MPI_FLOOR=10 start_job 2 "$SCENES" hold
    eventually caps_are 160
    eventually test -s pid.0
    kill -STOP "$(<pid.0)"
    eventually caps_are 200
    kill -CONT "$(<pid.0)"
    eventually grep -q 'capping has stopped: the lease lapsed' stderr
    finish_job
}

@test "the helper thread sleeps, one a node, and holds few descriptors" {
    mount_hsmp
    PRELOAD=' ' start_job 2 "$SCENES" hold
    eventually test -s pid.0
    alone=$(find "/proc/$(<pid.0)/fd" -mindepth 1 | wc -l)
    finish_job
    rm go pid.*

    PCAP_MPI_POLICY=fixed PCAP_MPI_CAP=150 PCAP_MPI_INTERVAL=1 start_job 2 "$SCENES" hold
    eventually caps_are 150
    eventually test -s pid.0 -a -s pid.1
    (($(cat "/proc/$(<pid.0)"/task/*/comm "/proc/$(<pid.1)"/task/*/comm | grep -cx pcap-mpi) == 1))
    (($(find "/proc/$(<pid.0)/fd" -mindepth 1 | wc -l) <= alone + 10))
    sleep 1
    finish_job
    holds report.json '.nodes[0].helper_cpu_s < 0.1'
}
