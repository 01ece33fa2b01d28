#!/bin/bash
# run.sh BUILD [PART...]: what the library costs a job, on an emulated /dev/hsmp with two sockets.
# PEERS may name more libraries to preload beside ours, as NAME=PATH pairs.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
build=$1
shift
# shellcheck source=../open-mpi.sh
. "$here/../open-mpi.sh"
# shellcheck source=../pairs.sh
. "$here/../pairs.sh"
# shellcheck source=../../tests/applications/inputs.sh
. "$here/../../tests/applications/inputs.sh"
programs=$build/bench/overhead library=$build/lib/libpcap_mpi.so

# In memory, as /run is.
scratch=$(mktemp -d -p /dev/shm)
trap 'cd /; fusermount3 -uz "$scratch/dev"; rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir dev
"$build/tests/fake_hsmp" dev
export PCAP_MPI_SYSROOT=$scratch PCAP_MPI_REPORT=report.json
node=(HWLOC_THISSYSTEM=1 'HWLOC_SYNTHETIC=pack:2 pu:1')

# on_node PRELOAD RANKS COMMAND...
on_node() {
    "${LAUNCHER:-mpirun.openmpi}" -n "$2" env "${node[@]}" LD_PRELOAD="$1" "${@:3}" 2>>stderr
}

# median WORD [COLUMN]: of the numbers on the lines that start with WORD.
median() {
    awk -v word="$1" -v column="${2:-1}" '$1 == word { print $(column + 1) }' | sort -g |
        awk '{ sorted[NR] = $1 } END { print (sorted[int((NR + 1) / 2)] + sorted[int(NR / 2) + 1]) / 2 }'
}

# by_turns TIMES RANKS COMMAND...: appends its output to ./without and ./with.
by_turns() {
    rm -f without with
    for _ in $(seq "$1"); do
        on_node '' "${@:2}" >>without
        on_node "$library" "${@:2}" >>with
    done
}

# added WORD [COLUMN]: the difference between the medians of those two files.
added() {
    awk "BEGIN { print $(median "$@" <with) - $(median "$@" <without) }"
}

print_classes() {
    printf '%-36s %8.1f %8.1f %8.1f\n' "$@"
}

# wrapped NAME PRELOAD COUNT THREADS [COMMAND_PREFIX...]
wrapped() {
    for _ in 1 2 3 4 5; do
        OMPI_MCA_hwloc_base_binding_policy=none on_node "$2" 1 "${@:5}" "$programs/calls" "$3" "$4"
        rm -rf ./*_trace
    done >with
    print_classes "$1" "$(median added 1 <with)" "$(median added 2 <with)" "$(median added 3 <with)"
}

part_calls() {
    printf '%-36s %8s %8s %8s\n' 'ns added to a call' blocking polling posting
    wrapped 'pcap-mpi, C' "$library" 20000000 1
    wrapped 'pcap-mpi, C, 4 threads' "$library" 10000000 4
    for language in "Fortran $programs/calls-fortran" "mpi4py /usr/bin/python3 $here/calls.py"; do
        read -ra words <<<"$language"
        by_turns 5 1 "${words[@]:1}"
        print_classes "pcap-mpi, ${words[0]}" "$(added takes 1)" "$(added takes 2)" "$(added takes 3)"
    done
    wrapped 'two clock_gettime calls, C' "$programs/libtwo_clocks.so" 2000000 1
    wrapped 'EZTrace, C' '' 200000 1 eztrace -t openmpi
    for peer in ${PEERS-}; do
        wrapped "${peer%%=*}, C" "${peer#*=}" 2000000 1
    done
}

print_lifetime() {
    printf '%-36s %+7.1f ms of %6.1f %+7.0f kB\n' "$1" "$(added milliseconds)" \
        "$(median milliseconds <without)" "$(added resident)"
}

part_lifetime() {
    echo 'added to MPI_Init + MPI_Finalize, and to the memory of a rank that does not lead'
    for seconds in 0.1 0; do
        by_turns 40 2 "$programs/lifetime" $seconds
        print_lifetime "Open MPI, 2 ranks, $seconds s job"
        LAUNCHER=mpiexec.mpich by_turns 40 2 "$programs/lifetime-mpich" $seconds
        print_lifetime "MPICH, 2 ranks, $seconds s job"
    done
}

part_crowd() {
    by_turns 5 128 "$programs/lifetime" 0.1
    print_lifetime 'Open MPI, 128 ranks, 0.1 s job'
}

# cpu_ns THREAD_NAME...: of the threads so named that belong to this benchmark's job.
cpu_ns() {
    local process thread total=0 used
    for process in $(pgrep 'lifetime|pcap-m'); do
        grep -qzx "PCAP_MPI_SYSROOT=$scratch" "/proc/$process/environ" 2>/dev/null || continue
        for thread in "/proc/$process"/task/*; do
            # shellcheck disable=SC2053 # The name is a pattern.
            [[ $(<"$thread/comm") == $1 ]] || continue
            read -r used _ <"$thread/schedstat"
            total=$((total + used))
        done
    done
    echo $total
}

part_background() {
    echo '% of a core, over 15 s: helper thread; with sampler (stand-in LIKWID) and keeper'
    for ranks in 2 128; do
        LD_LIBRARY_PATH=$build/tests/standin on_node "$library" $ranks "$programs/lifetime" 22 >/dev/null &
        until (($(cpu_ns 'pcap-mpi-sampl*') > 0)); do sleep 0.5; done
        sleep 2
        local helper all
        helper=$(cpu_ns pcap-mpi) all=$(cpu_ns 'pcap-mpi*')
        sleep 15
        awk "BEGIN { printf \"%-36s %8.3f %8.3f\\n\", \"$ranks ranks\",
            ($(cpu_ns pcap-mpi) - $helper) / 15e7, ($(cpu_ns 'pcap-mpi*') - $all) / 15e7 }"
        wait
    done
}

# monitored PRELOAD: prints the run's seconds, and those of the helper's CPU time.
monitored() {
    PCAP_MPI_POLICY=monitor timed on_node "$1" 2 "${COMMAND[@]}"
    if [[ $1 ]]; then jq '.nodes[0].helper_cpu_s' report.json; else echo 0; fi
}

part_applications() {
    echo "% added to a whole run under monitor: mean and standard error of 8 pairs; the helper's CPU time"
    for case in lammps:16 openfoam:120; do
        name=${case%:*}
        mkdir "$name"
        (
            cd "$name"
            "prepare_$name" "${case#*:}"
            run_pairs 8 monitored '' "$library"
        ) | summarise_pairs | awk -v name="$name" '
            { printf "%-26s %7.1f s %+8.2f %8.2f %8.2f\n", name, $1, $2, $3, 100 * $6 / $1 }'
    done
}

part_decision() {
    HWLOC_SYNTHETIC='pack:2 l3:16 core:4 pu:2' PCAP_MPI_INTERVAL=0.01 "$programs/decision" |
        awk '{ printf "%-36s %8.1f us\n%-36s %8.1f us\n", "a decision for 256 threads, CPU time", $1,
            "a cap through the keeper", $2 }'
}

await_caps() {
    until [[ $(<dev/limit0) == "$1" && $(<dev/limit1) == "$1" ]]; do sleep 0.001; done
}

part_latency() {
    echo 'ms, the worst of 10'
    local -x PCAP_MPI_POLICY=fixed PCAP_MPI_CAP=150
    for _ in $(seq 10); do
        on_node "$library" 2 "$programs/lifetime" 0.3 >/dev/null
        jq '[.nodes[0].sockets[].timeline[] | select(.cap_w == 150) | 1000 * .t_s] | max' report.json
    done | sort -g | tail -n 1 | xargs printf '%-36s %8.1f\n' 'from MPI_Init to a fixed cap'
    for ending in kill abort exit; do
        for _ in $(seq 10); do
            rm -f go pid.*
            on_node "$library" 2 "$build/tests/scenes" hold $ending >/dev/null &
            await_caps 150000
            local began=$EPOCHREALTIME
            if [[ $ending == kill ]]; then kill -KILL "$(<pid.0)"; else touch go; fi
            await_caps 200000
            awk "BEGIN { print 1000 * ($EPOCHREALTIME - $began) }"
            wait
        done | sort -g | tail -n 1 | xargs printf '%-36s %8.1f\n' "from $ending to the caps as found"
    done
}

parts=("$@")
((${#parts[@]})) || parts=(calls lifetime crowd background applications decision latency)
for part in "${parts[@]}"; do
    "part_$part"
done
