#!/usr/bin/env bats
# bats file_tags=mpi
# Debian's own applications give the same results under the library, capped, as without it.
# shellcheck source=jobs.bash
. "$BATS_TEST_DIRNAME/jobs.bash"
# shellcheck source=../applications/inputs.sh
. "$ROOT/tests/applications/inputs.sh"

# check_application NAME PATTERN_OF_ITS_RESULTS
check_application() {
    "prepare_$1" 1
    mpirun -n 2 "${COMMAND[@]}" | grep -E "$2" >alone
    for PCAP_MPI_POLICY in fixed auto; do
        PCAP_MPI_CAP=150 pcap-mpi simulate -- timeout -k 5 300 mpirun.openmpi -n 2 "${COMMAND[@]}" >output
        grep -E "$2" output | diff alone -
        holds report.json ".simulated and .energy_j > 0 and .nodes[0].mpi_calls.blocking > 100 and
            (.nodes[0].sockets | map(.mode) == [\"$PCAP_MPI_POLICY\", \"$PCAP_MPI_POLICY\"])"
    done
}

@test "LAMMPS" {
    check_application lammps '^ +[0-9]+ +[0-9.]+ +-[0-9.]+ '
}

@test "OpenFOAM" {
    check_application openfoam 'residual|^End'
}

@test "Quantum ESPRESSO, which is Fortran" {
    check_application espresso 'total energy +=|JOB DONE'
}

@test "an mpi4py script" {
    check_application mpi4py '^total'
}
