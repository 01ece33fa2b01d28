#!/usr/bin/env bats
# bats file_tags=mpi
# What a running job records, and what is left of it after a kill.
# shellcheck source=jobs.bash
. "$BATS_TEST_DIRNAME/jobs.bash"

cap_at_150() {
    mount_hsmp
    export PCAP_MPI_POLICY=fixed PCAP_MPI_CAP=150
}

# A job in which only rank 0 has the library reports in parts, as one of several nodes does.
start_partial_job() {
    mpirun --bind-to none -n 1 env "${TOPOLOGY[@]}" "${ALLOCATION[@]}" "LD_PRELOAD=$LIBRARY" \
        sh -c "$1; exec $SCENES hold" : -n 1 "$SCENES" hold 2>stderr 3>&- &
    JOB=$!
}

kill_job() {
    kill -KILL "$(<pid.0)"
    finish_job || true
}

# snapshot_after SECONDS PATTERN
snapshot_after() {
    local file
    file=$(compgen -G "$2") && [[ -s $file ]] && jq -e ".elapsed_s > $1" "$file" >/dev/null
}

@test "a killed job leaves a report up to its last snapshot" {
    cap_at_150
    start_job 2 "$SCENES" hold
    eventually snapshot_after 0.9 report.json
    kill_job
    # shellcheck disable=SC2016 # jq expands it.
    holds report.json '.elapsed_s as $all | .finished == false and .energy_j > 0 and
        .nodes[0].by_rank.rank == [0, 1] and (.nodes[0].sockets | all(
            .history.cap_w[-1] == 150 and .reasons[.history.reason[-1]].reason == "the cap asked for"
            and (.history | .step_s * (.power_w | length) > 0.999 * $all)))'
    run -0 pcap-mpi report report.json
    [[ $output == *Unfinished* && $output == *'the cap asked for'* ]]
}

@test "a killed job's parts are found by the report's name" {
    cap_at_150
    start_partial_job :
    eventually snapshot_after 0 'report.json.*.parts/running/0.json'
    kill_job
    [[ ! -e report.json ]]
    run -0 pcap-mpi report report.json
    [[ $output == *Unfinished* && $output == *'1 of 2 ranks on 1 node'* ]]
}

@test "the final report takes the snapshot's place" {
    cap_at_150
    export PCAP_MPI_REPORT=reports/
    start_job 2 "$SCENES" hold
    eventually snapshot_after 0 'reports/*.json'
    finish_job
    (($(find reports -mindepth 1 | wc -l) == 1))
    holds reports/*.json .finished
}

# Beside the helper thread, the one that writes a snapshot stays alive.
writer_is_stuck() {
    local look
    for look in 1 2 3; do
        (($(cat /proc/"$(<pid.0)"/task/*/comm | grep -cx pcap-mpi) == 2)) || return "$look"
        sleep 0.1
    done
}

@test "a stalled report does not delay restoring the caps" {
    cap_at_150
    # A write to a pipe without a reader never returns.
    # shellcheck disable=SC2016 # The rank's own shell expands these.
    start_partial_job 'place=report.json.$(echo "$PMIX_NAMESPACE" | tr @ -).parts/running
        mkdir -p "$place" && mkfifo "$place/0.json"'
    eventually test -s pid.0
    eventually caps_are 150
    eventually writer_is_stuck
    touch go
    eventually caps_are 200
    [[ ! -e report.json ]]
    timeout 30 cat report.json.*.parts/running/0.json >snapshot.json
    finish_job
    holds snapshot.json '.finished == false'
    holds report.json .finished
}
