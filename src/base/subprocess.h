/* Runs a user's command as our child, waits for it and ends it. */
#pragma once

#include "base/error.h"

#include <sys/types.h>

/* Where the command lives, and so what subprocess_end reaches. */
enum subprocess_scope {
    /* In our process group, with our terminal. It is passed the interrupts that reach us alone. */
    SUBPROCESS_ATTACHED,
    /* In its own group, all of which is asked to end and waited for: it may be a script. */
    SUBPROCESS_GROUP,
    /* In its own session. It alone is asked to end; then the whole session is killed. */
    SUBPROCESS_SESSION,
};

struct subprocess_plan {
    char *const *words;
    enum subprocess_scope scope;
    const char *log; /* a file to which stdout and stderr are added; null for ours */
    /* Runs in the child, just before the command. If it fails, the child says why and gives 127. */
    int (*prepare)(const void *context, struct error *error);
    const void *context;
};

struct subprocess {
    pid_t pid;
    enum subprocess_scope scope;
    int interrupts_seen;
    bool ended;
    int status; /* as a shell would give it */
    int signal; /* that ended it, or 0 */
};

/* Calls interrupts_catch. The command gets SIGTERM if we die, since nobody else would end it. */
int subprocess_start(struct subprocess *process, const struct subprocess_plan *plan,
                     struct error *error);

bool subprocess_has_ended(struct subprocess *process);

/* Returns whether it has ended. Gives up after `seconds`, or once we have been interrupted. */
bool subprocess_wait(struct subprocess *process, double seconds);

/* Must follow every start. What is still running gets SIGTERM, and SIGKILL after `grace_s`. */
void subprocess_end(struct subprocess *process, double grace_s);
