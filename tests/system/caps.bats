#!/usr/bin/env bats
# bats file_tags=mpi
# Whole jobs against the emulated /dev/hsmp, through the real ioctl.
# shellcheck source=jobs.bash
. "$BATS_TEST_DIRNAME/jobs.bash"

SET_LIMIT=5 GET_LIMIT=6 GET_POWER=4
declare -gA PASSING=([EINTR]=4 [EIO]=5 [EBUSY]=16 [ETIME]=62 [ETIMEDOUT]=110)
declare -gA LASTING=([EPERM]=1 [EFAULT]=14 [ENODEV]=19 [EINVAL]=22 [ENOMSG]=42 [EREMOTEIO]=121)

fixed() {
    mount_hsmp
    export PCAP_MPI_POLICY=fixed PCAP_MPI_CAP=$1
}

start_capped() {
    start_job 2 "$SCENES" hold "$@"
    eventually caps_are "$PCAP_MPI_CAP"
    eventually test -s pid.0
}

@test "fixed caps both sockets, and restores the cap found, not the maximum" {
    fixed 150
    echo 180000 >root/dev/limit1
    start_capped
    finish_job
    caps_are 200 180
    holds report.json '.format == 1 and .ranks == 2 and .simulated == false and .energy_j > 0'
    holds report.json '.nodes[0] | .caps == "hsmp" and .meter == "hsmp" and .model == null'
    holds report.json '.nodes[0].sockets | map([.owner_rank, .mode, .found_cap_w]) ==
        [[0, "fixed", 200], [1, "fixed", 180]]'
    eventually no_keeper
    [[ -z $(find root/run -name '*.json') ]]
}

@test "a cap is never above the one found, nor below half of it" {
    fixed 230
    job 2 "$SCENES" count
    (($(<root/dev/sets) == 0))
    PCAP_MPI_CAP=20 job 2 "$SCENES" count
    (($(<root/dev/lowest_set) == 100000 && $(<root/dev/highest_set) == 200000))
    caps_are 200
}

@test "monitor measures and writes nothing" {
    mount_hsmp
    job 2 "$SCENES" count
    (($(<root/dev/sets) == 0))
    holds report.json '(.energy_j / .elapsed_s - 380 | fabs) < 1 and
        (.nodes[0].sockets | all(.mode == "monitor" and .mean_cap_w == 200))'
}

@test "errors that may pass are retried" {
    fixed 150
    for name in "${!PASSING[@]}"; do
        for message in $SET_LIMIT $GET_LIMIT; do
            fail_message "$message" "${PASSING[$name]}" 3
            job 2 "$SCENES" count
            (($(<root/dev/fault_count) == 0))
            holds report.json '.nodes[0] | .warning == null and (.sockets | all(.capped))'
            caps_are 200
        done
    done
}

@test "an error that stays gives one message, the caps as found, and a job that runs on" {
    fixed 150
    for errno in "${PASSING[@]}" "${LASTING[@]}"; do
        fail_message $SET_LIMIT "$errno" 1000
        run -0 job 2 "$SCENES" count
        (($(grep -c 'refuses HSMP message 5' <<<"$output") == 1))
        [[ $output == *'got 1 with tag 7'* ]]
        holds report.json '.nodes[0].sockets | all(.mode == "monitor")'
        caps_are 200
        eventually no_keeper
    done
}

@test "a message that the driver does not know is not sent again, and energy is null" {
    mount_hsmp
    start_job 2 "$SCENES" hold
    eventually test -s pid.0
    fail_message $GET_POWER "${LASTING[ENOMSG]}" 100
    sleep 1
    finish_job
    (($(<root/dev/fault_count) == 98))
    holds report.json '.energy_j == null'
}

@test "a device that the user may not write is only watched" {
    ((EUID == 0)) || skip "needs root, to run as another user"
    fixed 150
    chmod a+x "$BATS_RUN_TMPDIR" "$BATS_RUN_TMPDIR/test"
    make -s -C "$ROOT" BUILD="$BUILD" install DESTDIR="$PWD" PREFIX=/prefix >/dev/null
    cp "$SCENES" .
    chmod 777 .
    run -0 setpriv --reuid=65534 --regid=65534 --clear-groups env HOME="$PWD" "${TOPOLOGY[@]}" \
        LD_PRELOAD="$PWD/prefix/lib/libpcap_mpi.so" ./scenes count
    [[ $output == *'nothing is capped: cannot write '*'/dev/hsmp: Permission denied'* ]]
    holds report.json '.energy_j > 0'
}

@test "a device whose sockets are not the node's is left alone" {
    fixed 150
    for sockets in 1 3; do
        echo $sockets >root/dev/sockets
        run -0 job 2 "$SCENES" count
        [[ $output == *"do not match the node's 2 packages"* ]]
    done
    (($(<root/dev/sets) == 0))
}

@test "a cap that the firmware clips is reported as read back; one that it ignores, as such" {
    fixed 110
    echo 130000 >root/dev/floor
    job 2 "$SCENES" count
    holds report.json '.nodes[0].sockets | all(.timeline[-1].cap_w == 130)'
    echo 200000 >root/dev/floor
    run -0 job 2 "$SCENES" count
    [[ $output == *'ignores its cap'* ]]
}

@test "a RAPL limit that cannot be enabled is put back, and doctor warns of it" {
    fixed 150
    export PCAP_MPI_SYSROOT=$PWD/intel
    zone=intel/sys/class/powercap/intel-rapl:0
    mkdir -p $zone
    echo package-0 >$zone/name
    echo long_term >$zone/constraint_0_name
    echo 200000000 >$zone/constraint_0_power_limit_uw
    ln -s "$PWD/root/dev/stuck" $zone/enabled
    run -0 job 1 "$SCENES" count
    (($(grep -c 'stopped: the firmware keeps the limit of socket 0 disabled' <<<"$output") == 1))
    (($(<$zone/constraint_0_power_limit_uw) == 200000000))
    holds report.json '.nodes[0].sockets[0].capped | not'
    PCAP_MPI_COUNTERS=none run env "${TOPOLOGY[@]}" pcap-mpi doctor
    [[ $output == *'socket 0: its limit is disabled, or locked'* ]]
}

@test "SIGKILL of the leader restores the caps, even while its forked child lives" {
    fixed 150
    start_capped fork
    kill -KILL "$(<pid.0)"
    eventually caps_are 200
    eventually no_keeper
}

@test "MPI_Abort restores the caps" {
    fixed 150
    start_capped abort
    finish_job || true
    eventually caps_are 200
}

@test "an exit without MPI_Finalize restores the caps" {
    fixed 150
    start_capped exit
    finish_job || true
    eventually caps_are 200
}

@test "a killed keeper is replaced for the restoring, and the job runs on" {
    fixed 150
    start_capped
    kill -KILL "$(keeper_pid)"
    eventually caps_are 200
    finish_job
    (($(grep -c 'capping has stopped: the keeper died' stderr) == 1))
}

@test "the signal that announces a suspension restores the caps, before the keeper is frozen" {
    fixed 150
    start_capped
    kill -TSTP "$(keeper_pid)"
    eventually caps_are 200
    finish_job
    (($(grep -c 'capping has stopped' stderr) == 1))
}

kill_everything() {
    local keeper
    keeper=$(keeper_pid)
    kill -STOP "$keeper"
    kill -KILL "$(<pid.0)"
    finish_job || true
    kill -KILL "$keeper"
    eventually no_keeper
    caps_are 150
}

@test "after everything is killed, pcap-mpi restore finishes the work" {
    fixed 150
    start_capped
    run -0 pcap-mpi restore
    [[ $output == *'a running job holds it'* ]]
    kill_everything
    run -0 pcap-mpi restore
    [[ $output == *'socket 1: put back to 200 W'* ]]
    caps_are 200
    run -0 pcap-mpi restore
    [[ $output == 'no caps to put back' ]]
}

@test "after everything is killed, the next job finishes the work, even if it only monitors" {
    fixed 150
    start_capped
    kill_everything
    PCAP_MPI_POLICY=monitor job 2 "$SCENES" count
    caps_are 200
    holds report.json '.nodes[0].sockets | all(.found_cap_w == 200)'
}

@test "a second job finds the sockets taken, and leaves them to the first" {
    fixed 150
    start_capped
    PCAP_MPI_CAP=120 run -0 job 2 "$SCENES" count
    [[ $output == *'another job holds the cap of socket 0'* ]]
    caps_are 150
    finish_job
    caps_are 200
}

@test "a cap that someone else lowers is never raised again" {
    fixed 150
    start_capped
    echo 120000 >root/dev/limit1
    eventually grep -q 'someone else set the cap of socket 1 to 120 W' stderr
    finish_job
    caps_are 200 120
}

@test "a socket that the job does not run on is not capped, until its threads go there" {
    fixed 150
    job 1 "$SCENES" count
    holds report.json '.nodes[0].sockets | map([.owner_rank, .capped]) == [[0, true], [null, false]]'
    touch spread
    start_job 1 "$SCENES" hybrid
    eventually caps_are 150
    finish_job
    caps_are 200
}

is_capped() {
    (($(<"root/dev/limit$1") < 200000))
}

@test "auto's figures cover the time before the threads went to another socket" {
    mount_hsmp
    PCAP_MPI_POLICY=auto PCAP_MPI_INTERVAL=0.05 PCAP_MPI_SLOWDOWN=20 start_job 1 "$SCENES" hybrid
    eventually is_capped 0
    sleep 2
    touch spread
    eventually is_capped 1
    finish_job
    holds report.json '.slowdown.weight > .elapsed_s - .nodes[0].sockets[1].timeline[0].t_s'
}

@test "a node that Slurm gave only in part is not capped" {
    fixed 150
    ALLOCATION=(SLURM_JOB_ID=1 SLURM_JOB_CPUS_PER_NODE=1)
    run -0 job 2 "$SCENES" count
    [[ $output == *'Slurm did not give the job all of socket 0'* ]]
    holds report.json '.nodes[0].sockets | all(.shared and .mode == "monitor")'
    (($(<root/dev/sets) == 0))
}

@test "with no scheduler, a socket is left alone while another user works there" {
    ((EUID == 0)) || skip "needs root, to run as another user"
    fixed 150
    ALLOCATION=()
    start_capped
    timeout 60 setpriv --reuid=65534 taskset -c 1 nice -n -10 sha1sum /dev/zero 3>&- &
    eventually grep -qx 200000 root/dev/limit1
    kill $!
    eventually caps_are 150
    finish_job
    holds report.json '.nodes[0].sockets[1].timeline | any(.reason | test("another user"))'
}

@test "any rank can pause the capping" {
    fixed 150
    start_job 2 "$SCENES" pausing
    eventually caps_are 150
    touch pause
    eventually caps_are 200
    touch resume
    eventually caps_are 150
    finish_job
    holds report.json '.nodes[0].progress_marks == 10'
}

@test "a bad setting gets one message, and the job runs on uncapped" {
    fixed 150
    PCAP_MPI_INTERVAL=soon run -0 job 2 "$SCENES" count
    (($(grep -c 'PCAP_MPI_INTERVAL=soon' <<<"$output") == 1 && $(<root/dev/sets) == 0))
}

@test "predict refuses a simulated model on a real node, and a model for another CPU" {
    mount_hsmp
    export PCAP_MPI_POLICY=predict
    run -0 job 2 "$SCENES" count
    [[ $output == *'trained on simulated data'* ]]
    printf 'power_w,cap\n100,120\n200,180\n' >data.csv
    pcap-mpi train --kind forest --target cap --cpu 'Other CPU' --origin measured -o other.model data.csv
    PCAP_MPI_MODEL=other.model run -0 job 2 "$SCENES" count
    [[ $output == *'made for another CPU'* ]]
    (($(<root/dev/sets) == 0))
}

@test "with no device at all, one line says why nothing was capped" {
    for PCAP_MPI_POLICY in fixed monitor predict; do
        PCAP_MPI_CAP=150 run -0 --separate-stderr job 2 "$SCENES" count
        [[ $output == 'got 1 with tag 7' ]]
        # shellcheck disable=SC2154 # Set by run.
        [[ $(our_lines "$stderr") == 1 && $stderr == *'nothing is capped'*'no power-cap device'* ]]
        holds report.json '.energy_j == null and .nodes[0].sockets[0].found_cap_w == null'
    done
}
