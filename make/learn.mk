# Models, tables and the learning tools.

# `omp simd` marks the loops that must vectorise; it needs no OpenMP runtime.
LANGUAGE += -fopenmp-simd

# A forest comes out the same on every CPU, since no multiplication is fused with an addition.
$(BUILD)/obj/src/learn/%.o $(BUILD)/obj/src/model/%.o: override CFLAGS += -O3 -ffp-contract=off -fno-math-errno -fno-trapping-math
