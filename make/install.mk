.PHONY: install

install: all
	@set -e; for file in $(patsubst $(BUILD)/%,%,$(PRODUCTS)); do \
		mode=644; [ ! -x "$(BUILD)/$$file" ] || mode=755; \
		install -v -D -m $$mode "$(BUILD)/$$file" "$(DESTDIR)$(PREFIX)/$$file"; \
	done
	@# So that LD_PRELOAD finds the library by its bare name.
	if [ -z "$(DESTDIR)" ] && [ "$$(id -u)" = 0 ]; then ldconfig; fi
