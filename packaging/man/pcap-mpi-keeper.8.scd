pcap-mpi-keeper(8)

# NAME

pcap-mpi-keeper - set socket power caps for jobs, and put them back

# SYNOPSIS

*systemctl enable --now pcap-mpi-keeper.socket*++
_prefix_*/libexec/pcap-mpi/pcap-mpi-keeper --service* [_sysroot_]

# DESCRIPTION

The keeper runs as root, so that users need no access to _/dev/hsmp_ or to RAPL.
It learns who is calling from the kernel, and leases only sockets that the
caller's job has whole. A cap stays between the site's floor and the cap found.

The cap found is put back when the job ends, dies, stands still for longer than
*LEASE* or loses the socket, and when the keeper gets SIGTERM. If the keeper is
killed, its successor, Slurm's epilog or *pcap-mpi restore* does that from the
journal. A cap that someone else has set meanwhile is left alone.

Every lease, cap and refusal is logged to standard error, with the caller's user
and process. Without socket activation, the keeper makes its socket itself.
_sysroot_ is a prefix for all of its paths, for tests.

# FILES

_/etc/pcap-mpi.conf_
	The site's bounds; see *pcap-mpi.conf*(5).

_/run/pcap-mpi/keeper.socket_
	Where it listens. It serves nobody while anyone but root may write that
	directory.

_/run/pcap-mpi/socket-N.json_
	The journal of a socket whose cap is not as found.

_/run/pcap-mpi/tenant_
	The job that Slurm's prolog last started.

_/run/pcap-mpi/metrics.prom_
	The node's metrics, for the text-file collector of Prometheus.

# SEE ALSO

*pcap-mpi*(1), *pcap-mpi.conf*(5)
