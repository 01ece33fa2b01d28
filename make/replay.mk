# The tables of docs/auto.md. They take some minutes, but replay-clusters about two CPU hours.
.PHONY: replay-tables replay-rivals replay-budgets replay-sweeps replay-lengths replay-clusters

SWEEPS ?= ../shared/data
SEEDS ?= 100
LARGE_SEEDS ?= 2
LONG_SEEDS ?= 10

REPLAY = $(BUILD)/bin/pcap-mpi replay
REPLAY_BUDGETS = $(REPLAY) --no-rivals --seeds $(SEEDS) --slowdown 2 --slowdown 5 --slowdown 10
REPLAY_TABLES := replay-rivals replay-budgets replay-sweeps replay-lengths replay-clusters

replay-tables: $(REPLAY_TABLES)
$(REPLAY_TABLES): $(BUILD)/bin/pcap-mpi

replay-rivals:
	$(REPLAY) --seeds $(SEEDS) --sockets thesis
	$(REPLAY) --seeds $(SEEDS) held-back --skip '*/cluster'

replay-budgets:
	for group in steady phased drifting imbalanced rough; do $(REPLAY_BUDGETS) $$group || exit; done
	$(REPLAY_BUDGETS) held-back

# Left out: runs under 5 s, the two whose uncapped runs were disturbed, and sweeps of two caps.
replay-sweeps:
ifeq ($(wildcard $(SWEEPS)),)
	@echo 'No measured sweeps in $(SWEEPS): their tables are left out.'
else
	$(REPLAY_BUDGETS) --curves $(SWEEPS)/skylake-sweep-runs.csv \
		--skip 'npb-[im][sg].[CD]' --skip npb-ep.C --skip npb-ft.B
	$(REPLAY_BUDGETS) --curves $(SWEEPS)/cascadelake-sweep-runs.csv --skip '*/repeat'
endif

replay-lengths:
	$(REPLAY_BUDGETS) --intervals 30 steady phased drifting imbalanced rough
	for advice in none good wrong; do for intervals in 15 30 450; do \
		$(REPLAY) --no-rivals --seeds $(SEEDS) --advice $$advice --intervals $$intervals \
			held-back/steady || exit; done; done
	$(REPLAY_BUDGETS) --intervals 3600 steady

replay-clusters:
	$(REPLAY_BUDGETS) --nodes 8 cluster
	$(REPLAY_BUDGETS) cluster/drawn
	$(REPLAY_BUDGETS) --seeds $(LONG_SEEDS) --intervals 3600 cluster/drawn
	$(REPLAY_BUDGETS) --seeds $(LARGE_SEEDS) cluster --skip cluster/drawn
