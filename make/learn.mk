# Models, tables and the learning tools.

# Each *_kernel.c is also compiled for wider vectors, and the CPU picks (see src/model/vector.h).
VECTOR_LEVELS := $(if $(filter x86_64%,$(shell $(CC) -dumpmachine)),avx2 avx512)
VECTOR_FLAGS_avx2 := -mavx2 -mfma
VECTOR_FLAGS_avx512 := -mavx512dq -mfma

define vector_level
$(PARTS): $(patsubst %.c,$(BUILD)/obj/%.$(1).o,$(wildcard src/*/*_kernel.c))
$(BUILD)/obj/%.$(1).o: %.c | supported-compiler
	@mkdir -p $$(@D)
	$$(COMPILE) $(VECTOR_FLAGS_$(1)) '-DVARIANT(name)=name##_$(1)' -c $$< -o $$@
endef
$(foreach level,$(VECTOR_LEVELS),$(eval $(call vector_level,$(level))))

# With sanitizers, the unrolled kernels would take minutes to compile.
LEARNING_OPTIMISATION = $(if $(SANITIZERS),-Og,-O3)

# A forest is the same on every CPU, as only networks may fuse a multiplication with an addition.
FUSING = $(if $(filter layer_kernel% matrix_kernel%,$(@F)),fast,off)
$(BUILD)/obj/src/learn/%.o $(BUILD)/obj/src/model/%.o $(BUILD)/obj/src/table/%.o: \
	override CFLAGS += $(LEARNING_OPTIMISATION) -fno-math-errno -ffp-contract=$(FUSING)

# Debian's own Python has the oracles. The benchmark's peers may well be in another.
TEST_PACKAGES += python3-sklearn python3-torch python3-pandas
LINT_PACKAGES += flake8 mypy
PEER_PYTHON ?= python3
PYTHON_PRODUCTS := $(wildcard share/exporter/*.py bench/learn/*.py)

.PHONY: lint-python bench-learn fuzz-model
lint: lint-python
lint-python:
	/usr/bin/python3 -m flake8 --max-line-length 100 $(PYTHON_PRODUCTS) $(wildcard tests/oracle/*.py)
	/usr/bin/python3 -m mypy --config-file make/mypy.ini --cache-dir $(BUILD)/mypy $(PYTHON_PRODUCTS)

$(BUILD)/bench/learn/timing: $(call objects,bench/learn/timing.c) $(PARTS)
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBRARIES) -o $@

# See docs/performance.md. ONLY takes options, such as --rows 20000 --jobs clustering.
bench-learn: $(BUILD)/bin/pcap-mpi $(BUILD)/bench/learn/timing
	PYTHONPATH=share/exporter $(PEER_PYTHON) -B bench/learn/compare.py --build $(BUILD) $(ONLY)

# The corpus starts from a small model of each kind.
FUZZ := $(BUILD)/fuzz
FUZZ_SECONDS ?= 60
fuzz-model: $(BUILD)/bin/pcap-mpi
	$(MAKE) BUILD=$(FUZZ) CC=$(CLANG) SANITIZERS='-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all' $(FUZZ)/model-fuzzer
	mkdir -p $(FUZZ)/corpus
	for recipe in 'forest --trees 3' 'mlp --layers 3,2'; do \
		printf 'a,b,y\n1,2,3\n2,1,5\n3,3,4\n' | \
		$< train --target y --kind $$recipe -o "$(FUZZ)/corpus/$${recipe%% *}" - || exit; done
	$(FUZZ)/model-fuzzer -max_total_time=$(FUZZ_SECONDS) -timeout=5 -artifact_prefix=$(FUZZ)/ $(FUZZ)/corpus

$(BUILD)/model-fuzzer: $(call objects,tests/fuzz/model.c) $(PARTS)
	$(LINK) -fsanitize=fuzzer $^ $(LIBRARIES) -o $@
