# The pages' scripts are in share/page. The tests draw the pages in a browser.
TEST_PACKAGES += chromium chromium-sandbox

SCRIPT_FILES = $(wildcard share/page/*.js tests/support/*.js)
SCRIPT_STYLE = --style='{BasedOnStyle: Google, IndentWidth: 4, ColumnLimit: 100, \
	AlignAfterOpenBracket: Align, BreakBeforeTernaryOperators: true}'

.PHONY: lint-scripts format-scripts
lint: lint-scripts
format: format-scripts

lint-scripts:
	$(CLANG_FORMAT) $(SCRIPT_STYLE) --dry-run --Werror $(SCRIPT_FILES)

format-scripts:
	$(CLANG_FORMAT) $(SCRIPT_STYLE) -i $(SCRIPT_FILES)

$(BUILD)/bench/large_job: $(call objects,bench/large_job.c) $(PARTS)
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBRARIES) -o $@

test-aids: $(BUILD)/bench/large_job

BENCH_PACKAGES += chromium chromium-sandbox

.PHONY: bench-report
bench-report: all $(BUILD)/bench/large_job
	@bench/large-report.sh $(abspath $(BUILD))
