/* A variant is one way to run every application: a set of the library's settings. */
#pragma once

#include "base/error.h"
#include "report/json.h"

/*
 * Adds to `variant`: policy, budget_percent (null but for auto), and settings, which maps variable
 * names to values. Those of our own environment hold unless the section has its own.
 */
int variant_read(json_t *variant, const json_t *section, const json_t *variables,
                 struct error *error);

/* The section of the variant that the others are compared with. */
json_t *variant_baseline_section();
