# Other makefiles add the Debian packages that their part needs to these lists.
BUILD_PACKAGES += gcc libc6-dev pkg-config libhwloc-dev libjansson-dev libinih-dev libcsv-dev
DEMO_PACKAGES += openmpi-bin libopenmpi-dev jq
TEST_PACKAGES += libcmocka-dev bats
FUZZ_PACKAGES += clang-22 libclang-rt-22-dev

# Alone, deps prepares for the tests; beside other goals, for just those.
PACKAGES = $(BUILD_PACKAGES) $(DEMO_PACKAGES) \
	$(if $(filter %test lint sanitize,$(or $(OTHER_GOALS),test)),$(TEST_PACKAGES)) \
	$(if $(filter lint format,$(OTHER_GOALS)),$(LINT_PACKAGES)) \
	$(if $(filter fuzz%,$(OTHER_GOALS)),$(FUZZ_PACKAGES)) \
	$(if $(filter bench%,$(OTHER_GOALS)),$(BENCH_PACKAGES))

.PHONY: install-packages
install-packages:
	@make/install-packages.sh $(sort $(PACKAGES))
