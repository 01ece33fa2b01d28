# The samplers. LIKWID is optional, and under the GPL, so only its own sampler is linked to it.
# For one outside the system's paths: make CPPFLAGS=-I... LDFLAGS='-L... -Wl,-rpath,...'
BUILD_PACKAGES += likwid

LIKWID_SOURCES := $(wildcard src/sampler/likwid_*.c)
PART_SOURCES := $(filter-out $(LIKWID_SOURCES),$(PART_SOURCES))
LIKWID ?= $(shell $(CC) $(CPPFLAGS) -E -include likwid.h - </dev/null >/dev/null 2>&1 && echo yes)

PRODUCTS += $(LIBEXEC)/pcap-mpi-sampler-perf

$(LIBEXEC)/pcap-mpi-sampler-perf: $(call objects,src/sampler/perf_main.c) $(PARTS)
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBRARIES) -o $@

$(LIBEXEC)/pcap-mpi-sampler-likwid: $(call objects,$(LIKWID_SOURCES)) $(PARTS)
	@mkdir -p $(@D)
	$(LINK) $^ -llikwid $(LIBRARIES) -o $@

# The tests' stand-in for liblikwid, under the name that the sampler asks for.
$(BUILD)/tests/standin/liblikwid.so: $(call objects,tests/standin/likwid.c) $(PARTS) \
		| $(LIBEXEC)/pcap-mpi-sampler-likwid
	@mkdir -p $(@D)
	$(LINK) -shared $^ -lm -o $@
	ln -sf $(@F) $(@D)/$$(readelf -d $| | grep -o 'liblikwid[^]]*' | head -n 1)

$(BUILD)/obj/bench/sampler.o: LANGUAGE += -Itests

$(BUILD)/bench/sampler: $(call objects,bench/sampler.c tests/support/unit.c) $(PARTS)
	@mkdir -p $(@D)
	$(LINK) $^ -lcmocka $(LIBRARIES) -o $@

BENCH_PACKAGES += libcmocka-dev

.PHONY: bench-sampler
bench-sampler: test-aids $(BUILD)/bench/sampler
	$(BUILD)/bench/sampler

ifeq ($(LIKWID),yes)
PRODUCTS += $(LIBEXEC)/pcap-mpi-sampler-likwid
test-aids: $(BUILD)/tests/standin/liblikwid.so
else
.PHONY: without-likwid
all: without-likwid
without-likwid:
	@echo 'Built without LIKWID (Debian package: likwid): counters come from perf_event alone.'
endif
