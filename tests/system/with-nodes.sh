#!/bin/bash
# with-nodes.sh COMMAND...: runs it where mpirun can reach four hosts, n1 to n4, which are network
# namespaces. Call it under `unshare --net --mount`. $ON_NODE, if set, wraps what runs on a host.
set -euo pipefail
place=$(mktemp -d)
trap 'rm -r "$place"' EXIT
mkdir -p /run/netns
mount -t tmpfs none /run/netns
ip link set lo up
ip link add hub type bridge
ip address add 10.77.0.254/24 dev hub
ip link set hub up
printf '127.0.0.1 localhost\n10.77.0.254 %s\n' "$(hostname)" >"$place/hosts"
for n in 1 2 3 4; do
    ip netns add n$n
    ip link add port$n type veth peer name eth0 netns n$n
    ip link set port$n master hub up
    ip -n n$n address add 10.77.0.$n/24 dev eth0
    ip -n n$n link set eth0 up
    ip -n n$n link set lo up
    echo "10.77.0.$n n$n" >>"$place/hosts"
done
mount --bind "$place/hosts" /etc/hosts

cat >"$place/remote-shell" <<'END'
#!/bin/bash
while [[ $1 == -* ]]; do shift; done
exec ip netns exec "$1" unshare --uts --ipc bash -c \
    'hostname "$0"; mount -t tmpfs shm /dev/shm; exec $ON_NODE bash -c "$*"' "$@"
END
chmod +x "$place/remote-shell"
unset OMPI_MCA_oob_tcp_if_include
export OMPI_MCA_plm_rsh_agent=$place/remote-shell OMPI_MCA_plm_rsh_no_tree_spawn=1
export OMPI_MCA_btl=^ofi,openib,uct OMPI_MCA_orte_leave_session_attached=1
"$@"
