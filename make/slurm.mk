# Slurm's hooks. The plug-in is optional, and loads only into the Slurm release it was built for.
# For a Slurm outside the system's paths: make CPPFLAGS=-I...
BUILD_PACKAGES += libslurm-dev
TEST_PACKAGES += slurmctld slurmd slurm-client munge iproute2

SLURM ?= $(shell $(CC) $(CPPFLAGS) -E -include slurm/spank.h - </dev/null >/dev/null 2>&1 && echo yes)
SLURM_SCRIPTS := slurm/prolog slurm/epilog slurm/task-prolog

PRODUCTS += $(LIBEXEC)/pcap-mpi-slurm $(addprefix $(LIBEXEC)/,$(SLURM_SCRIPTS))

$(LIBEXEC)/pcap-mpi-slurm: $(call objects,src/slurm/main.c) $(PARTS)
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBRARIES) -o $@

$(addprefix $(LIBEXEC)/,$(SLURM_SCRIPTS)): $(LIBEXEC)/%: %
	install -D -m 755 $< $@

$(LIBEXEC)/slurm/pcap-mpi.so: $(call objects,slurm/spank.c) $(PARTS)
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,-z,lazy $^ $(LIBRARIES) -o $@

ifeq ($(SLURM),yes)
PRODUCTS += $(LIBEXEC)/slurm/pcap-mpi.so
else
.PHONY: without-slurm
all: without-slurm
without-slurm:
	@echo 'Built without the Slurm plug-in (Debian package: libslurm-dev): the scripts do its work.'
endif
