#!/usr/bin/env bats
# The root keeper and its clients, against a /dev/hsmp that only root can write.
# shellcheck source=service.bash
. "$BATS_TEST_DIRNAME/service.bash"

# client USER STEP...; see tests/support/keeper_client.c.
client() {
    $(as_user "$1") "$PREFIX/bin/keeper_client" "$PWD/root" "${@:2}" 3>&-
}

# In the background, with its output in ./held.
hold_at() {
    $(as_user $NOBODY) "$PREFIX/bin/keeper_client" "$PWD/root" acquire:0:0.1 "set:0:$1" hold >held 3>&- &
    HOLDER=$!
    eventually caps_are "$1" 200
}

metric_is() {
    grep -qxF "pcap_mpi_$1 $2" $STATE/metrics.prom
}

@test "started by its socket, it caps for a user who cannot write the device, and logs who did" {
    prepare_node
    run -1 client $NOBODY acquire:0:0.5
    [[ $output == *'hsmp: Permission denied' ]]
    LAUNCHER=(systemd-socket-activate -E HWLOC_SYNTHETIC -E HWLOC_THISSYSTEM --seqpacket
        -l "$PWD/$STATE/keeper.socket")
    start_service
    chmod 666 $STATE/keeper.socket
    hold_at 150
    touch go
    eventually grep -q 'gives back socket 0 at 200 W' log
    caps_are 200
    grep -q "user $NOBODY, process $HOLDER: sets socket 0 to 150 W" log
    [[ -z $(find "$PREFIX" -perm /6000) ]]
}

@test "systemd accepts the units, and rates the service's exposure as low" {
    needs_root
    units=$PREFIX/lib/systemd/system
    run -0 systemd-analyze verify --man=no "$units"/pcap-mpi-keeper.{socket,service}
    [[ $output != *pcap-mpi* ]]
    systemd-analyze security --offline=true --threshold=25 "$units/pcap-mpi-keeper.service"
}

@test "only the user whose job has the node gets a lease, and loses it to the next job" {
    prepare_node
    start_service
    run -1 client 4242 acquire:0:0.5 set:0:150
    [[ $output == *'no job of yours that has all of socket 0'*'no lease on socket 0' ]]
    run -1 client $NOBODY acquire:2:0.5 acquire:65536:0.5
    [[ $output == *'no free socket 2'*garbled* ]]
    (($(<root/dev/sets) == 0))
    hold_at 150
    prolog 2 4242 1
    eventually grep -q 'no job of yours' held
    caps_are 200
}

@test "with no scheduler, another user's work ends a lease that caps it, and bars the next" {
    prepare_node
    rm $STATE/tenant
    start_service
    eventually client $NOBODY acquire:0:1
    hold_at 150
    # shellcheck disable=SC2046 # Words are wanted.
    timeout 60 nice -n -15 $(as_user 4242) taskset -c 0 sha1sum /dev/zero 3>&- &
    eventually grep -q "another user's work on socket 0" held
    caps_are 200
    eventually bash -c "! $(as_user $NOBODY) $PREFIX/bin/keeper_client $PWD/root acquire:0:1"
    kill $!
}

@test "it enforces the site's floor and roll-out itself, whatever the client asks" {
    prepare_node
    start_service
    site 'min_floor = 70'
    run -0 client $NOBODY acquire:0:0.1 set:0:20 set:0:9000 set:0:-inf release:0
    [[ $output == $'200\n140\n200\n140' ]]
    site 'rollout = monitor'
    run -0 client $NOBODY acquire:0:0.1 set:0:20
    [[ $output == $'200\n200' ]]
    site 'rollout = of'
    run -1 client $NOBODY acquire:0:0.1
    [[ $output == *'pcap-mpi.conf, line 1'* ]]
    (($(<root/dev/lowest_set) == 140000 && $(<root/dev/highest_set) == 200000))
}

@test "the off switch reaches a running job" {
    prepare_node
    start_service
    hold_at 150
    site 'rollout = off'
    eventually grep -q 'the site has switched pcap-mpi off' held
    caps_are 200
}

@test "the rate limit holds across connections" {
    prepare_node
    site 'max_rate = 10'
    start_service
    began=${EPOCHREALTIME/./}
    for _ in 1 2 3 4; do
        client $NOBODY acquire:0:0.5 set:0:150 set:0:160 release:0
    done
    # Twelve turns, less a burst of four. A slow machine only makes it longer.
    ((${EPOCHREALTIME/./} - began >= 800000))
}

@test "power from root's counters goes to the holder alone, in whole watts, ten times a second" {
    prepare_node
    hide_meters
    echo 123400 >root/dev/demand0
    start_service
    run -1 client $NOBODY measure:0
    [[ $output == *'no lease on socket 0' ]]
    mapfile -t readings < <(yes measure:0 | head -n 50)
    began=${EPOCHREALTIME/./}
    run -0 client $NOBODY acquire:0:1 measure:0 sleep:0.5 "${readings[@]}"
    tenths=$(((${EPOCHREALTIME/./} - began - 500000) / 100000))
    [[ ${lines[2]} =~ ^1[0-9][0-9]$ ]]
    (($(printf '%s\n' "${lines[@]:2}" | uniq | wc -l) <= 1 + tenths))
}

@test "silent, deaf, garbled and numerous clients affect nobody else" {
    prepare_node
    start_service
    hold_at 150
    for size in 1 48 4096; do
        run -1 client 4242 garble:$size hold
        [[ $output == *garbled* ]]
    done
    client 4242 deaf:5000 sleep:1 &
    for _ in {1..33}; do
        client 4243 hold >>crowd &
    done
    eventually grep -q '32 sessions a user' crowd
    run -0 client $NOBODY acquire:1:0.5 set:1:170 release:1
    [[ $output == $'200\n170' && $(<held) == $'200\n150' ]]
    caps_are 150 200
}

@test "a stopped client loses its lease, and one that runs keeps it" {
    prepare_node
    site 'lease = 2'
    start_service
    hold_at 150
    sleep 2.5
    caps_are 150 200
    kill -STOP "$HOLDER"
    eventually caps_are 200
    kill -CONT "$HOLDER"
    eventually grep -q 'the lease lapsed' held
}

@test "the caps come back whichever of the keeper's processes is killed" {
    prepare_node
    start_service
    hold_at 150
    kill -STOP "$HOLDER"
    kill -KILL "$(pgrep -P "$SERVICE")"
    eventually caps_are 200
    kill -KILL "$HOLDER"

    for signal in TERM KILL; do
        hold_at 150
        kill -$signal "$SERVICE"
        eventually grep -q 'told to stop' held
        caps_are 200
        wait "$SERVICE" || true
        start_service
    done

    hold_at 150
    victims=("$HOLDER" "$SERVICE" "$(pgrep -n -P "$SERVICE")")
    kill -STOP "${victims[@]}"
    kill -KILL "${victims[@]}"
    eventually is_gone "${victims[2]}"
    wait "$SERVICE" || true
    caps_are 150 200
    start_service
    eventually caps_are 200
}

@test "a cap that cannot be put back shows in the metrics, and is tried until it can" {
    prepare_node
    start_service
    hold_at 150
    eventually metric_is 'socket_cap_watts{socket="0"}' 150
    metric_is 'socket_found_cap_watts{socket="0"}' 200
    metric_is 'socket_leased{socket="1"}' 0
    $(as_user 4242) test -r $STATE/metrics.prom
    fail_message 5 22 1000
    touch go
    eventually metric_is 'socket_stranded{socket="0"}' 1
    echo 0 >root/dev/fault_count
    eventually metric_is recoveries_total 1
    eventually metric_is 'socket_stranded{socket="0"}' 0
    caps_are 200
}

@test "it serves nobody from a directory in which others could plant a journal" {
    prepare_node
    chmod g+w $STATE
    start_service
    run -1 client $NOBODY acquire:0:0.5
    [[ $output == *'while others may write it' ]]
}

@test "doctor tells a user about the root keeper" {
    prepare_node
    doctor=(env "${TOPOLOGY[@]}" PCAP_MPI_COUNTERS=none "$PREFIX/bin/pcap-mpi" doctor)
    # shellcheck disable=SC2207 # Words are wanted.
    nobody=($(as_user $NOBODY))
    run -1 "${nobody[@]}" "${doctor[@]}"
    [[ $output == *'FAULT caps'*'systemctl enable --now pcap-mpi-keeper.socket'* ]]
    start_service
    run -0 "${nobody[@]}" "${doctor[@]}"
    [[ $output == *'socket 1: 200 W, through hsmp and the root keeper'* ]]
    prolog 2 4242 4096
    run -0 "${nobody[@]}" "${doctor[@]}"
    [[ $output == *'limit caps'*'run this in a job'* ]]
}
