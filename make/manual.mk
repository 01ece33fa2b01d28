# The man pages. Their lists of commands and settings come from the tool itself.
BUILD_PACKAGES += scdoc

SCDOC ?= $(shell command -v scdoc)
MAN_PAGES := $(addprefix $(BUILD)/share/man/,man1/pcap-mpi.1 man5/pcap-mpi.conf.5 \
	man8/pcap-mpi-keeper.8)

$(BUILD)/man/commands.scd: $(BUILD)/bin/pcap-mpi
	@mkdir -p $(@D)
	$< --help | sed -En '/^Commands/,/^$$/s/^  ([a-z]+) +(.*)/*\1*\n\t\2\n/p' >$@

$(BUILD)/man/settings.scd: $(BUILD)/bin/pcap-mpi
	@mkdir -p $(@D)
	$< settings --markdown | sed -En -e 's/[_*]/\\&/g' \
		-e 's/^\| `(.*)` \| (.*) \| (.*) \|$$/*\1* (default: \3)\n\t\2\n/p' >$@

$(MAN_PAGES): $(wildcard packaging/man/*.scd) $(BUILD)/man/commands.scd $(BUILD)/man/settings.scd
	@mkdir -p $(@D)
	sed -e '/^; commands$$/r $(BUILD)/man/commands.scd' \
		-e '/^; settings$$/r $(BUILD)/man/settings.scd' packaging/man/$(@F).scd | $(SCDOC) >$@

ifneq ($(SCDOC),)
PRODUCTS += $(MAN_PAGES)
else
.PHONY: without-scdoc
all: without-scdoc
without-scdoc:
	@echo 'Built without man pages (Debian package: scdoc).'
endif
