/* Gives each thread of this rank a slot on the board. */
#pragma once

#include "board/board.h"

#define THREAD_LOCAL thread_local __attribute__((tls_model("initial-exec")))

/* A thread without a slot points at one that is always `inside`, so the fast path has one test. */
extern THREAD_LOCAL struct slot *thread_slot __attribute__((visibility("hidden")));

/* From now on, calls are counted in `seat`. */
void slots_open(struct seat *seat);

/* The calling thread stops counting, and no other starts. */
void slots_close();

/* The rank's seat; null outside MPI_Init and MPI_Finalize, and in a forked child. */
struct seat *slots_seat();

/* The calling thread's slot, taken at its first use; null without a seat or a free slot. */
struct slot *slots_own();
