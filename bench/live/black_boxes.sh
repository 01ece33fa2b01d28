#!/bin/bash
# black_boxes.sh BUILD [KIND...]: policy auto through the real library and the emulated HSMP device,
# with no counters and no model: five seeds of each kind, side by side, 450 intervals each.
set -euo pipefail
build=$1
shift
# shellcheck source=../open-mpi.sh
. "$(dirname "$0")/../open-mpi.sh"
export OMPI_MCA_mpi_yield_when_idle=1 PCAP_MPI_INTERVAL=0.1 PCAP_MPI_COUNTERS=none
results=$build/live
mkdir -p "$results"

run() (
    node=$(mktemp -d)
    trap 'fusermount3 -uz "$node/dev"; rm -rf "$node"' EXIT
    mkdir "$node/dev"
    "$build/tests/fake_hsmp" "$node/dev"
    # shellcheck disable=SC2016 # The rank's own shell expands these.
    TMPDIR=$node mpirun.openmpi -n 2 --bind-to none sh -c 'exec taskset -c $OMPI_COMM_WORLD_RANK "$@"' sh \
        env HWLOC_THISSYSTEM=1 'HWLOC_SYNTHETIC=pack:2 pu:1' PCAP_MPI_SYSROOT="$node" \
        PCAP_MPI_REPORT="$results/$1-$2.json" LD_PRELOAD="$build/lib/libpcap_mpi.so" \
        "$build/bench/live/black_box" "$1" "$2" 45 "$node/dev" >"$results/$1-$2.truth" 2>"$results/$1-$2.log"
)

kinds=("$@")
((${#kinds[@]})) || kinds=(steady sensitive phased drifting imbalanced)
read -ra seeds <<<"${SEEDS:-201 202 203 204 205}"
echo 'kind        seed  slowdown  saving    best  share   reported slowdown, saving (emulated; in %)'
for kind in "${kinds[@]}"; do
    for seed in "${seeds[@]}"; do
        run "$kind" "$seed" &
    done
    wait
    for seed in "${seeds[@]}"; do
        jq -r '[.slowdown.low, .slowdown.high, .saving.low, .saving.high | . // "nan"] | @tsv' "$results/$kind-$seed.json" |
            paste "$results/$kind-$seed.truth" - | awk -v kind="$kind" -v seed="$seed" '{
                printf "%-11s %4d %9.2f %7.2f %7.2f %6.0f   %.1f to %.1f, %.1f to %.1f\n",
                    kind, seed, $1, $2, $3, 100 * $2 / $3, $4, $5, $6, $7 }'
    done
done
