# make install, uninstall, dist and deb.
.PHONY: install uninstall check dist deb

TEST_PACKAGES += dpkg-dev git systemd man-db environment-modules

VERSION := $(shell sed -n 's/.*PCAP_MPI_VERSION "\(.*\)"/\1/p' src/base/common.h)
UNIT_DIR ?= $(PREFIX)/lib/systemd/system

# Files that name the prefix are filled in as they are installed. Each is SOURCE:DESTINATION.
TEMPLATES = packaging/pcap-mpi.pc.in:$(PREFIX)/lib/pkgconfig/pcap-mpi.pc \
	packaging/modulefile.in:$(PREFIX)/share/modulefiles/pcap-mpi/$(VERSION) \
	$(foreach unit,pcap-mpi-keeper.socket pcap-mpi-keeper.service, \
		packaging/$(unit).in:$(UNIT_DIR)/$(unit)) \
	$(foreach example,pcap-mpi.conf plugstack.conf slurm.conf, \
		packaging/examples/$(example).in:$(PREFIX)/share/pcap-mpi/examples/$(example))
FILL_IN = sed -e 's|@PREFIX@|$(PREFIX)|g' -e 's|@VERSION@|$(VERSION)|g'

INSTALLED = $(patsubst $(BUILD)/%,%,$(PRODUCTS))

# LD_PRELOAD splits at spaces and colons, and the others would break the templates.
CHECK_PREFIX = case '$(PREFIX)' in [!/]* | *[\ :\|\&\\]*) \
	echo 'PREFIX must be an absolute path with no space, colon, |, & or backslash.' >&2; exit 1;; esac

# So that LD_PRELOAD finds the library by its bare name.
UPDATE_LOADER = if [ -z "$(DESTDIR)" ] && [ "$$(id -u)" = 0 ]; then PATH=$$PATH:/sbin ldconfig; fi

install: all
	@$(CHECK_PREFIX)
	@set -e; for file in $(INSTALLED); do \
		mode=644; [ ! -x "$(BUILD)/$$file" ] || mode=755; \
		install -v -D -m $$mode "$(BUILD)/$$file" "$(DESTDIR)$(PREFIX)/$$file"; \
	done
	@set -e; for pair in $(TEMPLATES); do \
		install -v -D -m 644 "$${pair%%:*}" "$(DESTDIR)$${pair#*:}"; \
		$(FILL_IN) "$${pair%%:*}" >"$(DESTDIR)$${pair#*:}"; \
	done
	$(UPDATE_LOADER)

uninstall:
	@$(CHECK_PREFIX)
	@set -e; for file in $(INSTALLED); do rm -fv "$(DESTDIR)$(PREFIX)/$$file"; done
	@set -e; for pair in $(TEMPLATES); do rm -fv "$(DESTDIR)$${pair#*:}"; done
	@for directory in libexec/pcap-mpi share/pcap-mpi share/modulefiles/pcap-mpi; do \
		[ ! -d "$(DESTDIR)$(PREFIX)/$$directory" ] || \
			find "$(DESTDIR)$(PREFIX)/$$directory" -type d -empty -delete; \
	done
	$(UPDATE_LOADER)

# The name under which Spack and EasyBuild run quick tests.
check: unit-test

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=pcap-mpi-$(VERSION)/ -o $(BUILD)/pcap-mpi-$(VERSION).tar.gz HEAD

DEBIAN_SCRIPTS := $(addprefix packaging/debian/,build.sh postinst prerm)
DEB_MAINTAINER ?= The pcap-mpi contributors <root@localhost>

deb: all
	$(RM) -r $(BUILD)/debian
	$(MAKE) -s install DESTDIR=$(abspath $(BUILD))/debian/pcap-mpi PREFIX=/usr \
		UNIT_DIR=/lib/systemd/system >/dev/null
	packaging/debian/build.sh $(BUILD) $(VERSION) '$(DEB_MAINTAINER)'
