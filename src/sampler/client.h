/* Drives the node's sampler, trying each source of counters in turn, and never waits for a start.
 */
#pragma once

#include "sampler/protocol.h"

enum sampler_state { SAMPLER_STARTING, SAMPLER_READY, SAMPLER_FAILED };

struct sampler;

/*
 * Connects to the node's sampler service if there is one (whatever start->source says), or else
 * starts a sampler process. `start` and `environment` must outlive it. null only without memory.
 */
struct sampler *sampler_create(const struct sampler_start *start, const char *sysroot,
                               char *const environment[]);

/* Hangs up and returns at once; the sampler then frees the counters and exits. */
void sampler_destroy(struct sampler *sampler);

/* Takes in news of the start, moving to the next source after a failure, until `deadline`. */
enum sampler_state sampler_await(struct sampler *sampler, double deadline);

/* Fills `reading` in any case: with NaN, unless the sampler is ready and answers by `deadline`. */
void sampler_read(struct sampler *sampler, struct sampler_reading *reading, double deadline);

/* The source that has been ready, even if it failed later; else null. */
const char *sampler_source(const struct sampler *sampler);

/* Why each source that was tried has failed, in one line; null if none has. */
const char *sampler_failure(const struct sampler *sampler);
