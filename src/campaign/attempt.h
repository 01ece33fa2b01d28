/* One launch under policy collect, which is ended as soon as every node has saved its trials. */
#pragma once

#include "base/error.h"
#include "base/progress.h"

struct attempt {
    char *const *command;
    const char *directory; /* absolute; the nodes' files go there */
    const char *log;       /* the command's output goes there */
    double expected_s;
    struct progress *progress; /* gains 1 */
};

/* From the first call on, interrupts are held back, and make an attempt fail. */
int attempt_make(const struct attempt *attempt, struct error *error);

/* Whether every node that has shown itself in the directory has saved all its trials. */
bool attempt_is_finished(const char *directory);
