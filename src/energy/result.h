/* A study's results, as the JSON that docs/energy.md describes. */
#pragma once

#include "energy/study.h"

/* null without memory. */
json_t *energy_result(const struct study *study);
