# Unit tests are tests/unit/*.c, on cmocka. System tests are tests/system/*.bats.
.PHONY: test unit-test system-test

UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/unit/%,$(wildcard tests/unit/*.c))

$(BUILD)/obj/tests/%.o: LANGUAGE += -Itests

$(BUILD)/tests/unit/%: $(BUILD)/obj/tests/unit/%.o $(call objects,tests/support/unit.c) $(PARTS)
	@mkdir -p $(@D)
	$(LINK) $^ -lcmocka $(LIBRARIES) -o $@

test: unit-test system-test

# Other makefiles add to test-aids what the tests need built.
.PHONY: test-aids
test-aids: all

unit-test: test-aids $(UNIT_TESTS)
	@set -e; for test in $(UNIT_TESTS); do $$test; done

system-test: test-aids | $(if $(filter test,$(MAKECMDGOALS)),unit-test)
	BUILD=$(abspath $(BUILD)) bats --print-output-on-failure $(or $(ONLY),tests/system)

# The unit tests, and the system tests that run no MPI program, under ASan and UBSan.
.PHONY: sanitize
sanitize:
	$(MAKE) BUILD=$(BUILD)/sanitize ONLY='--filter-tags !mpi tests/system' \
		SANITIZERS='-fsanitize=address,undefined -fno-sanitize-recover=all' test
