.PHONY: demo bench bench-overhead

OPEN_MPI_CC ?= mpicc.openmpi
MPI_COMPILE = $(OPEN_MPI_CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) -pthread

$(BUILD)/bench/%: bench/workloads/%.c
	@mkdir -p $(@D)
	$(MPI_COMPILE) $< -o $@

demo: all $(BUILD)/bench/kernels
	@bench/demo.sh $(abspath $(BUILD))

test-aids: $(BUILD)/bench/kernels
