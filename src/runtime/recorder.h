/* Keeps the sockets' histories, and turns them into snapshots and the node's part of the report. */
#pragma once

#include "report/history.h"
#include "runtime/governor.h"
#include "runtime/scribe.h"
#include "runtime/watch.h"

struct recorder {
    const struct watch *watch;
    const struct governor *governor;
    struct history *histories[MAX_SOCKETS]; /* null without memory */
    struct sample_mean recorded[MAX_SOCKETS];
    struct chore taking_snapshot;
    struct scribe scribe;
};

/* `recorder` must be zeroed. None of these waits for a file, until recorder_submit. */
void recorder_open(struct recorder *recorder, const struct watch *watch,
                   const struct governor *governor);

/* Takes in the look that the watch has just had, before the governor acts on it. */
void recorder_note(struct recorder *recorder);

/* Leaves a report of the run so far, if one is due, in case the job is killed. */
void recorder_snapshot(struct recorder *recorder);

/* Hands in the node's part. The caps must be restored by now. */
void recorder_submit(struct recorder *recorder);

/* For after MPI_Finalize. */
void recorder_close(struct recorder *recorder);
