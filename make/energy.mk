# The energy models. LAPACKE is loaded when they run, so it is not linked.
BUILD_PACKAGES += liblapacke-dev
TEST_PACKAGES += python3-numpy

# Unfused, as in src/model, so that a row on an edge falls into the same zone in both.
$(BUILD)/obj/src/energy/%.o: override CFLAGS += -O3 -fno-math-errno -ffp-contract=off

# The generator of traces. It must keep to the width of vector that it asks for.
all: $(BUILD)/bench/apex

$(BUILD)/obj/bench/apex/pattern.o: override CFLAGS += -fno-tree-vectorize

$(BUILD)/bench/apex: $(call objects,$(wildcard bench/apex/*.c)) $(PARTS)
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBRARIES) -o $@

# See docs/energy.md. ONLY takes a number of rows.
.PHONY: bench-energy
bench-energy: $(BUILD)/bin/pcap-mpi
	PYTHONPATH=bench/learn $(PEER_PYTHON) -B bench/energy/speed.py $(BUILD) $(ONLY)

lint-python: PYTHON_PRODUCTS += bench/energy/speed.py
