/* The helper thread's rhythm: a few looks to an interval, and a decision at its end. */
#pragma once

#include "runtime/recorder.h"

/* Returns when the node's ranks are all in MPI_Finalize, with the last stretch measured. */
void loop_run(struct job *job, struct watch *watch, struct governor *governor,
              struct recorder *recorder);
