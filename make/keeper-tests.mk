# The keeper's test client, and what runs outside CI: make fuzz, and make soak (as root).
.PHONY: fuzz fuzzers soak

test-aids: $(BUILD)/tests/keeper_client

$(BUILD)/tests/keeper_client: $(call objects,tests/support/keeper_client.c) $(PARTS)
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBRARIES) -o $@

FUZZ_SECONDS ?= 60
FUZZERS := $(patsubst tests/fuzz/%.c,$(BUILD)/tests/fuzz/%,$(wildcard tests/fuzz/*.c))
FUZZED := $(filter src/base/% src/hardware/% src/keeper/%,$(PART_SOURCES))

$(FUZZERS): $(BUILD)/%: $(BUILD)/obj/%.o $(call objects,$(FUZZED))
	@mkdir -p $(@D) $@.corpus
	$(LINK) -fsanitize=fuzzer $^ $(LIBRARIES) -o $@

fuzzers: $(FUZZERS)
	set -e; for fuzzer in $(abspath $^); do \
		$$fuzzer -max_total_time=$(FUZZ_SECONDS) -max_len=2048 -close_fd_mask=2 -verbosity=0 \
			-print_final_stats=1 -artifact_prefix=$$fuzzer. $$fuzzer.corpus tests/fuzz/seeds; \
	done

# It needs clang and its libFuzzer (Debian package: libclang-rt-dev).
fuzz:
	$(MAKE) CC=clang BUILD=$(BUILD)/fuzz \
		SANITIZERS='-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all' fuzzers

SOAK_JOBS ?= 1 1000

soak: test-aids $(BUILD)/tests/checksum
	tests/soak/soak.sh $(abspath $(BUILD)) $(SOAK_JOBS)
