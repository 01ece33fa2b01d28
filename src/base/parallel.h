/* Spreads independent jobs over threads. */
#pragma once

#include "base/error.h"

enum { MAX_THREADS = 1024 };

/* `thread` is below the number of threads, and no two jobs have the same one at a time. */
typedef int parallel_job(void *context, int index, int thread, struct error *error);

/* One for each CPU that the caller may use. */
int parallel_usual_threads();

/* Runs jobs 0 to count - 1. After a failure no more are started, and its error is returned. */
int parallel_run(int count, int threads, parallel_job *job, void *context, struct error *error);
