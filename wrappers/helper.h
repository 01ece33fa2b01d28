/* The leader's helper thread, which loads the runtime and runs it. It never calls MPI. */
#pragma once

#include "base/error.h"
#include "runtime/runtime.h"

/* Completes `launch`, which must last for good, with the process's own state, and starts. */
int helper_start(struct launch *launch, struct error *error);

/* Has the helper restore the caps and report. Like the next, it waits for a bounded time. */
void helper_finish();

/* Tells the helper that MPI has ended, and joins it. */
void helper_join();
