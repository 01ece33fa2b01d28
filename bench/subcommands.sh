#!/bin/bash
# subcommands.sh BUILD: the CPU time and peak memory of each subcommand, at a usual size and at ten
# times that, on one thread. The inputs come from the simulator, with seeds that no test uses.
set -euo pipefail
PATH=$1/bin:$PATH
large_job=$1/bench/large_job
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# measure NAME SIZE COMMAND...: the least of nine runs, or of as many as begin within two seconds of
# CPU time. Each finds the directory `out` empty, and leaves its standard output there.
measure() {
    local name=$1 size=$2 TIMEFORMAT='%3U %3S'
    shift 2
    : >runs
    while awk '{ spent += $1 + $2 } END { exit NR >= 9 || spent >= 2 }' runs; do
        rm -rf out && mkdir out
        { time /usr/bin/time -o memory -f %M "$@" >out/stdout 2>errors; } 2>seconds ||
            { cat errors >&2 && return 1; }
        paste -d ' ' seconds memory >>runs
    done
    awk -v name="$name" -v size="$size" '
        NR == 1 || $1 + $2 < least { least = $1 + $2; kernel = $2; kb = $3 }
        END { printf "%s\t%s\t%.0f\t%.0f\t%.0f\n", name, size, 1000 * least, 1000 * kernel, kb / 1024 }' runs >>figures
}

learning() {
    local rows=$((4000 * $1)) forest=(--kind forest --target label_cap_w --threads 1)
    measure 'simulate --sweep' "$rows cases" pcap-mpi simulate --sweep $((6 * rows)) --seed $((7000 + $1))
    mv out/stdout trials.csv
    measure 'collect --merge' "$rows cases" pcap-mpi collect --merge -o out/merged.csv trials.csv
    measure label "$rows cases" pcap-mpi label --slowdown 5 -o out/data.csv trials.csv
    mv out/data.csv .
    measure 'train, 100 trees' "$rows rows" pcap-mpi train "${forest[@]}" --trees 100 -o out/forest data.csv
    mv out/forest .
    measure 'train, network, 10 epochs' "$rows rows" pcap-mpi train --kind mlp --target label_cap_w \
        --architecture first --epochs 10 --threads 1 -o out/network data.csv
    measure 'predict, 100 trees' "$rows rows" pcap-mpi predict forest data.csv
    measure 'evaluate, 20 trees' "$rows rows" pcap-mpi evaluate "${forest[@]}" --trees 20 data.csv
    measure 'tune, 8 forests' "$rows rows" pcap-mpi tune "${forest[@]}" --trees 10,20 --depth 8,16 -o out/tuned data.csv
    measure cluster "$rows rows" pcap-mpi cluster --threads 1 data.csv
    measure energy "$rows rows" pcap-mpi energy --target power_w --features cycles_per_s,dram_bytes_per_s data.csv
}

reporting() {
    local nodes=$((400 * $1))
    "$large_job" "$nodes" 24 "$PWD/job-$1.json" &>/dev/null
    measure report "$nodes nodes" pcap-mpi report "job-$1.json"
    measure 'report -o FILE.html' "$nodes nodes" pcap-mpi report -o out/page.html "job-$1.json"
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

echo '| Command | Size | CPU ms | In the kernel | MB | At ten times: CPU ms | In the kernel | MB | Growth |'
echo '|---|---|--:|--:|--:|--:|--:|--:|--:|'
cat figures-1 figures | paste - figures-10 | awk -F '\t' '{
    growth = $8 && $3 ? sprintf("%.1f", $8 / $3) : ""
    printf "| `%s` | %s | %s | %s | %s | %s | %s | %s | %s |\n", $1, $2, $3, $4, $5, $8, $9, $10, growth }'
