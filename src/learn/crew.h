/*
 * The processes that mpirun or srun has started for one piece of work. They know their ranks from
 * the launcher's variables, and meet only in the checkpoint, which must be on a shared file system.
 */
#pragma once

#include "learn/checkpoint.h"

struct crew {
    int rank, size; /* 0 of 1 without a launcher */
    const struct checkpoint *checkpoint;
};

struct crew crew_from_environment(char *const environment[], const struct checkpoint *checkpoint);

/* Waits until all have shown that they see the same checkpoint; fails after `patience_s`. */
int crew_assemble(const struct crew *crew, double patience_s, struct error *error);

/* How many of the numbers below `count` are this process's: rank, rank + size, and so on. */
int crew_share(const struct crew *crew, int count);

/* One pause of a wait, longer each time; start `pause_s` at 0. Fails if some process has given up.
 */
int crew_pause(const struct crew *crew, double *pause_s, struct error *error);

/* Lets the others know, so that they do not wait for ever. */
void crew_give_up(const struct crew *crew, const struct error *why);

/* Rank 0 waits here until the others have left the checkpoint for good. */
int crew_disband(const struct crew *crew, struct error *error);
