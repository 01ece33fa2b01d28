# Trains the shipped models from scratch. Each one's card, beside it, quotes these commands.
.PHONY: models

TOOL := $(BUILD)/bin/pcap-mpi
TRAINING := $(BUILD)/training
LAYERS := 64,64

# $(1): the table's name; $(2): its rows; $(3): its seed.
define simulated_tables
$(TOOL) simulate --sweep $(2) --seed $(3) > $(TRAINING)/$(1)-trials.csv
$(TOOL) label --slowdown 5 -o $(TRAINING)/$(1)-caps.csv $(TRAINING)/$(1)-trials.csv
$(TOOL) label --curves -o $(TRAINING)/$(1)-curves.csv $(TRAINING)/$(1)-trials.csv
endef

# $(1): the model's name; $(2): the kind of table; $(3): how to train.
define shipped_model
$(TOOL) train $(3) -o models/epyc-7702-$(1).safetensors $(TRAINING)/train-$(2).csv
$(TOOL) evaluate --model models/epyc-7702-$(1).safetensors $(TRAINING)/test-$(2).csv \
	> $(TRAINING)/$(1)-errors.txt
endef

models: $(TOOL)
	@mkdir -p $(TRAINING)
	$(call simulated_tables,train,48000,1)
	$(call simulated_tables,test,12000,2)
	$(call shipped_model,forest,caps,--target label_cap_w --trees 60 --depth 10)
	$(call shipped_model,mlp,caps,--target label_cap_w --kind mlp --layers $(LAYERS) --last sigmoid)
	$(call shipped_model,time,curves,--target label_time --kind mlp --layers $(LAYERS))
