# shellcheck shell=bash
# Lets Open MPI 4 or 5 run on one small machine, as any user, and start quickly.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=^tcp,ofi,openib,uct OMPI_MCA_oob_tcp_if_include=lo
export OMP_NUM_THREADS=1
