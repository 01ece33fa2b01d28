/* Finds our other files from where this code was loaded, so that any prefix works, build/ too. */
#pragma once

#include "base/file.h"

/* <prefix>/<relative> */
struct path installation_path(const char *relative);

/* <prefix>/libexec/pcap-mpi/<name> */
struct path installation_companion(const char *name);

/* <prefix>/share/pcap-mpi/<name> */
struct path installation_data(const char *name);
