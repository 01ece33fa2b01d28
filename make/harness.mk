# The suites of pcap-mpi bench and their inputs. Our kernels go as source, so that the suite builds
# them with the MPI that launches them.
SUITE_FILES := bench/defaults.ini bench/workloads/kernels.c \
	$(wildcard bench/suites/*.ini bench/workloads/*/*)
PRODUCTS += $(addprefix $(SHARE)/,$(SUITE_FILES))

$(SHARE)/bench/%: bench/%
	install -D -m 644 $< $@
