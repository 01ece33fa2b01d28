/* Runs a command that may hang, and leaves none of its processes behind. */
#pragma once

#include "base/error.h"
#include "report/json.h"

struct child {
    const json_t *words;
    const char *directory; /* "" for ours */
    const char *output;    /* a file, to which stdout and stderr are added */
    double timeout_s;
};

enum ending { ENDED_WELL, ENDED_BADLY, ENDED_BY_TIMEOUT, ENDED_BY_INTERRUPT };

/* `why` explains any ending but the good one. */
enum ending child_run(const struct child *child, struct error *why);

/* Whether there is such a program, for a command that runs in `directory`. */
bool child_can_start(const char *program, const char *directory);
