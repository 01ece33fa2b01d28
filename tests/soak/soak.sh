#!/bin/bash
# soak.sh BUILD FIRST LAST: runs the jobs with those seeds, each with one or two faults at a random
# moment, and prints a line for each. It needs root. Several can run side by side.
#
# Even seeds run as an unprivileged user under the root keeper, odd ones with a keeper of their own.
set -uo pipefail
if (($$ != 1)); then
    exec unshare --pid --mount --net --mount-proc --kill-child "$0" "$@"
fi
build=$1 project=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=../../bench/open-mpi.sh
. "$project/bench/open-mpi.sh"

FAULTS=(rank rank sampler keeper keeper service everything device device disk)
ERRNOS=(1 4 5 14 16 19 22 42 62 110 121)
POLICIES=(fixed fixed auto)
LEASE_US=340000 # how long the program runs, and a little more

prepare() {
    ip link set lo up
    mount -t tmpfs none /dev/shm
    mount -t tmpfs none /mnt
    cp -r "$build"/{bin,lib,libexec,share,tests/checksum,tests/standin} /mnt
    cd /mnt || exit
    mkdir -p root/{dev,etc/pcap-mpi,run/pcap-mpi} reports
    mount -t tmpfs -o size=64k,mode=755 none root/run/pcap-mpi
    mount -t tmpfs -o size=256k none reports
    "$build/tests/fake_hsmp" root/dev
    echo 180000 >root/dev/limit1
    echo 1000 >root/dev/latency
    # shellcheck disable=SC2016 # The inner shell expands it.
    bin/pcap-mpi simulate -- sh -c 'cp "$PCAP_MPI_SYSROOT/etc/pcap-mpi/topology.xml" root/etc/pcap-mpi' 2>/dev/null
    export HOME=/mnt TMPDIR=/mnt OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_odls_base_sigkill_timeout=0
    export PCAP_MPI_SYSROOT=/mnt/root PCAP_MPI_REPORT=reports/ PCAP_MPI_INTERVAL=0.02 PCAP_MPI_CAP=150
    export PCAP_MPI_COUNTERS=likwid LD_LIBRARY_PATH=/mnt/standin SLURM_JOB_CPUS_PER_NODE=4096
    expected=$(mpirun.openmpi -n 2 ./checksum)
}

within_10_s() {
    local deadline=$((SECONDS + 10))
    until "$@"; do
        ((SECONDS < deadline)) || return 1
        sleep 0.01
    done
}

start_service() {
    rm -f root/run/pcap-mpi/keeper.socket
    libexec/pcap-mpi/pcap-mpi-keeper --service /mnt/root 2>>log &
    service=$!
    disown
    within_10_s test -S root/run/pcap-mpi/keeper.socket
}

as_found() {
    [[ "$(<root/dev/limit0) $(<root/dev/limit1)" == '200000 180000' ]]
}

# All of these are in our own PID namespace.
processes() {
    pgrep --runstates D,R,S,T,t "$1" | grep -vx "${service:-0}"
}

none_left() {
    ! processes 'checks|pcap-mpi' >/dev/null
}

no_files_left() {
    ! compgen -G 'root/run/pcap-mpi/socket-*.json*' && ! compgen -G '/dev/shm/pcap-mpi*'
} >/dev/null

# strike FAULT CHANCE: fails if there was nothing to hit.
strike() {
    local victims=()
    case $1 in
    rank)
        mapfile -t victims < <(processes checksum)
        ((${#victims[@]})) && victims=("${victims[$2 % ${#victims[@]}]}")
        ;;
    sampler) mapfile -t victims < <(processes pcap-mpi-sample) ;;
    keeper) mapfile -t victims < <(processes pcap-mpi-keeper) ;;
    service) mapfile -t victims < <(pgrep -x pcap-mpi-keeper) ;;
    everything) mapfile -t victims < <(pgrep 'checks|pcap-mpi') ;;
    device)
        echo $((4 + $2 % 3)) >root/dev/fault_message
        echo "${ERRNOS[$2 / 3 % ${#ERRNOS[@]}]}" >root/dev/fault_errno
        echo $((1 << $2 / 33 % 7)) >root/dev/fault_count
        return
        ;;
    disk)
        cat /dev/zero >root/run/pcap-mpi/ballast
        cat /dev/zero >reports/ballast
        return 0
        ;;
    esac
    ((${#victims[@]})) && kill -KILL "${victims[@]}"
} 2>/dev/null

# The epilog may be needed only if nothing was left alive to restore, or the device refused.
needs_epilog() {
    [[ $hits == *everything* || $hits == *device* || $hits == *service* ||
        ($hits == *keeper* && $hits == *rank*) || $hits == *keeper*keeper* ]]
}

# judge STATUS: prints what is wrong.
judge() {
    ((${EPOCHREALTIME/./} - began < 30000000)) || echo hang
    [[ $hits == *rank* || $hits == *everything* || ($1 == 0 && $(<stdout) == "$expected") ]] ||
        echo "changed result, status $1"
    echo 0 >root/dev/fault_count
    within_10_s none_left || echo 'leftover process'
    needs_epilog || within_10_s as_found || echo 'cap left before the epilog'
    as_found || touch restored-by-epilog
    libexec/pcap-mpi/slurm/epilog
    within_10_s as_found || echo 'cap left'
    within_10_s no_files_left || echo 'leftover journal or shared memory'
}

run_job() {
    RANDOM=$1 hits='' service=''
    local user=$(($1 % 2 ? 0 : 65534)) count=$((RANDOM % 4 ? 1 : 2)) capped=no began job status
    local policy=${POLICIES[RANDOM % ${#POLICIES[@]}]} fault delay
    export SLURM_JOB_ID=$1 SLURM_JOB_UID=$user
    libexec/pcap-mpi/slurm/prolog
    ((user == 0)) || start_service

    began=${EPOCHREALTIME/./}
    timeout -k 5 60 setpriv --reuid=$user --regid=$user --clear-groups mpirun.openmpi -n 2 \
        --bind-to none -x PCAP_MPI_POLICY="$policy" -x LD_PRELOAD=/mnt/lib/libpcap_mpi.so \
        ./checksum >stdout 2>stderr &
    job=$!
    # Starting takes most of the time, so most faults are timed from the first lease instead.
    local window_us=$usual_us
    if ((RANDOM % 4)); then
        window_us=$LEASE_US
        within_10_s test -e root/run/pcap-mpi/socket-0.lock
    fi
    for ((i = 0; i < count; i++)); do
        fault=${FAULTS[RANDOM % ${#FAULTS[@]}]} delay=$((RANDOM * window_us / 32768 / count))
        sleep "${delay}e-6"
        as_found || capped=yes
        ! strike "$fault" "$RANDOM" || hits+=" $fault"
    done
    wait $job
    status=$?
    # The moments of faults keep pace with the machine.
    ((status != 0)) || usual_us=$(((3 * usual_us + ${EPOCHREALTIME/./} - began - 50000) / 4))
    ((usual_us < 2000000)) || usual_us=2000000

    verdict=$(judge "$status" | paste -s -d ,)
    echo "job $1: ${verdict:-ok}; user $user, $policy; hit:${hits:- nothing}; capped then: $capped;" \
        "epilog restored: $([[ -e restored-by-epilog ]] && echo yes || echo no)"
    [[ ! $verdict ]] || sed 's/^/    /' stderr log 2>/dev/null
    [[ ! $service ]] || kill "$service" 2>/dev/null
    service=''
    within_10_s none_left
    rm -rf reports/* ompi.* restored-by-epilog log root/run/pcap-mpi/{ballast,keeper.socket,*.lock}
    [[ ! $verdict ]]
}

prepare
usual_us=500000 failures=0
for ((seed = $2; seed <= $3; seed++)); do
    run_job "$seed" || ((++failures))
done
echo "$(($3 - $2 + 1)) jobs, $failures failed"
((failures == 0))
