#!/usr/bin/env bats
# bats file_tags=mpi
# From LIKWID to the HSMP ioctl, in whole jobs.
# shellcheck source=jobs.bash
. "$BATS_TEST_DIRNAME/jobs.bash"

needs_likwid() {
    [[ -x $BUILD/libexec/pcap-mpi/pcap-mpi-sampler-likwid ]] || skip "built without LIKWID"
    mount_hsmp
    export PCAP_MPI_COUNTERS=likwid
}

# A node that says it is an EPYC 7702, and a model for it that caps where the cores compute.
prepare_prediction() {
    mkdir -p root/etc/pcap-mpi
    # shellcheck disable=SC2016 # The inner shell expands it.
    pcap-mpi simulate -- sh -c 'cp "$PCAP_MPI_SYSROOT/etc/pcap-mpi/topology.xml" root/etc/pcap-mpi'
    { echo instructions_per_s,flops_per_s,cap && yes $'0,0,200\n1e8,1e8,138' | head -n 40; } >data.csv
    pcap-mpi train --kind forest --target cap --origin measured --cpu 'AMD EPYC 7702 64-Core Processor' \
        -o site.safetensors data.csv
    export PCAP_MPI_POLICY=predict PCAP_MPI_MODEL=site.safetensors PCAP_MPI_CHARACTERISE=0.5
}

@test "counters of both event sets feed a site's model, which sets the caps" {
    needs_likwid
    prepare_prediction
    PCAP_MPI_INTERVAL=0.2 LD_LIBRARY_PATH=$BUILD/tests/standin start_job 2 "$SCENES" hold
    eventually caps_are 140
    finish_job
    caps_are 200
    holds report.json '.nodes[0] | .counters == "likwid" and (.model | endswith("/site.safetensors"))'
}

@test "without counters, predict caps nothing and says which feature it lacks" {
    needs_likwid
    prepare_prediction
    PCAP_MPI_COUNTERS=none start_job 2 "$SCENES" hold
    eventually grep -q 'the model needs instructions_per_s' stderr
    finish_job
    (($(<root/dev/sets) == 0))
}

@test "the real LIKWID, where it cannot count, fails without harm to the job" {
    needs_likwid
    [[ ! -e /dev/cpu/0/msr ]] || skip "LIKWID may work on this machine"
    PCAP_MPI_POLICY=fixed PCAP_MPI_CAP=150 start_job 2 "$SCENES" hold
    eventually caps_are 150
    eventually grep -q 'there are no counters' stderr
    caps_are 150
    finish_job
    holds report.json '.nodes[0] | .counters == null and .sockets[0].features.instructions_per_s == null'
}
