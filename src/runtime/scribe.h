/*
 * Does the report's file work while the job runs, on a thread of its own. A stalled file system
 * then costs snapshots, but holds up neither the policy nor the restoring of the caps.
 */
#pragma once

#include "report/publication.h"
#include "runtime/job.h"

#include <pthread.h>

struct scribe {
    const struct job *job;
    pthread_t thread;
    bool busy; /* If so, the rest belongs to the thread. */
    bool opened;
    struct publication publication;
    char *snapshot;
};

/* `scribe` must be zeroed. */
void scribe_open(struct scribe *scribe, const struct job *job);

/* False while the last snapshot is still being written, and if no report is wanted. */
bool scribe_is_ready(struct scribe *scribe);

/* Starts to write `part` as this node's snapshot. The scribe must be ready. */
void scribe_write(struct scribe *scribe, const json_t *part);

/* Waits for the scribe, so the caps must be restored by now. The publication is then open. */
void scribe_finish(struct scribe *scribe);
