pcap-mpi.conf(5)

# NAME

pcap-mpi.conf - the settings of jobs under pcap-mpi, and the site's bounds on them

# DESCRIPTION

A setting comes from its built-in default, then _/etc/pcap-mpi.conf_, then the
environment. Last, the site's bounds apply.

The file has lines of the form _name_ = _value_, and comments that start with #
or ; at the start of a line or after a blank. Names there need no prefix, and
letter case does not matter. A number may carry its unit. A line may have 4095
bytes, and the file 1 MB. After any mistake, jobs get one message and run
uncapped.

The root keeper reads the file again every two seconds, so *ROLLOUT* and
*MIN_FLOOR* reach running jobs.

# SETTINGS

; settings

# SEE ALSO

*pcap-mpi*(1), *pcap-mpi-keeper*(8)
