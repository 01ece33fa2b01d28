/* The few lines on stderr that end a job. */
#pragma once

#include "report/json.h"

/* `path` is where the report went, or null. */
void summary_print(const json_t *report, const char *path);

struct phrase {
    char text[256];
};

/* The ranks, nodes, time and energy of a job. */
struct phrase summary_totals(const json_t *report);

struct phrase summary_energy(double joules);

/* " (simulated)" and the like, or "". */
const char *summary_caveat(const json_t *report);
