.PHONY: lint format distinct-symbols

LINT_PACKAGES += clang-format-22 clang-tidy-22 shellcheck
CLANG_FORMAT ?= clang-format-22
CLANG_TIDY ?= clang-tidy-22

C_FILES = $(shell find src wrappers slurm include tests bench -name '*.[ch]')
SHELL_FILES = .ci/run $(SLURM_SCRIPTS) $(DEBIAN_SCRIPTS) \
	$(shell find make tests bench -name '*.sh' -o -name '*.bash' -o -name '*.bats')
LINT_INCLUDES = -Itests $(patsubst -I%,-isystem %,$(shell pkg-config --cflags-only-I ompi-c fuse3))

# The analyser knows only the older builtin, and would take every va_list for unset.
LINT_MACROS = '-D__builtin_c23_va_start(list,...)=__builtin_va_start(list,0)'

lint: distinct-symbols
	$(CLANG_FORMAT) --dry-run --Werror $(C_FILES)
	shellcheck --external-sources --source-path=SCRIPTDIR $(SHELL_FILES)
	printf '%s\n' $(or $(ONLY),$(filter %.c,$(C_FILES))) | \
		xargs -P "$$(nproc)" -I FILE $(CLANG_TIDY) --quiet FILE -- $(LANGUAGE) $(LINT_INCLUDES) $(LINT_MACROS)

format:
	$(CLANG_FORMAT) -i $(C_FILES)

# The linker takes the first of two definitions in an archive, and says nothing.
distinct-symbols: $(PARTS)
	! nm $< | awk '$$2 ~ /^[TDRB]$$/ { print $$3 }' | sort | uniq -d | grep .
