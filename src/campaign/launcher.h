/* Starts a user's launch command so that every rank gets the library and the settings. */
#pragma once

#include "base/subprocess.h"

/*
 * The command leads a process group, and inherits our PCAP_MPI_* variables. Its output replaces the
 * file `log`, and a file that Open MPI needs goes into `directory`, which must be absolute.
 */
int launcher_start(struct subprocess *launcher, char *const command[], const char *directory,
                   const char *log, struct error *error);
