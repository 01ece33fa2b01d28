#!/usr/bin/env bats
# bats file_tags=mpi
# The software power meter, from the generator's trace to a job's report.
# shellcheck source=jobs.bash
. "$BATS_TEST_DIRNAME/jobs.bash"

TRACE=$BATS_FILE_TMPDIR/trace.csv

setup_file() {
    pcap-mpi simulate -- "$BUILD/bench/apex" --runs 30 --seconds 0.15 --memory 64 >"$TRACE"
}

# fit OPTION...
fit() {
    export PCAP_MPI_POWER_MODEL=power.safetensors
    pcap-mpi energy --target energy_j --json -o "$PCAP_MPI_POWER_MODEL" "$@" "$TRACE" >fit.json
}

# blind_job RANKS KERNEL...
blind_job() {
    run -0 pcap-mpi simulate --no-meter --truth truth.json -- \
        timeout -k 5 120 mpirun.openmpi -n "$1" "$BUILD/bench/kernels" "${@:2}"
}

estimate_is_near_the_truth() {
    [[ $output == *'(simulated, estimated)'* ]]
    holds report.json '.estimated and (.nodes[0] | .estimated and .meter == "model")'
    holds report.json "(.energy_j / $(jq .energy_j truth.json) - 1 | fabs) < 0.1"
}

@test "the generator's trace has the ten features, empty where the CPU cannot count them" {
    [[ $(head -n 1 "$TRACE") == *,instructions,*,vector_512_per_cycle,cycles,time_s,energy_j ]]
    fit
    holds fit.json '.simulated and .candidates ==
        ["instructions", "l1d_refills", "l2_misses", "l3_misses", "flops", "cycles", "time_s"]'
}

@test "without a meter, a job's estimated energy is within 10% of the truth" {
    fit --per-second time_s
    blind_job 2 compute:1000 memory:200
    estimate_is_near_the_truth
}

@test "so it is under a cap, beside an idle socket, with a model that needs the extra event set" {
    fit --per-second time_s --features cycles,l2_misses --model gl
    PCAP_MPI_POLICY=fixed PCAP_MPI_CAP=140 PCAP_MPI_ROWS=rows blind_job 1 compute:1500
    estimate_is_near_the_truth
    [[ $output == *'rows are not saved: power is only estimated'* ]]
}

@test "a meter goes before the model" {
    fit --per-second time_s
    pcap-mpi simulate -- timeout -k 5 120 mpirun.openmpi -n 1 "$BUILD/bench/kernels" compute:50
    holds report.json '.estimated == false and .nodes[0].meter == "amd_energy"'
}

@test "an unfit model, or no counters, gets one message and no figure, and the job runs on" {
    fit
    blind_job 1 compute:50
    [[ $output == *"predicts 'energy_j', not watts"*'verification: passed'* ]]
    holds report.json '.energy_j == null and .estimated == false'
    fit --per-second time_s
    PCAP_MPI_COUNTERS=none blind_job 1 compute:50
    [[ $output == *'no counters to go by'* && $output == *'verification: passed'* ]]
    holds report.json '.energy_j == null'
}

@test "the generator refuses a node without a meter" {
    run -1 pcap-mpi simulate --no-meter -- "$BUILD/bench/apex" --runs 1
    [[ $output == *'no power meter found'* ]]
}

@test "the generator drives a real sampler, extra sets and all" {
    lay_sysfs_hsmp
    mkdir -p root/etc/pcap-mpi/events
    printf '[perf_event 1]\ncycles = software:1\n[perf_event 2]\nl2_misses = software:1\n' \
        >root/etc/pcap-mpi/events/clock.ini
    run --separate-stderr env "${TOPOLOGY[@]}" PCAP_MPI_COUNTERS=perf_event \
        "$BUILD/bench/apex" --runs 1 --seconds 0.5 --memory 1
    # shellcheck disable=SC2154 # run sets it.
    [[ $stderr != *'there are no counters'* ]] || skip "$stderr"
    jq -R 'split(",")' <<<"$output" | jq -s '[.[0], .[1]] | transpose | map({(.[0]): .[1]}) | add' >row.json
    holds row.json '.origin == "measured" and .l3_misses == "" and .cycles != "" and .l2_misses != "" and
        ((.energy_j | tonumber) / (.time_s | tonumber) - 150 | fabs) < 1e-6'
}
