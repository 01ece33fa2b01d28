# What the tests of whole jobs need: a second MPI, Fortran, an emulated HSMP device, applications.
TEST_PACKAGES += mpich libmpich-dev gfortran g++ libfuse3-dev fuse3 iproute2 locales procps \
	python3-mpi4py lammps openfoam openfoam-examples quantum-espresso quantum-espresso-data

test-aids: $(BUILD)/tests/fake_hsmp $(BUILD)/tests/scenes $(BUILD)/tests/process_state \
	$(BUILD)/tests/libcounting_tool.so

$(BUILD)/tests/fake_hsmp: tests/support/fake_hsmp.c
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) $< $$(pkg-config --cflags --libs fuse3) -o $@

$(BUILD)/tests/libcounting_tool.so: tests/support/counting_tool.c
	@mkdir -p $(@D)
	$(MPI_COMPILE) -shared -fPIC $< -o $@

$(BUILD)/tests/%: tests/programs/%.c include/pcap_mpi.h
	@mkdir -p $(@D)
	$(MPI_COMPILE) $< -ldl -lm -o $@
