/* One run of one application under one variant. */
#pragma once

#include "base/file.h"
#include "harness/schedule.h"

struct run {
    const json_t *plan, *application, *variant;
    struct slot slot;
    struct path folder;    /* within the results */
    struct path directory; /* the same, absolute */
};

struct run run_at(const json_t *plan, const char *results_directory, struct slot slot);

/* The words that launch it. */
json_t *run_command(const struct run *run);

/* The words of one of an application's prepare, before and check commands. */
json_t *run_step_command(const json_t *application, const json_t *step);

/* Runs the application's prepare commands unless that is done, and looks for its programs. */
int run_prepare(const json_t *application, struct error *error);

/*
 * Runs and judges it. Returns its record, whose status is passed, failed or hung; or null if we
 * were interrupted or cannot write, which is not the run's fault.
 */
json_t *run_perform(const struct run *run, struct error *error);

/* A record without figures. `detail` says why the run did not pass. */
json_t *run_record(const struct run *run, const char *status, const char *detail);

bool run_passed(const json_t *record);
