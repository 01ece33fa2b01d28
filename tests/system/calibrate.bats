#!/usr/bin/env bats
# pcap-mpi doctor --calibrate finds the properties that the emulated device was given.
# shellcheck source=jobs.bash
. "$BATS_TEST_DIRNAME/jobs.bash"

calibrate() {
    env "${TOPOLOGY[@]}" pcap-mpi doctor --calibrate="$1"
}

prepare_device() {
    mount_hsmp
    unset OMP_NUM_THREADS # nproc heeds it.
    (($(nproc) == $(getconf _NPROCESSORS_CONF) && $(nproc) % 2 == 0)) ||
        skip "needs an even number of CPUs, and all of them"
    echo 60000 >root/dev/idle
}

@test "it measures latency, settling and the floor, and prints settings that load" {
    prepare_device
    echo 2000 >root/dev/latency
    echo 100 >root/dev/lag
    echo 130000 >root/dev/power_floor
    echo 125000 >root/dev/floor
    run -0 calibrate 0.4
    caps_are 200
    [[ $output == *'socket 1: its CPUs, meter and cap agree (60 W idle, 190 W loaded)'* ]]
    [[ $output == *'socket 1: 130 W of 200 W; a cap of 120 W reads back as 125 W'* ]]
    [[ $output == *'min_floor = 65 %'* ]]
    # A busy machine can only lengthen the one, but may swallow the other.
    awk '$2 == "latency" && $5 >= 2 { slow++ } $2 == "settling" && $(NF - 1) > 0 { settled++ }
        END { exit slow != 2 || settled != 2 }' <<<"$output"
    mkdir root/etc
    sed -n '/^# For/,$p' <<<"$output" >root/etc/pcap-mpi.conf
    PCAP_MPI_COUNTERS=none env "${TOPOLOGY[@]}" pcap-mpi doctor
}

@test "it finds sockets that are numbered the other way, and a cap with no effect" {
    prepare_device
    echo 1 >root/dev/swapped
    run -1 calibrate 0.15
    [[ $output == *"socket 0: a load on its CPUs shows on socket 1's meter"* && $output != *min_floor* ]]
    (($(<root/dev/sets) == 0))
    echo 0 >root/dev/swapped
    echo 200000 >root/dev/power_floor
    run -1 calibrate 0.15
    [[ $output == *'socket 0: its cap does not lower its power'* ]]
    caps_are 200
}

@test "killed halfway, it leaves the caps as found" {
    prepare_device
    env "${TOPOLOGY[@]}" pcap-mpi doctor --calibrate=0.3 3>&- &
    eventually test -e root/run/pcap-mpi/socket-0.json
    kill -KILL $!
    eventually no_keeper
    caps_are 200
}
