#!/bin/bash
# demo.sh BUILD: one program on the simulated node, uncapped and then steered by the shipped model.
set -euo pipefail
build=$1
phase_seconds=7
results=$build/demo
mkdir -p "$results"

# shellcheck source=open-mpi.sh
. "$(dirname "$0")/open-mpi.sh"
export PCAP_MPI_INTERVAL=0.2 PCAP_MPI_CHARACTERISE=0.4 PCAP_MPI_HOLD=0.4

run() {
    PCAP_MPI_POLICY=$1 PCAP_MPI_REPORT=$results/$1.json \
        "$build/bin/pcap-mpi" simulate -- mpirun.openmpi -n 2 "$build/bench/kernels" "${@:2}"
}

# Both runs do the same work, sized for this machine.
mapfile -t phases < <(run off memory:30 compute:60 |
    awk -v seconds=$phase_seconds '/steps/ { printf "%s%d\n", $1, $2 * seconds / $5 }')

echo "== Uncapped"
run monitor "${phases[@]}"
echo "== Policy predict"
run predict "${phases[@]}"

echo "== The caps that the model chose"
jq -r '.nodes[0].sockets[] | "socket \(.package): " +
    ([.timeline[] | "\(.cap_w | round) W at \(.t_s * 10 | round / 10) s"] | join(", "))' \
    "$results/predict.json"

echo "== Result (simulated; one run each)"
jq -rs '.[] | [.energy_j, .elapsed_s] | @tsv' "$results/monitor.json" "$results/predict.json" | awk '
    NR == 1 { energy = $1; time = $2; printf "uncapped  %6.0f J           %5.2f s\n", $1, $2 }
    NR == 2 { printf "predict   %6.0f J (%+5.1f%%)  %5.2f s (%+.1f%%)\n",
              $1, 100 * ($1 / energy - 1), $2, 100 * ($2 / time - 1)
              if ($2 < 0.97 * time) print "No cap speeds a job up: other work on this machine disturbed the runs." }'
