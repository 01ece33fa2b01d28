/* Guesses each rank's workload from the memory that it touches, one rank at a time. */
#pragma once

#include "sim/rank.h"

/* Start one zeroed. */
struct probe {
    int turn;
    pid_t watched; /* 0 between ranks */
    double watched_cpu_s, watched_at;
    double cost_s, due;
};

/* Call at every tick. It keeps its own cost to a small share of a core. */
void probe_step(struct probe *probe, struct rank *const *ranks, int count);
