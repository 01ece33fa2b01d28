# For tests of the root keeper, on a node whose sysroot is ./root. Its log is ./log.
# shellcheck source=site.bash
. "$BATS_TEST_DIRNAME/site.bash"

STATE=root/run/pcap-mpi

teardown() {
    touch go
    [[ ! ${SERVICE-} ]] || kill "$SERVICE" || true
    wait
    ! mountpoint -q root/dev || fusermount3 -uz root/dev
}

site() {
    mkdir -p root/etc
    printf '%s\n' "$@" >root/etc/pcap-mpi.conf
}

# prolog JOB USER CPUS
prolog() {
    SLURM_JOB_ID=$1 SLURM_JOB_UID=$2 SLURM_JOB_CPUS_PER_NODE=$3 "$PREFIX/libexec/pcap-mpi/slurm/prolog"
}

# Slurm has given the whole node to the unprivileged user.
prepare_node() {
    needs_root
    mount_hsmp
    chmod 1777 .
    prolog 1 $NOBODY 4096
}

# With no capabilities, as under its unit, and through $LAUNCHER if that is set.
start_service() {
    env "${TOPOLOGY[@]}" "${LAUNCHER[@]}" setpriv --bounding-set=-all --no-new-privs \
        "$PREFIX/libexec/pcap-mpi/pcap-mpi-keeper" --service "$PWD/root" 2>>log 3>&- &
    SERVICE=$!
    eventually grep -qF " $PWD/$STATE/keeper.socket" /proc/net/unix
}

# Only root may read a socket's energy, and HSMP tells no power.
hide_meters() {
    local socket zone
    for socket in 0 1; do
        zone=root/sys/class/powercap/intel-rapl:$socket
        mkdir -p $zone
        echo package-$socket >$zone/name
        echo 0 >$zone/max_energy_range_uj
        ln -s "$PWD/root/dev/energy" $zone/energy_uj
    done
    fail_message 4 42 1000000
}
