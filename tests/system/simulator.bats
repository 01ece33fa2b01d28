#!/usr/bin/env bats
# bats file_tags=mpi
# shellcheck source=jobs.bash
. "$BATS_TEST_DIRNAME/jobs.bash"

# hold_until COMMAND...: on the simulated node, holds a job until that succeeds. It finds the
# node's files in $NODE, and rank 0's process id in pid.0.
hold_until() {
    # shellcheck disable=SC2016 # The inner shell expands these.
    pcap-mpi simulate -- sh -c 'echo "$PCAP_MPI_SYSROOT" >node; exec "$@"' sh \
        timeout -k 5 120 mpirun.openmpi -n 2 "${PROGRAM[@]}" 2>stderr 3>&- &
    JOB=$!
    eventually test -s node
    NODE=$(<node)
    eventually "$@"
}

cap_is_at_most() {
    (($(head -n 1 "$NODE/sys/devices/platform/amd_hsmp/socket0/power_limit") <= $1))
}

is_stopped() {
    pgrep -r T -x kernels -P "$(pgrep -d, -f "^mpirun.openmpi -n 2 ${PROGRAM[*]}")" >/dev/null
}

end_job() {
    kill "$JOB"
    finish_job || true
    [[ ! -e $NODE ]]
}

@test "the command's exit status and output pass through" {
    run -3 pcap-mpi simulate -- sh -c 'echo hello; exit 3'
    [[ $output == hello ]]
    run -127 pcap-mpi simulate -- no-such-program
    run -2 pcap-mpi simulate --workload nonsense -- true
    [[ $output == *'there are: bt'* ]]
}

@test "a cap really stops the ranks" {
    PROGRAM=("$BUILD/bench/kernels" compute:1000001)
    PCAP_MPI_POLICY=fixed PCAP_MPI_CAP=100 hold_until is_stopped
    end_job
}

@test "the shipped model caps a memory-bound program deeply" {
    PROGRAM=("$BUILD/bench/kernels" memory:1000002)
    PCAP_MPI_POLICY=predict PCAP_MPI_CHARACTERISE=0.2 PCAP_MPI_HOLD=0 hold_until cap_is_at_most 160000
    end_job
}

@test "the report is marked simulated, with counters, and its energy is the node's true energy" {
    PCAP_MPI_POLICY=fixed PCAP_MPI_CAP=160 run -0 pcap-mpi simulate --workload bt --truth truth.json -- \
        timeout -k 5 120 mpirun.openmpi -n 2 "$BUILD/bench/kernels" compute:1000
    [[ $output == *'(simulated)'* ]]
    holds report.json ".simulated and (.energy_j / $(jq .energy_j truth.json) - 1 | fabs) < 0.05"
    holds report.json '.nodes[0] | .counters == "simulated" and .caps == "hsmp_sysfs" and
        (.sockets | all(.features | all(. != null)))'
}

@test "doctor passes on the simulated node, and names the fix on a node without devices" {
    run -0 pcap-mpi simulate -- pcap-mpi doctor
    [[ $output == *'EPYC 7702'*'(simulated)'* && $output != *FAULT* ]]
    run -1 pcap-mpi doctor
    [[ $output == *'FAULT caps'*'no power-cap device'*'fix: '* ]]
}
