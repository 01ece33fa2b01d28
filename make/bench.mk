.PHONY: demo bench bench-overhead

OPEN_MPI_CC ?= mpicc.openmpi
MPI_COMPILE = $(OPEN_MPI_CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) -pthread

$(BUILD)/bench/%: bench/workloads/%.c
	@mkdir -p $(@D)
	$(MPI_COMPILE) $< -o $@

demo: all $(BUILD)/bench/kernels
	@bench/demo.sh $(abspath $(BUILD))

test-aids: $(BUILD)/bench/kernels

BENCH_PACKAGES += eztrace mpich libmpich-dev gfortran python3-mpi4py libfuse3-dev fuse3 procps

OVERHEAD := $(BUILD)/bench/overhead

$(BUILD)/bench/%: bench/%.c $(PARTS)
	@mkdir -p $(@D)
	$(MPI_COMPILE) -Wl,--as-needed,--gc-sections $^ $(LIBRARIES) -o $@

$(OVERHEAD)/lifetime-mpich: OPEN_MPI_CC = mpicc.mpich
$(OVERHEAD)/lifetime-mpich: bench/overhead/lifetime.c $(PARTS)
	@mkdir -p $(@D)
	$(MPI_COMPILE) $^ -lm -o $@

$(OVERHEAD)/libtwo_clocks.so: bench/overhead/two_clocks.c
	@mkdir -p $(@D)
	$(MPI_COMPILE) -shared -fPIC $< -o $@

$(OVERHEAD)/calls-fortran: bench/overhead/calls.f90
	@mkdir -p $(@D)
	mpif90.openmpi -O2 $< -o $@

# One at a time, so not with -j. The last two need Python peers; docs/performance.md says which.
bench: bench-overhead bench-live bench-subcommands bench-sampler bench-report bench-head-start \
	bench-energy bench-learn

bench-overhead: test-aids $(addprefix $(OVERHEAD)/,calls calls-fortran decision lifetime lifetime-mpich libtwo_clocks.so)
	bench/overhead/run.sh $(abspath $(BUILD)) $(ONLY)

# Policy auto in whole jobs, in real time.
.PHONY: bench-live
BENCH_PACKAGES += lammps gromacs openfoam openfoam-examples quantum-espresso quantum-espresso-data

bench-live: test-aids $(BUILD)/bench/live/black_box
	bench/live/black_boxes.sh $(abspath $(BUILD))
	bench/live/applications.sh $(abspath $(BUILD)) auto 4

.PHONY: bench-subcommands
BENCH_PACKAGES += time

bench-subcommands: all $(BUILD)/bench/large_job
	bench/subcommands.sh $(abspath $(BUILD))
