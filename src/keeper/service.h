/* The root keeper. Each client gets a process of its own, so that none can hold up another. */
#pragma once

#include "base/error.h"

/* Serves on the socket from systemd, or else on one of its own, until it is asked to stop. */
int service_run(const char *sysroot, struct error *error);
