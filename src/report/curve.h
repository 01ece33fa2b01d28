/* A job's power over time. */
#pragma once

#include "report/json.h"

/*
 * Fills `watts` with the power of all sockets together, in `count` equal steps over the job's
 * elapsed time; NaN where no socket was measured. Returns -1 if that is everywhere.
 */
int report_power_curve(const json_t *report, double *watts, int count);
