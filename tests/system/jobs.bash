# For tests that run MPI jobs under the library, on a node whose sysroot is ./root.
# shellcheck source=common.bash
. "$BATS_TEST_DIRNAME/common.bash"
# shellcheck source=../../bench/open-mpi.sh
. "$ROOT/bench/open-mpi.sh"

export LIBRARY=$BUILD/lib/libpcap_mpi.so SCENES=$BUILD/tests/scenes
export OMPI_MCA_mpi_yield_when_idle=1

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    unset "${!SLURM_@}" "${!PCAP_MPI_@}"
    mkdir root
    export PCAP_MPI_SYSROOT=$PWD/root PCAP_MPI_REPORT=report.json PCAP_MPI_INTERVAL=0.05
    export PCAP_MPI_POLICY=monitor
}

teardown() {
    touch go
    [[ ! ${JOB-} ]] || wait "$JOB" || true
    ! mountpoint -q root/dev || fusermount3 -uz root/dev
}

# eventually COMMAND...: waits for it to succeed, far longer than that should ever take.
eventually() {
    local deadline=$((SECONDS + 30))
    until "$@"; do
        ((SECONDS < deadline)) || { echo "never true: $*" && return 1; }
        sleep 0.02
    done
}

# Even CPUs are socket 0, odd ones socket 1. Slurm's variables say that the job has them all.
two_sockets() {
    local half=$((($(getconf _NPROCESSORS_CONF) + 1) / 2)) indexes
    indexes=$({ seq 0 2 $((2 * half - 1)) && seq 1 2 $((2 * half - 1)); } | paste -sd,)
    TOPOLOGY=(HWLOC_THISSYSTEM=1 "HWLOC_SYNTHETIC=pack:2 pu:$half(indexes=$indexes)")
    ALLOCATION=(SLURM_JOB_ID=1 "SLURM_JOB_CPUS_PER_NODE=$((2 * half))")
}

# The emulated /dev/hsmp; see tests/support/fake_hsmp.c for the other files in root/dev.
mount_hsmp() {
    two_sockets
    mkdir root/dev
    "$BUILD/tests/fake_hsmp" root/dev 3>&- || skip "FUSE cannot be mounted here"
}

# HSMP in sysfs, as plain files.
lay_sysfs_hsmp() {
    two_sockets
    local socket
    for socket in root/sys/devices/platform/amd_hsmp/socket{0,1}; do
        mkdir -p "$socket"
        echo 200000 >"$socket/power_limit"
        echo 150000 >"$socket/power"
    done
}

caps_are() {
    [[ "$(cat root/dev/limit0) $(cat root/dev/limit1)" == "${1}000 ${2:-$1}000" ]]
}

# fail_message ID ERRNO COUNT
fail_message() {
    echo "$1" >root/dev/fault_message
    echo "$2" >root/dev/fault_errno
    echo "$3" >root/dev/fault_count
}

mpirun() {
    timeout -k 5 120 mpirun.openmpi "$@"
}

# Makes ./scenes.
build_mpich_scenes() {
    mpicc.mpich -D_GNU_SOURCE -I "$ROOT/include" "$ROOT/tests/programs/scenes.c" -o scenes
}

# job RANKS COMMAND...: under the library, with rank N bound to CPU N modulo 2.
job() {
    # shellcheck disable=SC2016 # The rank's own shell expands these.
    mpirun -n "$1" --bind-to none sh -c 'exec taskset -c $((OMPI_COMM_WORLD_RANK % 2)) "$@"' sh \
        env "${TOPOLOGY[@]}" "${ALLOCATION[@]}" "LD_PRELOAD=${PRELOAD:-$LIBRARY}" "${@:2}"
}

# The same in the background, with its stderr in ./stderr.
start_job() {
    job "$@" 2>stderr 3>&- &
    JOB=$!
}

# Lets a held job end, and gives its exit status.
finish_job() {
    local pid=$JOB
    JOB=
    touch go
    wait "$pid"
}

# The process id of this test's keeper, which its sysroot identifies.
keeper_pid() {
    pgrep -f "^pcap-mpi-keeper $PCAP_MPI_SYSROOT "
}

no_keeper() {
    ! keeper_pid >/dev/null
}

our_lines() {
    grep -c '^pcap-mpi:' <<<"$1" || true
}
