# The preloaded library, which needs libc alone, and what it loads or starts once MPI runs.
LIBRARY := $(BUILD)/lib/libpcap_mpi.so
PRODUCTS += $(LIBRARY) $(BUILD)/include/pcap_mpi.h $(LIBEXEC)/runtime.so \
	$(LIBEXEC)/pcap-mpi-keeper $(LIBEXEC)/pcap-mpi-topology

$(LIBRARY): $(call objects,$(wildcard wrappers/*.c)) $(PARTS)
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,-z,defs,-z,nodelete,-soname,$(@F) $^ -ldl -o $@

# Every rank maps these hundreds of wrappers, and their fast path is the same at either setting.
$(call objects,wrappers/calls.c): override CFLAGS += -Os

$(BUILD)/include/%: include/%
	install -D -m 644 $< $@

# The namesakes are for this file alone. They reach inih by dlsym, which the linker cannot see.
PART_SOURCES := $(filter-out src/runtime/namesakes.c,$(PART_SOURCES))
$(LIBEXEC)/runtime.so: $(call objects,src/runtime/main.c src/runtime/namesakes.c) $(PARTS)
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,-z,defs $^ -Wl,--no-as-needed -linih -Wl,--as-needed $(LIBRARIES) -o $@

$(LIBEXEC)/pcap-mpi-keeper: $(call objects,src/keeper/main.c) $(PARTS)
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBRARIES) -o $@

$(LIBEXEC)/pcap-mpi-topology: $(call objects,src/hardware/topology_main.c) $(PARTS)
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBRARIES) -o $@
