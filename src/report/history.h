/*
 * One socket's run in constant memory: its figures in equal steps of time, which double in length
 * as the job goes on, and exact totals for each reason and phase.
 */
#pragma once

#include "report/json.h"

enum { MAX_HISTORY_STEPS = 512 };

/* What held for a stretch of time. NaN is not measured. */
struct stretch {
    double power_w, cap_w, mpi_share;
    const char *reason; /* copied */
    int phase;          /* from 1; 0 if not known */
};

struct history;

struct history *history_create(double first_step_s);
void history_destroy(struct history *history);

/* Takes in the time from the end of the last stretch, or from 0, to `until_s`. */
void history_add(struct history *history, const struct stretch *stretch, double until_s);

/* Gives a report's `socket` its reasons, its phases, and a history of at most `most_steps`. */
void history_describe(const struct history *history, int most_steps, json_t *socket);
