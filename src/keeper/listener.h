/* The root keeper's listening socket: systemd's if it passed one, else our own. */
#pragma once

#include "base/error.h"

int listener_open(const char *sysroot, struct error *error);
void listener_close(int listener, const char *sysroot);
