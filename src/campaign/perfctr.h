/* Reads what likwid-perfctr -O prints: the raw tables of any groups, with or without markers. */
#pragma once

#include "base/cpus.h"
#include "base/error.h"
#include "model/sample.h"

#include <stdio.h>

enum { MAX_PERFCTR_BYTES = 1 << 28, MAX_PERFCTR_LINE = 1 << 16, MAX_PERFCTR_EVENTS = 256 };

struct perfctr_reading {
    char cpu[CPU_NAME_SIZE];
    double seconds;
    struct sample
        sockets[MAX_SOCKETS]; /* counters, and power if a group has the package's energy */
};

/*
 * The output does not say which CPUs form a socket, so `sockets` does. Events become counters by
 * the event files that a live job uses. Errors give `name` and the line.
 */
int perfctr_read(FILE *file, const char *name, const struct cpus *sockets, int socket_count,
                 struct perfctr_reading *reading, struct error *error);
