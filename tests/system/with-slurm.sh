#!/bin/bash
# with-slurm.sh PREFIX: runs a Slurm cluster of two nodes, n1 and n2, from the working directory
# until it is killed. Call it as the first process of new PID, network, mount and UTS namespaces.
#
# Each node has a root keeper from PREFIX, NODE/hsmp/hsmp as its /dev/hsmp and NODE/state as its
# /run/pcap-mpi. ./pcap-mpi.conf is the site's file, and ./hooks.conf goes into slurm.conf.
set -euo pipefail
prefix=$1 cores=$((($(getconf _NPROCESSORS_CONF) + 1) / 2))

ip link set lo up
ip address add 127.0.0.2/8 dev lo # Slurm resolves no name while 127.0.0.1 is the only address.
hostname head
mkdir layers saved
mount -t tmpfs none layers
mkdir layers/{etc,work}
mount -t overlay -o "lowerdir=/etc,upperdir=$PWD/layers/etc,workdir=$PWD/layers/work" none /etc
echo '127.0.0.1 localhost head n1 n2' >/etc/hosts
ln -sf "$PWD/pcap-mpi.conf" /etc/pcap-mpi.conf

install -m 600 <(head -c 128 /dev/urandom) munge.key
echo CgroupPlugin=cgroup/v1 >cgroup.conf # Unused, but slurmd will not start without a choice.
cat - hooks.conf >slurm.conf <<END
ClusterName=test
SlurmctldHost=head(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$PWD/munge.socket
StateSaveLocation=$PWD/saved
SlurmdSpoolDir=$PWD/%n/spool
TmpFS=$PWD/%n/tmp
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/%n/slurmd.pid
SlurmctldLogFile=$PWD/slurmctld.log
SlurmdLogFile=$PWD/%n/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=pmix
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
KillWait=2
MailProg=/bin/true
NodeName=n1 NodeAddr=127.0.0.1 Port=16821 Sockets=2 CoresPerSocket=$cores
NodeName=n2 NodeAddr=127.0.0.1 Port=16822 Sockets=2 CoresPerSocket=$cores
PartitionName=all Nodes=ALL Default=YES State=UP
END
export SLURM_CONF=$PWD/slurm.conf

start_node() {
    hostname "$1"
    mkdir -p "$1"/{spool,state,dev} "$1/tmp"
    chmod 1777 "$1/tmp"
    mount -t tmpfs -o mode=755 none "$1/dev"
    cp -a /dev/{null,zero,random,urandom,fd,stdin,stdout,stderr} "$1/dev"
    install -d -m 1777 "$1/dev/shm"
    touch "$1/dev/hsmp"
    mount --bind "$1/hsmp/hsmp" "$1/dev/hsmp"
    mount --rbind "$1/dev" /dev
    mount -t tmpfs -o mode=755 none /run
    mkdir /run/pcap-mpi
    mount --bind "$1/state" /run/pcap-mpi
    "$2/libexec/pcap-mpi/pcap-mpi-keeper" --service 2>"$1/keeper.log" &
    env -u HWLOC_SYNTHETIC slurmd -N "$1"
}
export -f start_node

munged --force --key-file="$PWD/munge.key" --socket="$PWD/munge.socket" --pid-file="$PWD/munge.pid" \
    --log-file="$PWD/munge.log" --seed-file="$PWD/munge.seed"
slurmctld -c
for node in n1 n2; do
    unshare --uts --mount bash -ec 'start_node "$@"' bash "$node" "$prefix"
done
touch started
while :; do sleep 600; done # A shell reaps the orphans that it inherits.
