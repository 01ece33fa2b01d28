# Everything under share/ and each shipped model goes to share/pcap-mpi.
PRODUCTS += $(patsubst share/%,$(SHARE)/%,$(shell find share -type f 2>/dev/null)) \
	$(patsubst %,$(SHARE)/%,$(wildcard models/*.safetensors))

$(SHARE)/%: share/%
	install -D -m 644 $< $@

$(SHARE)/models/%: models/%
	install -D -m 644 $< $@
