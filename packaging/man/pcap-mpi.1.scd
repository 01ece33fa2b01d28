pcap-mpi(1)

# NAME

pcap-mpi - save energy in unchanged MPI programs with socket power caps

# SYNOPSIS

*mpirun -x LD_PRELOAD=libpcap_mpi.so* _program_++
*srun --pcap-mpi=*_policy_ [*--pcap-mpi-slowdown=*_percent_] _program_++
*pcap-mpi* _command_ [_argument_...]

# DESCRIPTION

The preloaded library lowers the power cap of each socket that the job has to
itself, as far as a budget of run time allows. When the job ends, in whatever
way, the caps are put back. One rank prints a summary to standard error, and the
job leaves one report in JSON.

The options of *srun*(1), *sbatch*(1) and *salloc*(1) exist where the site has
installed the plug-in. *--pcap-mpi=off* opts out of a site's default.

# COMMANDS

Each explains itself with *--help*.

; commands

# ENVIRONMENT

See *pcap-mpi.conf*(5).

# EXIT STATUS

0 on success, 1 after a failure, and 2 after a mistake on the command line. The
library never changes a job's exit status.

# SEE ALSO

*pcap-mpi.conf*(5), *pcap-mpi-keeper*(8)
