#!/bin/bash
# subcommands.sh BUILD: the CPU time and peak memory of each subcommand, at a usual size and at ten
# times that, on one thread. The inputs come from the simulator, with seeds that no test uses.
set -euo pipefail
PATH=$1/bin:$PATH
large_job=$1/bench/large_job
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# measure NAME SIZE COMMAND...
measure() {
    local name=$1 size=$2
    shift 2
    /usr/bin/time -o usage -f '%U %S %M' "$@" >output 2>errors || { cat errors >&2 && return 1; }
    awk -v name="$name" -v size="$size" '{ printf "%s\t%s\t%.2f\t%.0f\n", name, size, $1 + $2, $3 / 1024 }' usage >>figures
}

learning() {
    local rows=$((4000 * $1)) forest=(--kind forest --target label_cap_w --threads 1)
    measure 'simulate --sweep' "$rows cases" pcap-mpi simulate --sweep $((6 * rows)) --seed $((7000 + $1))
    mv output trials.csv
    measure 'collect --merge' "$rows cases" pcap-mpi collect --merge -o "merged-$1.csv" trials.csv
    measure label "$rows cases" pcap-mpi label --slowdown 5 -o data.csv trials.csv
    measure 'train, 100 trees' "$rows rows" pcap-mpi train "${forest[@]}" --trees 100 -o forest data.csv
    measure 'train, network, 10 epochs' "$rows rows" pcap-mpi train --kind mlp --target label_cap_w \
        --architecture first --epochs 10 --threads 1 -o network data.csv
    measure 'predict, 100 trees' "$rows rows" pcap-mpi predict forest data.csv
    measure 'evaluate, 20 trees' "$rows rows" pcap-mpi evaluate "${forest[@]}" --trees 20 data.csv
    measure 'tune, 8 forests' "$rows rows" pcap-mpi tune "${forest[@]}" --trees 10,20 --depth 8,16 -o "tuned-$1" data.csv
    measure cluster "$rows rows" pcap-mpi cluster --threads 1 data.csv
    measure energy "$rows rows" pcap-mpi energy --target power_w --features cycles_per_s,dram_bytes_per_s data.csv
}

reporting() {
    local nodes=$((400 * $1))
    "$large_job" "$nodes" 24 "$PWD/job-$1.json" &>/dev/null
    measure report "$nodes nodes" pcap-mpi report "job-$1.json"
    measure 'report -o FILE.html' "$nodes nodes" pcap-mpi report -o page.html "job-$1.json"
    measure 'replay, 10 seeds' "$((450 * $1)) intervals" pcap-mpi replay --seeds 10 --intervals $((450 * $1))
}

for scale in 1 10; do
    learning $scale
    reporting $scale
    mv figures "figures-$scale"
done
measure 'simulate -- true' - pcap-mpi simulate -- true
measure doctor - pcap-mpi simulate -- pcap-mpi doctor
measure restore - env PCAP_MPI_SYSROOT="$PWD" pcap-mpi restore

echo '| Command | Size | CPU s | MB | At ten times: CPU s | MB |'
echo '|---|---|---|---|---|---|'
cat figures-1 figures | paste - figures-10 |
    awk -F '\t' '{ printf "| `%s` | %s | %s | %s | %s | %s |\n", $1, $2, $3, $4, $7, $8 }'
