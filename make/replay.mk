# The tables of docs/auto.md. They take about half an hour, most of it for the 4,096 nodes.
.PHONY: replay-tables

SWEEPS ?= ../shared/data
SEEDS ?= 100
LARGE_SEEDS ?= 4

REPLAY = $(BUILD)/bin/pcap-mpi replay --seeds $(SEEDS)
BUDGETS = --slowdown 2 --slowdown 5 --slowdown 10

# Left out: runs under 5 s, the two whose uncapped runs were disturbed, and sweeps of two caps.
SKYLAKE = --curves $(SWEEPS)/skylake-sweep-runs.csv --skip 'npb-[im][sg].[CD]' --skip npb-ep.C --skip npb-ft.B
CASCADE_LAKE = --curves $(SWEEPS)/cascadelake-sweep-runs.csv --skip '*/repeat'

replay-tables: $(BUILD)/bin/pcap-mpi
	for group in steady phased drifting imbalanced rough held-back; do \
		$(REPLAY) $(BUDGETS) $$group || exit; done
	$(REPLAY) --sockets thesis
	$(REPLAY) $(BUDGETS) --no-rivals --intervals 30 --skip held-back
	$(REPLAY) $(BUDGETS) --no-rivals --intervals 3600 steady
	for advice in none good wrong; do for intervals in 15 30 450; do \
		$(REPLAY) --no-rivals --advice $$advice --intervals $$intervals held-back/steady || exit; done; done
	$(REPLAY) $(BUDGETS) --nodes 16 cluster
	$(REPLAY) $(BUDGETS) --seeds $(LARGE_SEEDS) cluster
	$(if $(wildcard $(SWEEPS)),$(REPLAY) $(BUDGETS) $(SKYLAKE) && $(REPLAY) $(BUDGETS) $(CASCADE_LAKE),\
		@echo 'No measured sweeps in $(SWEEPS): their tables are left out.')
