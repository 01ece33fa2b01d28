/* The power of the whole node, which a slowdown costs along with the sockets'. */
#pragma once

#include "base/file.h"

struct node_meter {
    const char *name; /* null if the node has none */
    struct path file;
    double watts_per_unit;
};

/* Cray's pm_counters, else the ACPI power meter. */
void node_meter_find(struct node_meter *meter, const char *sysroot);

/* Watts, or NaN. */
double node_meter_read(const struct node_meter *meter);

bool node_has_gpus(const char *sysroot);
