#!/bin/bash
# applications.sh BUILD POLICY PAIRS [NAME...]: Debian's applications on the simulated node, by the
# wall clock. Each pair is one run under POLICY and one under monitor, in turns.
# SCALE sets the amount of work.
set -euo pipefail
shopt -s inherit_errexit
here=$(cd "$(dirname "$0")" && pwd)
build=$1 policy=$2 pairs=$3
shift 3
# shellcheck source=../open-mpi.sh
. "$here/../open-mpi.sh"
# shellcheck source=../pairs.sh
. "$here/../pairs.sh"
# shellcheck source=../../tests/applications/inputs.sh
. "$here/../../tests/applications/inputs.sh"
export PCAP_MPI_INTERVAL=${PCAP_MPI_INTERVAL:-0.1}
declare -A scales=([lammps]=48 [gromacs]=30 [openfoam]=480 [espresso]=70)

# Prints the run's seconds and its true joules.
run() {
    PCAP_MPI_POLICY=$1 PCAP_MPI_REPORT=$1.json timed "$build/bin/pcap-mpi" simulate \
        --truth truth.json -- mpirun.openmpi -n 2 "${COMMAND[@]}"
    jq .energy_j truth.json
}

names=("$@")
((${#names[@]})) || names=(lammps gromacs openfoam espresso)
echo "application  seconds   slowdown in % (mean, standard error, worst)   saving in % (simulated)"
for name in "${names[@]}"; do
    rm -rf "$build/live/$name"
    mkdir -p "$build/live/$name"
    cd "$build/live/$name"
    "prepare_$name" "${SCALE:-${scales[$name]}}"
    run_pairs "$pairs" run monitor "$policy" | tee pairs | summarise_pairs | awk -v name="$name" '
        { printf "%-12s %7.1f %10.2f %8.2f %8.2f %27.1f\n", name, $1, $2, $3, $4, 100 * (1 - $6 / $5) }'
done
