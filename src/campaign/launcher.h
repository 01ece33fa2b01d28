/* Starts a user's launch command so that every rank gets the library and the settings. */
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <sys/types.h>

struct launcher {
    pid_t pid; /* leads a process group of its own; 0 once it has been waited for */
    pid_t group;
    int status; /* as a shell would give it */
};

/*
 * The command inherits this process's PCAP_MPI_* variables. Its output goes to the file `log`, and
 * a file that Open MPI needs goes into `directory`, which must be absolute.
 */
int launcher_start(struct launcher *launcher, char *const command[], const char *directory,
                   const char *log, struct error *error);

bool launcher_has_ended(struct launcher *launcher);

/* Asks the command and all that it started to end, then insists, and waits. */
void launcher_end(struct launcher *launcher);
