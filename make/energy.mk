# The energy models. LAPACKE is loaded when they run, so it is not linked.
BUILD_PACKAGES += liblapacke-dev
TEST_PACKAGES += python3-numpy

$(BUILD)/obj/src/energy/%.o: override CFLAGS += -O3 -fno-math-errno
