# make            the library and the tool, under build/, which is laid out like an installation
# make deps       install what the build, the tests and the demo need (Debian, Ubuntu)
# make demo       a capped job against an uncapped one, on the simulated node
# make test       unit and system tests; also: lint, format, sanitize
# make bench      measure the overhead, beside peers
# make models     train the shipped models again
# make install    honours PREFIX and DESTDIR

ifneq ($(filter deps,$(MAKECMDGOALS)),)

# The build looks at what is installed, so the other goals get a make of their own afterwards.
OTHER_GOALS := $(filter-out deps,$(MAKECMDGOALS))
.PHONY: $(MAKECMDGOALS)
deps:
	@$(MAKE) -s install-packages OTHER_GOALS='$(OTHER_GOALS)'
	@set -e; for goal in $(OTHER_GOALS); do echo "Making $$goal"; \
		$(MAKE) -s $(if $(filter -j%,$(MAKEFLAGS))$(filter bench%,$(OTHER_GOALS)),,-j"$$(nproc)") $$goal; done
$(OTHER_GOALS): deps
	@:

else

PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g

LIBEXEC := $(BUILD)/libexec/pcap-mpi
SHARE := $(BUILD)/share/pcap-mpi

LANGUAGE := -std=gnu23 -D_GNU_SOURCE -Isrc -Iinclude
WARNINGS := -Wall -Wextra -Wshadow $(WERROR)
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) -fPIC -fvisibility=hidden -ffunction-sections \
	-fdata-sections -pthread -MMD -MP $(CPPFLAGS) $(CFLAGS) $(SANITIZERS)
LINK = $(CC) -pthread -Wl,--as-needed,--gc-sections,-z,relro,-z,now $(CFLAGS) $(SANITIZERS) $(LDFLAGS)

# Each program keeps only those of these that it uses.
LIBRARIES = -lhwloc -ljansson -linih -lcsv -ldl -lm $(LDLIBS)

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

# A file named *main.c is a program; the rest of src/ goes into one archive for them to draw on.
PARTS := $(BUILD)/obj/parts.a
PART_SOURCES := $(filter-out %main.c,$(wildcard src/*/*.c))

PRODUCTS := $(BUILD)/bin/pcap-mpi

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all clean

include $(sort $(wildcard make/*.mk))

all: $(PRODUCTS)

$(BUILD)/obj/%.o: %.c | supported-compiler
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

$(PARTS): $(call objects,$(PART_SOURCES))
	$(RM) $@
	$(AR) qcs $@ $^

$(BUILD)/bin/pcap-mpi: $(call objects,src/cli/main.c) $(PARTS)
	@mkdir -p $(@D) $(LIBEXEC)
	$(LINK) $^ $(LIBRARIES) -o $@

clean:
	$(RM) -r $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)

endif
