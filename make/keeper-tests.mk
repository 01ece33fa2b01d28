# The keeper's test client, and what runs outside CI: make fuzz-keeper, and make soak (as root).
.PHONY: fuzz-keeper keeper-fuzzers soak

test-aids: $(BUILD)/tests/keeper_client

$(BUILD)/tests/keeper_client: $(call objects,tests/support/keeper_client.c) $(PARTS)
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBRARIES) -o $@

KEEPER_FUZZERS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/fuzz/keeper/*.c))
KEEPER_SOURCES := $(filter src/base/% src/hardware/% src/keeper/%,$(PART_SOURCES))

$(KEEPER_FUZZERS): $(BUILD)/%: $(BUILD)/obj/%.o $(call objects,$(KEEPER_SOURCES))
	@mkdir -p $(@D) $@.corpus
	$(LINK) -fsanitize=fuzzer $^ $(LIBRARIES) -o $@

keeper-fuzzers: $(KEEPER_FUZZERS)
	set -e; for fuzzer in $(abspath $^); do \
		$$fuzzer -max_total_time=$(FUZZ_SECONDS) -max_len=2048 -close_fd_mask=2 -verbosity=0 \
			-print_final_stats=1 -artifact_prefix=$$fuzzer. $$fuzzer.corpus tests/fuzz/keeper/seeds; \
	done

fuzz-keeper:
	$(MAKE) CC=$(CLANG) BUILD=$(BUILD)/fuzz \
		SANITIZERS='-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all' keeper-fuzzers

SOAK_JOBS ?= 1 1000

soak: test-aids $(BUILD)/tests/checksum
	tests/soak/soak.sh $(abspath $(BUILD)) $(SOAK_JOBS)
