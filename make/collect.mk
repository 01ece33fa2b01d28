# Fuzzes the likwid-perfctr reader.
.PHONY: fuzz-perfctr

FUZZ_SECONDS ?= 60
PERFCTR_SOURCES := tests/fuzz/perfctr.c $(wildcard src/campaign/perfctr*.c src/sampler/events*.c) \
	src/model/sample.c src/hardware/counter.c $(addprefix src/base/,cpus.c error.c file.c installation.c)

$(BUILD)/fuzz/perfctr: $(PERFCTR_SOURCES)
	@mkdir -p $@-corpus
	$(CLANG) $(LANGUAGE) -Itests -O1 -g -fsanitize=fuzzer,address,undefined \
		-fno-sanitize-recover=all $^ -linih -lm -o $@

fuzz-perfctr: all $(BUILD)/fuzz/perfctr
	cp tests/data/perfctr-* $(BUILD)/fuzz/perfctr-corpus
	cd $(BUILD)/fuzz && ./perfctr -max_total_time=$(FUZZ_SECONDS) perfctr-corpus

.PHONY: bench-head-start
bench-head-start: $(BUILD)/bin/pcap-mpi
	@bench/head-start.sh $(BUILD)
