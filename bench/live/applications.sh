#!/bin/bash
# applications.sh BUILD POLICY PAIRS [NAME...]: Debian's applications on the simulated node, by the
# wall clock. Each pair is one run under POLICY and one under monitor, in turns.
# SCALE sets the amount of work. With QUIET=1 the ranks write to a file, and not through mpirun.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
build=$1 policy=$2 pairs=$3
shift 3
# shellcheck source=../open-mpi.sh
. "$here/../open-mpi.sh"
# shellcheck source=../../tests/applications/inputs.sh
. "$here/../../tests/applications/inputs.sh"
export PCAP_MPI_INTERVAL=${PCAP_MPI_INTERVAL:-0.1}
declare -A scales=([lammps]=48 [gromacs]=30 [openfoam]=480 [espresso]=70)

# Prints the run's seconds and its true joules.
run() {
    local began=$EPOCHREALTIME
    PCAP_MPI_POLICY=$1 PCAP_MPI_REPORT=$1.json "$build/bin/pcap-mpi" simulate --truth truth.json -- \
        mpirun.openmpi -n 2 "${COMMAND[@]}" &>"$1.log" || { cat "$1.log" >&2 && return 1; }
    awk "BEGIN { printf \"%f %f \", $EPOCHREALTIME - $began, $(jq .energy_j truth.json) }"
}

names=("$@")
((${#names[@]})) || names=(lammps gromacs openfoam espresso)
echo "application  seconds   slowdown in % (mean, standard error, worst)   saving in % (simulated)"
for name in "${names[@]}"; do
    rm -rf "$build/live/$name"
    mkdir -p "$build/live/$name"
    cd "$build/live/$name"
    "prepare_$name" "${SCALE:-${scales[$name]}}"
    [[ -z ${QUIET-} ]] || COMMAND=(sh -c 'exec "$@" >>ranks.log' sh "${COMMAND[@]}")
    for pair in $(seq "$pairs"); do
        ((pair % 2)) || steered=$(run "$policy")
        baseline=$(run monitor)
        ((pair % 2 == 0)) || steered=$(run "$policy")
        echo "$baseline$steered"
    done | tee pairs | awk -v name="$name" '
        { slower = 100 * ($3 / $1 - 1); sum += slower; squares += slower ^ 2; seconds += $1
          if (NR == 1 || slower > worst) worst = slower
          if ($2 > 0) saving += 100 * (1 - $4 / $2) }
        END { mean = sum / NR; error = NR > 1 ? sqrt((squares / NR - mean ^ 2) / (NR - 1)) : 0
              printf "%-12s %7.1f %10.2f %8.2f %8.2f %27.1f\n", name, seconds / NR, mean, error, worst, saving / NR }'
done
