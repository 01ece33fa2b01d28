/* Decides from the job's report whether a run measured what it was meant to. */
#pragma once

#include "base/error.h"
#include "report/json.h"

/*
 * Returns {energy_j, elapsed_s, mean_cap_w, found_cap_w, ranks, nodes, host, cpu, simulated,
 * estimated}. Fails if ranks or the energy are missing, or if the variant's policy was not in
 * force.
 */
json_t *evidence_read(const char *report_path, const json_t *application, const json_t *variant,
                      struct error *why);
