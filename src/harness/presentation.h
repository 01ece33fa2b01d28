/* Shows a benchmark's results, which may have been read back from results.json. */
#pragma once

#include "report/json.h"

/* Schiffmann's Table 7.4 with intervals, and the verdict. */
void results_print(const json_t *results, FILE *out);

/* One row for each application and variant. */
void results_write_csv(const json_t *results, FILE *out);

/* One row for each run, in the order of running. */
void results_write_runs_csv(const json_t *results, FILE *out);
