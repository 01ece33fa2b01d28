# Trains the shipped models from scratch. Each one's card, beside it, quotes these commands.
.PHONY: models

TOOL := $(BUILD)/bin/pcap-mpi

models: $(TOOL)
	$(TOOL) simulate --sweep 4000 --seed 1 > $(BUILD)/sweep.csv
	$(TOOL) train --kind forest --target label_cap_w --trees 60 --depth 10 \
		-o models/epyc-7702-forest.safetensors $(BUILD)/sweep.csv
