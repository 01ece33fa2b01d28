# An older compiler would fail at some file, with a message that does not name the cause.
.PHONY: supported-compiler

# Clang builds the fuzzers.
CLANG ?= clang-22

supported-compiler:
	@printf '#if __GNUC__ < 16 && __clang_major__ < 22\n#error\n#endif\n' | \
		$(CC) -E -x c - >/dev/null 2>&1 || \
		{ echo "pcap-mpi needs GCC 16 or later, which $(CC) is not. Name one with CC=." >&2; exit 1; }
