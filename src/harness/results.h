/* The results of a benchmark so far, as the JSON that docs/benchmarking.md describes. */
#pragma once

#include "harness/ledger.h"

/*
 * Each run is compared with the uncapped run of its own round. Means are taken of the logarithms of
 * those ratios, so that a half and a double cancel, and every application weighs the same.
 */
json_t *results_create(const struct ledger *ledger);

/* Writes results.json, results.csv and runs.csv. */
int results_save(const json_t *results, const char *directory, struct error *error);
